import krippendorff
import numpy as np
import pytest

from rubric_pipeline.diagnoses.calibration import calibrate
from rubric_pipeline.diagnoses.copies import find_copies


def slipping(rng, truth, rate=0.25):
    return np.clip(truth + (rng.random(truth.shape) < rate) * rng.choice([-1, 1], truth.shape), 1, 5)


def named(labels):
    return find_copies(labels)[["grader_a", "grader_b"]].to_numpy().tolist()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_copy_on_one_dimension_is_named_there_with_alpha_given_again(panel, rng):
    truth = rng.integers(1, 6, (100, 2))
    scores = {name: slipping(rng, truth).astype(float) for name in "abcd"}
    scores["d"][:, 0] = scores["b"][:, 0]
    scores["b"][:5, 0] = np.nan
    tables = calibrate(panel(scores, gold=truth, dimensions=("copied", "own")))
    (row,) = tables["copies"].itertuples()
    assert (row.dimension, row.grader_a, row.grader_b, row.n, row.n_different) == ("copied", "b", "d", 95, 0)
    without = krippendorff.alpha([scores[name][:, 0] for name in "acd"], level_of_measurement="ordinal")
    assert row.alpha > row.alpha_without == pytest.approx(without)
    marked = [
        (each.dimension, each.grader_id) for each in tables["calibration"].itertuples() if "copy" in each.findings
    ]
    assert marked == [("copied", "b"), ("copied", "d")]


def test_a_few_changed_scores_do_not_hide_a_copy(panel, rng):
    truth = rng.integers(1, 6, 100)
    scores = {name: slipping(rng, truth) for name in "abc"}
    scores["d"] = np.where(np.arange(100) < 5, scores["a"] % 5 + 1, scores["a"])
    assert named(panel(scores)) == [["a", "d"]]


def test_three_copies_do_not_vouch_for_each_other(panel, rng):
    truth = rng.integers(1, 6, 100)
    scores = {name: slipping(rng, truth) for name in "abc"}
    assert named(panel(scores | {"d": scores["a"], "e": scores["a"]})) == [["a", "d"], ["a", "e"], ["d", "e"]]


def test_careful_graders_on_an_easy_or_skewed_dimension_are_not_copies(panel, rng):
    for shares in ([0.2] * 5, [0.01, 0.01, 0.01, 0.02, 0.95]):
        for rate in (0, 0.01, 0.05):
            truth = rng.choice([1, 2, 3, 4, 5], 300, p=shares)
            assert named(panel({name: slipping(rng, truth, rate) for name in "abcde"})) == []


def test_two_graders_who_share_only_the_easy_items_are_not_copies(panel, rng):
    truth, is_easy = rng.integers(1, 6, 600), np.arange(600) < 100
    scores = {name: np.where(is_easy, truth, slipping(rng, truth, 0.5)) for name in "abcd"}
    scores["a"] = np.where(is_easy | (np.arange(600) % 2 == 0), scores["a"], np.nan)
    scores["b"] = np.where(is_easy | (np.arange(600) % 2 == 1), scores["b"], np.nan)
    assert named(panel(scores)) == []


def test_gold_clears_two_graders_who_are_simply_right(panel, rng):
    truth = rng.integers(1, 6, 200)
    scores = {"a": truth, "b": truth, "c": slipping(rng, truth), "d": slipping(rng, truth)}
    assert named(panel(scores)) == [["a", "b"]]
    assert named(panel(scores, gold=truth[:40])) == []


def test_with_no_witness_only_a_long_exact_match_is_named(panel, rng):
    scores = rng.integers(1, 6, 200)
    assert find_copies(panel({"a": scores, "b": scores}))["reason"].tolist() == ["one grader"]
    assert named(panel({"a": scores[:30], "b": scores[:30]})) == []
    assert named(panel({"a": scores, "b": slipping(rng, scores, 0.03)})) == []
