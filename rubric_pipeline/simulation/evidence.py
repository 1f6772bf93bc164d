"""A simulated model judge's held-out evidence: multiple-choice questions, answered blind and then judged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

_CHOICES = pd.Index(list("ABCDE"))
_START = np.datetime64("2026-01-05T09:00:00")


def simulate_evidence(
    n_items: int,
    seed: int,
    *,
    slices: Sequence[str] = ("code", "math", "reading"),
    weak_slice: str | None = None,
    weakness: float = 0.4,
    generator_error: float = 0.35,
    false_acceptance: float = 0.06,
    false_rejection: float = 0.05,
    abstention: float = 0.02,
    overconfidence: float = 0.4,
) -> pd.DataFrame:
    """One row of evidence for each item, with every column that evidence may have but `model` and the marks.

    The judge gets wrong more often what the generator got wrong, and then mostly gives the same answer. Of the
    generator's wrong answers that it judges, it accepts the share `false_acceptance`, first of all those that are
    its own answer; in `weak_slice` the share is higher by `weakness`. Its confidence is the true chance that it is
    right, with `overconfidence` added to the log odds. For one seed, the questions and the generator's answers are
    the same whatever the judge's parameters.
    """
    if weak_slice is not None and weak_slice not in slices:
        raise ValueError(f"the weak slice {weak_slice!r} is not one of {list(slices)}")
    items_rng, rng = np.random.default_rng(seed).spawn(2)
    slice_of = pd.Index(slices)[np.arange(n_items) % len(slices)]
    truth = items_rng.integers(len(_CHOICES), size=n_items)
    is_wrong = items_rng.random(n_items) < generator_error
    generator = np.where(is_wrong, _another(truth, items_rng), truth)

    is_weak = slice_of == weak_slice
    log_odds = np.where(is_wrong, 0.8 - 3 * weakness * is_weak, 2.4) + rng.normal(size=n_items)
    errs = rng.random(n_items) > expit(log_odds)
    answer = np.select([~errs, is_wrong & (rng.random(n_items) < 0.6)], [truth, generator], _another(truth, rng))

    accepts = rng.random(n_items) >= false_rejection
    for group, share in ((is_wrong & ~is_weak, false_acceptance), (is_wrong & is_weak, false_acceptance + weakness)):
        accepts[group] = _accepts_its_own_first((answer == generator)[group], share, rng)
    verdict = np.where(rng.random(n_items) < abstention, 2, accepts)

    answered_at = _START + np.arange(n_items) * np.timedelta64(20, "s")
    numbers = pd.Series(np.arange(1, n_items + 1)).astype("str").str.zfill(len(str(n_items)))
    is_reviewed = (verdict == 0) & (rng.random(n_items) < 0.8)
    return pd.DataFrame(
        {
            "item_id": "held-" + numbers,
            "slice": slice_of,
            "truth": _CHOICES[truth],
            "generator_answer": _CHOICES[generator],
            "evaluator_answer": _CHOICES[answer],
            "evaluator_verdict": pd.Index(["reject", "accept", "abstain"])[verdict],
            "confidence": expit(log_odds + overconfidence).round(2),
            "answered_at": answered_at,
            "revealed_at": answered_at + np.timedelta64(10, "s"),
            "resolution_ref": ("simulated-review-" + numbers).where(is_reviewed),
        }
    )


def _another(choice: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (choice + rng.integers(1, len(_CHOICES), size=len(choice))) % len(_CHOICES)


def _accepts_its_own_first(is_own: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """Each answer's place in a queue, the judge's own in front, is uniform from 0 to 1. The first `share` pass."""
    own, draw = is_own.sum() / max(len(is_own), 1), rng.random(len(is_own))
    return np.where(is_own, draw * own, own + draw * (1 - own)) < share
