"""The generator against the evaluator, counted overall and in each slice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, Ints, tally
from rubric_pipeline.evidence.cells import ACCEPT, EMPTY, RIGHT, WRONG
from rubric_pipeline.evidence.held_out import HeldOutItems
from rubric_pipeline.stats.differences import least_excess
from rubric_pipeline.stats.intervals import ratio, wilson
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.evidence import ALL, EVIDENCE_METRICS, EVIDENCE_SLICES, METRICS, PAIRED_COUNTS

_NO_ANSWERS, _NO_VERDICTS = "the evaluator gave no answers that can be marked", "the evaluator gave no verdicts"
_NO_GENERATOR = "the generator has no marked answers"


def paired_tables(items: HeldOutItems) -> Tables:
    """`paired_counts`, `evidence_metrics` and `evidence_slices`."""
    first, slices, generator = items.first, items.facts.slice, items.facts.generator_correct
    names = np.array([ALL, *slices.listed], object)

    def n(which: Flags) -> Ints:
        counts = tally(slices.codes.compress(which) + 1, len(names))
        counts[0] = counts.sum()
        return counts

    is_wrong, is_right, is_known = generator == WRONG, generator == RIGHT, generator != EMPTY
    answer = first.counted_answer(items.abstentions, items.has_ground_truth)
    verdict = first.counted_verdict(items.abstentions, generator)
    both_correct, evaluator_alone = n(is_right & (answer == RIGHT)), n(is_wrong & (answer == RIGHT))
    generator_alone, both_wrong = n(is_right & (answer == WRONG)), n(is_wrong & (answer == WRONG))
    same_wrong = n(items.are_both_wrong & items.is_same_answer)
    # Two wrong answers that are known only by their marks may or may not be the same.
    comparable = both_wrong - n(items.are_both_wrong & ~items.can_compare_answers)

    has_generator = bool(is_known.any())
    why_unanswered = None if first.has_answers else _NO_ANSWERS
    why_unpaired = why_unanswered or (None if has_generator else _NO_GENERATOR)
    why_uncompared = why_unpaired or (None if items.can_compare_answers.any() else "the answers are not given")
    why_unjudged = (None if has_generator else _NO_GENERATOR) if first.has_verdicts else _NO_VERDICTS

    # Accuracy is taken on the paired items where there are any, so that it compares with the rates beside it.
    is_counted = (answer != EMPTY) & (is_known | (not has_generator))
    n_right, n_counted = n(is_counted & (answer == RIGHT)), n(is_counted)
    shared_errors = (both_wrong, both_wrong + evaluator_alone)
    rates = (
        (n_right, n_counted, why_unanswered or "no marked blind answers"),
        (*shared_errors, why_unpaired or "no wrong answers of the generator beside a blind answer"),
        (same_wrong, comparable, why_uncompared or "no items that both got wrong"),
        (n(is_wrong & (verdict == WRONG)), n(is_wrong & (verdict != EMPTY)), why_unjudged or "no wrong answers judged"),
        (n(is_right & (verdict == WRONG)), n(is_right & (verdict != EMPTY)), why_unjudged or "no right answers judged"),
    )

    lacks_answer, lacks_verdict = first.correct == EMPTY, ~first.is_decided
    is_checkable = items.has_ground_truth & items.was_given
    is_missing = is_checkable & (lacks_verdict if first.has_verdicts else lacks_answer)
    is_unpaired = (first.has_answers & lacks_answer) | (has_generator & ~is_known)
    is_incomplete = is_missing | (is_checkable & is_unpaired)
    reasons = dict.fromkeys(filter(None, (why_uncompared, why_unjudged)))
    excess = least_excess(*shared_errors, generator_alone, generator_alone + both_correct)
    error_low, error_high = wilson(n_counted - n_right, n_counted)
    return {
        "paired_counts": frame(
            PAIRED_COUNTS,
            {
                "slice": names,
                "both_correct": None if why_unpaired else both_correct,
                "generator_wrong_evaluator_correct": None if why_unpaired else evaluator_alone,
                "generator_correct_evaluator_wrong": None if why_unpaired else generator_alone,
                "both_wrong": None if why_unpaired else both_wrong,
                "same_wrong_answer": None if why_uncompared else same_wrong,
                "generator_wrong_evaluator_accepts": None if why_unjudged else n(is_wrong & (first.verdict == ACCEPT)),
                "abstentions_and_missing": n(is_incomplete),
                "reason": np.full(len(names), "; ".join(reasons) or None, object),
            },
        ),
        "evidence_metrics": _metrics(names, rates),
        "evidence_slices": frame(
            EVIDENCE_SLICES,
            {
                "slice": names,
                "n_items": n(is_checkable),
                "n_verdicts": n(first.is_decided & is_known),
                "n_answers": n(~lacks_answer),
                "n_missing": n(is_missing),
                "n_wrong": n(is_wrong & is_checkable),
                "n_wrong_missing": n(is_wrong & is_missing),
                "has_verdicts": np.full(len(names), first.has_verdicts),
                "has_answers": np.full(len(names), first.has_answers),
                "error_rate": ratio(n_counted - n_right, n_counted),
                "error_rate_low": error_low,
                "error_rate_high": error_high,
                "shares_errors": pd.arrays.BooleanArray(excess > 0, np.isnan(excess)),
            },
        ),
    }


def _metrics(names: np.ndarray, rates: Sequence[tuple[Ints, Ints, str]]) -> pd.DataFrame:
    """`rates` has each metric's numerators, its denominators and what a denominator of 0 means."""
    numerators, denominators, reasons = zip(*rates, strict=True)
    numerator, denominator = np.column_stack(numerators).ravel(), np.column_stack(denominators).ravel()
    low, high = wilson(numerator, denominator)
    metric = np.tile(np.arange(len(METRICS)), len(names))
    return frame(
        EVIDENCE_METRICS,
        {
            "slice": names.repeat(len(METRICS)),
            "metric": pd.Categorical.from_codes(metric, METRICS),
            "numerator": numerator,
            "denominator": denominator,
            "estimate": ratio(numerator, denominator),
            "low": low,
            "high": high,
            "reason": np.array([*reasons, None], object)[np.where(denominator > 0, -1, metric)],
        },
    )
