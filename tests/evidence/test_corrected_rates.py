"""Acceptance rates corrected for the judge's errors."""

import numpy as np
import pandas as pd
import pytest

from rubric_pipeline.evidence.rates import correct_rates
from rubric_pipeline.stats.corrected import prediction_powered, rogan_gladen

KNOWN = [22, 2, 6, 10, 300, 100]


def arrays(counts):
    """Of good items, bad items and others, how many the judge accepted and rejected."""
    return np.repeat([1.0, 0] * 3, counts), np.repeat([1, 1, 0, 0, np.nan, np.nan], counts)


@pytest.fixture
def corrected(measure):
    return lambda counts, sampling: correct_rates(*arrays(counts), measure(), sampling)["corrected_rates"].iloc[0]


def test_known_values(corrected):
    random, by_class = corrected(KNOWN, "random"), corrected(KNOWN, "by_class")
    assert (random.observed, random.estimate, by_class.estimate) == pytest.approx((0.75, 0.631070, 0.692308), abs=1e-6)
    assert (random.low, random.high) == pytest.approx((0.5045, 0.7576), abs=1e-4)
    assert (random.method, by_class.method) == ("prediction_powered", "rogan_gladen")
    assert by_class.low < random.low < random.high < by_class.high


@pytest.mark.parametrize(
    ("counts", "sampling", "reason"),
    [
        (KNOWN, "unknown", "gold_sampling"),
        ([0, 0, 0, 0, 30, 10], "random", "no item"),
        ([20, 0, 0, 0, 30, 10], "by_class", "both"),
        ([10, 10, 10, 10, 30, 10], "by_class", "no more often"),
        ([500, 500, 100, 900, 990, 10], "by_class", "unlike the rest"),
        ([20, 0, 0, 20, 0, 0], "by_class", "no others"),
    ],
)
def test_an_undefined_rate_is_null_with_its_reason(corrected, counts, sampling, reason):
    found = corrected(counts, sampling)
    assert found[["estimate", "low", "high", "method"]].isna().all()
    assert reason in found.reason
    assert 0 < found.observed < 1


def test_where_every_item_has_gold_the_rate_is_golds_own(corrected):
    found = corrected([22, 2, 6, 10, 0, 0], "random")
    assert (found.observed, found.estimate, found.method) == (0.7, 0.6, "ground_truth")


def test_a_judge_that_accepts_everything_and_is_never_seen_wrong_leaves_doubt(corrected):
    assert corrected([20, 0, 0, 0, 400, 0], "random").low < 0.9


def test_evidence_verdicts_without_ground_truth_are_corrected(measure):
    accepted, truth = arrays(KNOWN)
    verdict = np.where(accepted, "accept", "reject")
    rows = pd.DataFrame({"item_id": range(440), "generator_correct": truth, "evaluator_verdict": verdict})
    nothing = np.array([])
    found = correct_rates(nothing, nothing, measure(rows), "random")["corrected_rates"]
    assert (list(found.quantity), list(found.estimate.round(6))) == (["evidence_acceptance_rate"], [0.631070])
    assert correct_rates(nothing, nothing, measure(rows.dropna()), "random")["corrected_rates"].empty


@pytest.mark.parametrize(("rate", "of_good", "of_bad"), [(0.6, 0.9, 0.35), (0.9, 0.97, 0.05)])
def test_intervals_cover_the_truth(rate, of_good, of_bad):
    rng, observed = np.random.default_rng(0), rate * of_good + (1 - rate) * of_bad
    verdicts = np.array([[1 - of_bad, of_bad], [1 - of_good, of_good]])
    covered = []
    for unchecked in rng.multinomial(1000, [1 - observed, observed], 400):
        random = rng.multinomial(40, (verdicts * [[1 - rate], [rate]]).ravel()).reshape(2, 2)
        found = prediction_powered(random, unchecked), rogan_gladen(rng.multinomial(20, verdicts), unchecked)
        covered.append([each.low <= rate <= each.high for each in found])
    assert np.mean(covered, axis=0).min() >= 0.92
