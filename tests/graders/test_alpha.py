from dataclasses import replace

import krippendorff
import numpy as np
import pytest

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.stats.alpha import alpha, alpha_point
from rubric_pipeline.stats.intervals import wilson
from rubric_pipeline.stats.pairs import pair_counts

METRICS = ("nominal", "ordinal", "interval")


def agreement(labels):
    return measure_agreement(labels)["agreement"].iloc[0]


@pytest.mark.parametrize(("metric", "expected"), [("nominal", 6 / 11), ("interval", 24 / 29), ("ordinal", 7 / 9)])
def test_alpha_worked_by_hand(panel, metric, expected):
    """The items are (1, 1), (1, 2) and (3, 3): six labels, of which three are 1, one is 2 and two are 3.

    Alpha is 1 - 5 x (the distance within the one split item) / (the sum of distances over all 15 pairs of labels),
    and the unequal pairs are three of {1, 2}, six of {1, 3} and two of {2, 3}.
    Nominal: 1 - 5 / 11 = 6/11.
    Interval: 1 - 5 / (3 + 6 x 4 + 2) = 24/29.
    Ordinal: the mid-ranks are 1.5, 3.5 and 5, so 1 - 5 x 4 / (3 x 4 + 6 x 12.25 + 2 x 2.25) = 7/9.
    """
    labels = panel({"a": [1, 1, 3], "b": [1, 2, 3]}, metric=metric)
    assert alpha(labels.ratings["d"]).value == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_alpha_equals_the_krippendorff_package(panel, metric):
    rng = np.random.default_rng(METRICS.index(metric))
    for _ in range(60):
        scale = np.sort(rng.choice(np.arange(-5, 12), rng.integers(2, 8), replace=False))
        shape = rng.integers(2, 8), rng.integers(15, 60)
        scores = np.where(rng.random(shape) < 0.5, rng.choice(scale, shape[1]), rng.choice(scale, shape)).astype(float)
        scores[rng.random(shape) < 0.25] = np.nan
        ratings = panel(dict(enumerate(scores)), scale=scale.tolist(), metric=metric).ratings["d"]
        expected = krippendorff.alpha(scores, value_domain=scale, level_of_measurement=metric)
        found = alpha(ratings)
        assert found.value == pytest.approx(expected, abs=1e-9) == alpha_point(ratings)
        assert found.low < found.value <= found.high <= 1


def test_continuous_scores_need_no_table_of_points(panel):
    """A table of 200,000 distinct scores by themselves would take 320 GB."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(20, 80, 100_000) + rng.uniform(-20, 20, (2, 100_000))
    tables = measure_agreement(panel({"a": a, "b": b}, scale={"min": 0, "max": 100}))
    row = tables["agreement"].iloc[0]
    assert row["alpha"] == pytest.approx(1 - np.mean((a - b) ** 2) / (2 * np.var([a, b], ddof=1)), abs=1e-9)
    assert row["exact"] == 0
    assert tables["grader_pairs"]["weighted_kappa"].item() == pytest.approx(row["alpha"], abs=1e-4)


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ({"a": [4] * 6, "b": [4] * 6}, "no variation"),
        ({"a": [4, 4, 1], "b": [4, 4, None]}, "no variation"),
        ({"a": [1, None], "b": [None, 2]}, "no overlap"),
        ({"a": [1, 2, 3]}, "one grader"),
        ({"a": [None]}, "awaiting labels"),
    ],
)
def test_undefined_alpha_is_null_with_its_reason(panel, scores, reason):
    row = agreement(panel(scores))
    assert row[["alpha", "alpha_low", "alpha_high", "alpha_nominal", "alpha_interval"]].isna().all()
    assert row["reason"] == row["reading"] == reason
    assert row["exact"] == 1 if reason == "no variation" else np.isnan(row["exact"])


def test_one_stray_score_is_read_as_skew(panel):
    row = agreement(panel({"a": [3] * 11, "b": [3] * 10 + [1]}))
    assert row["alpha"] == pytest.approx(0)
    assert (row["reading"], row["commonest_score"]) == ("skewed", 3)
    assert row["exact"] == pytest.approx(10 / 11) == row["exact_by_chance"]


def test_negative_alpha_is_not_clipped(panel):
    row = agreement(panel({"a": [1, 2], "b": [2, 1]}, metric="nominal"))
    assert (row["alpha"], row["reading"]) == (pytest.approx(-0.5), "worse than chance")


def test_perfect_agreement_on_few_items_is_not_certain(panel):
    few, many = (agreement(panel({"a": [1, 2, 3, 4, 5] * n, "b": [1, 2, 3, 4, 5] * n})) for n in (2, 200))
    assert few["alpha"] == few["alpha_high"] == 1
    assert few["alpha_low"] < 0.8 < 0.99 < many["alpha_low"] < 1


def test_pairs_of_labels_are_counted_within_items(panel):
    labels = panel({"a": [1, 2, 3], "b": [1, 3, None], "c": [2, None, None]}, scale=[1, 2, 3])
    assert pair_counts(labels.ratings["d"]).tolist() == [[1, 2, 0], [2, 0, 1], [0, 1, 0]]
    assert agreement(labels)[["exact", "n_items", "n_paired_items", "n_labels"]].tolist() == [0.25, 3, 2, 6]


@pytest.mark.parametrize("n_graders", [2, 6])
def test_alphas_interval_covers_the_truth(panel, n_graders):
    rng = np.random.default_rng(n_graders)
    scores = np.clip(rng.integers(1, 6, 12_000) + rng.choice([-1, 0, 0, 0, 1], (n_graders, 12_000)), 1, 5)
    population = panel(dict(enumerate(scores))).ratings["d"]
    for metric in METRICS:
        ratings = replace(population, metric=metric)
        samples = [alpha(ratings.where(ratings.item // 40 == each)) for each in range(300)]
        truth = alpha_point(ratings)
        assert 0.91 <= np.mean([each.low <= truth <= each.high for each in samples]) < 0.997


def test_wilsons_interval():
    low, high = wilson([0, 50, 81, 0], [50, 50, 263, 0])
    np.testing.assert_allclose(low, [0, 0.9287, 0.2553, np.nan], atol=5e-5)
    np.testing.assert_allclose(high, [0.0713, 1, 0.3662, np.nan], atol=5e-5)
    assert (low[0], high[1]) == (0, 1)
