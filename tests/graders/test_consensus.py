import numpy as np
import pytest

from rubric_pipeline.stats.consensus import consensus, offsets_and_weights


@pytest.fixture
def crowd():
    """True scores, and ten graders' of which about half are given. Grader 0 guesses; grader 1 is a point generous."""
    rng = np.random.default_rng(0)
    truth = rng.choice([2, 3, 4, 5], 20_000, p=[0.1, 0.3, 0.4, 0.2])
    scores = np.clip(np.rint(truth + rng.normal(0, 0.5, (10, 20_000)) + (np.arange(10) == 1)[:, None]), 1, 5)
    scores[0] = np.where(rng.random(20_000) < 0.7, rng.integers(1, 6, 20_000), scores[0])
    scores[:9][rng.random((9, 20_000)) < 0.6] = np.nan
    return truth, scores


def test_it_beats_even_the_careful_graders_mean_and_stays_within_each_items_scores(panel, crowd):
    truth, scores = crowd
    found = consensus(panel(dict(enumerate(scores))).ratings["d"])
    ours, of_all, of_the_careful = np.linalg.norm(
        [found, np.nanmean(scores, 0), np.nanmean(scores[2:], 0)] - truth, axis=1
    )
    assert ours < of_the_careful < of_all
    assert ((np.nanmin(scores, axis=0) <= found) & (found <= np.nanmax(scores, axis=0))).all()


def test_a_bias_is_corrected_and_a_guessers_drift_is_not(panel, crowd):
    truth, scores = crowd
    offset, weight = offsets_and_weights(panel(dict(enumerate(scores))).ratings["d"])
    assert np.nanmean(scores[0] - truth) < -0.4
    assert offset[0] == 0
    assert weight[0] < weight[1:].min() / 4
    assert offset[1] == pytest.approx(np.nanmean(scores[1] - truth), abs=0.08)


def test_one_score_or_a_unanimous_one_is_kept_exactly_and_no_score_is_null(panel):
    scores = {"a": [0.1, 0.3, None, 0.2], "b": [0.1, None, None, 0.9], "c": [0.1, None, None, 0.8]}
    labels = panel(
        {k: np.c_[v, [0.5] * 4] for k, v in scores.items()}, scale={"min": 0, "max": 1}, dimensions=("d", "e")
    )
    np.testing.assert_array_equal(consensus(labels.ratings["d"])[:3], [0.1, 0.3, np.nan])


def test_two_graders_meet_half_way(panel):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 5, 100)
    a, b = truth, np.clip(truth + rng.integers(0, 3, 100), 1, 5)
    np.testing.assert_array_equal(consensus(panel({"a": a, "b": b}).ratings["d"]), (a + b) / 2)


def test_a_nominal_consensus_is_the_commonest_point_and_the_lowest_on_a_tie(panel):
    labels = panel({"a": [5, 4, 3], "b": [5, 2, None], "c": [1, None, None]}, metric="nominal")
    assert consensus(labels.ratings["d"]).tolist() == [5, 2, 3]
