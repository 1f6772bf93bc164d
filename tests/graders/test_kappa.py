from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.stats import grader_pairs
from rubric_pipeline.stats.kappa import weighted_kappa

SCALE = [1, 2, 3, 4, 5]


def test_unused_points_keep_their_distance(panel):
    """The squared differences are 1, 1, 0, 9, 9, 0, a mean of 10/3. Each side has 1, 2 and 5 twice, a variance of
    26/9, so chance gives 52/9 and kappa is 1 - 30/52 = 11/26. Two of six match, as by chance, so plain kappa is 0.
    """
    a, b = [1, 2, 5, 5, 2, 1], [2, 1, 5, 2, 5, 1]
    row = measure_agreement(panel({"a": a, "b": b}))["grader_pairs"].iloc[0]
    assert row["weighted_kappa"] == pytest.approx(11 / 26) == weighted_kappa(a, b, SCALE).value
    assert row["kappa"] == pytest.approx(0)


def test_a_skipped_item_is_in_neither_observed_nor_expected_agreement():
    """With (1, 1), (2, 2) and (1, 2): 1/3 observed, and 2/3 x 2/3 + 1/3 x 1/3 = 5/9 by chance, so kappa is 2/5."""
    assert weighted_kappa([1, 2, 2], [1, 2, np.nan], SCALE).value == 1
    assert weighted_kappa([1, 2, 1, 5], [1, 2, 2, np.nan], SCALE).value == pytest.approx(2 / 5)


def test_a_score_may_lie_between_points():
    """The mean squared difference is 1/4; by chance, the variances 1 and 1/4 with equal means: 1 - 1/5."""
    assert weighted_kappa([1, 3], [1.5, 2.5], SCALE).value == pytest.approx(4 / 5)


@pytest.mark.parametrize(
    ("scores", "reason"), [([], "no overlap"), ([4] * 7, "no variation"), ([1.1] * 7, "no variation")]
)
def test_undefined_kappa_is_null_with_its_reason(scores, reason):
    found = weighted_kappa(scores, scores, SCALE)
    assert np.isnan([found.value, found.low, found.high]).all()
    assert found.reason == reason


def test_two_graders_who_always_say_four_have_no_kappa(panel):
    row = measure_agreement(panel({"a": [4] * 6, "b": [4] * 6}))["grader_pairs"].iloc[0]
    assert row[["kappa", "weighted_kappa", "weighted_kappa_low"]].isna().all()
    assert (row["exact"], row["reason"]) == (1, "no variation")


@pytest.mark.parametrize("metric", ["ordinal", "nominal"])
@pytest.mark.parametrize("scale", [[0, 1], SCALE, [-4, -1, 0, 7], list(range(101))])
def test_each_pairs_kappas_equal_scikit_learns(panel, scale, metric):
    rng = np.random.default_rng(len(scale))
    scores = np.where(rng.random((8, 40)) < 0.5, rng.choice(scale, 40), rng.choice(scale, (8, 40))).astype(float)
    scores[rng.random(scores.shape) < np.linspace(0, 0.85, 8)[:, None]] = np.nan
    found = measure_agreement(panel(dict(enumerate(scores)), scale=scale, metric=metric))["grader_pairs"]
    expected = []
    every_integer = np.arange(scale[0], scale[-1] + 1)
    for one, other in combinations(range(8), 2):
        a, b = scores[[one, other]][:, ~np.isnan(scores[one] + scores[other])].astype(int)
        if len(a) >= 5:
            weights = (None, "quadratic" if metric == "ordinal" else None)
            kappas = [cohen_kappa_score(a, b, labels=every_integer, weights=each) for each in weights]
            expected.append([one, other, len(a), np.mean(a == b), *kappas])
    assert 0 < len(expected) < 28
    columns = ["grader_a", "grader_b", "n", "exact", "kappa", "weighted_kappa"]
    np.testing.assert_allclose(found[columns].to_numpy(float), expected, atol=1e-12)
    assert found["weighted_kappa"].between(found["weighted_kappa_low"], found["weighted_kappa_high"]).all()


def test_pairs_are_the_same_however_many_are_worked_at_once(panel, monkeypatch):
    scores = dict(enumerate(np.random.default_rng(0).integers(1, 6, (9, 30))))
    whole = measure_agreement(panel(scores))["grader_pairs"]
    monkeypatch.setattr(grader_pairs, "_CELLS_AT_ONCE", 300)
    pd.testing.assert_frame_equal(measure_agreement(panel(scores))["grader_pairs"], whole)


@pytest.mark.parametrize("is_nominal", [False, True])
def test_the_interval_is_the_bootstraps_on_many_items(is_nominal):
    rng = np.random.default_rng(0)
    a = rng.choice(SCALE, 1500, p=[0.05, 0.1, 0.2, 0.4, 0.25])
    b = np.clip(a + rng.choice([-2, -1, 0, 0, 0, 1, 1], 1500), 1, 5)
    resampled = [
        weighted_kappa(a[i], b[i], SCALE, is_nominal=is_nominal).value for i in rng.integers(1500, size=(600, 1500))
    ]
    found = weighted_kappa(a, b, SCALE, is_nominal=is_nominal)
    assert [found.low, found.high] == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.006)
