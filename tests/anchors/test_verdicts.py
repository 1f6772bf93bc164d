"""Planted defects are named, and healthy panels are left alone. benchmarks/anchors.py measures the rates closely."""

import numpy as np
import pandas as pd
import pytest

from rubric_pipeline.diagnoses.anchors import diagnose_anchors
from rubric_pipeline.simulation.grid import RUBRIC, draw_case, plant_in_anchors

KEY = RUBRIC.keys[0]


def named(labels):
    pairs = diagnose_anchors(labels)["anchor_pairs"]
    assert (pairs["is_confused"] == pairs["cause"].notna()).all()
    return {(row.dimension, row.low, row.cause, tuple(row.graders)) for row in pairs[pairs["is_confused"]].itertuples()}


def verdict(labels):
    return diagnose_anchors(labels)["anchor_verdicts"].iloc[0]


def noisy(truth, rng, noise=0.3, top=5):
    return np.rint(truth + rng.normal(0, noise, len(truth))).clip(1, top)


def coin_flipped(scores, low, rng):
    return np.where(np.isin(scores, (low, low + 1)), low + rng.integers(2, size=len(scores)), scores)


@pytest.mark.parametrize("cause", ["panel", "grader", "cuts"])
def test_a_planted_defect_is_named_with_its_cause(cause):
    """Beside a generous grader and a guesser. Every trait falls on a random name."""
    rng, right = np.random.default_rng(11), 0
    for _ in range(20):
        key, low = RUBRIC.keys[rng.integers(4)], rng.integers(2, 5)
        case = draw_case(rng, 1000, shape="bell", panel="both", n_graders=6)
        case, graders = plant_in_anchors(case, cause, key, low, rng)
        right += named(case.labels(rng)) == {(key, low, cause, graders)}
    assert right >= 17


@pytest.mark.parametrize("n_items", [100, 1000])
@pytest.mark.parametrize(
    ("noise_times", "trait"), [(1, {}), (2, {}), (1, {"is_central": True}), (1, {"is_reversed": True})]
)
def test_a_healthy_rubric_is_not_accused(n_items, noise_times, trait):
    rng = np.random.default_rng(12)
    cases = [draw_case(rng, n_items, noise_times=noise_times) for _ in range(15)]
    assert sum(bool(named(case.plant(case.careful[0], **trait).labels(rng))) for case in cases) <= 2


def test_many_labels_do_not_make_a_healthy_rubric_look_confused():
    rng = np.random.default_rng(13)
    for shape in ("skewed", "peaked", "bimodal"):
        assert not named(draw_case(rng, 30_000, shape=shape, noise_model="slips", panel="both").labels(rng))


@pytest.mark.parametrize(("confused", "cause"), [(2, "grader"), (4, "grader"), (8, "panel"), (10, "panel")])
def test_a_few_confused_graders_are_listed_and_most_are_the_panel(confused, cause):
    rng = np.random.default_rng(14)
    case = draw_case(rng, 2000, shape="flat", panel="clean", n_graders=10)
    for grader in range(confused):
        case = case.plant(grader, confuses=(KEY, 3))
    graders = tuple(each.name for each in case.graders[:confused]) if cause == "grader" else ()
    assert named(case.labels(rng)) == {(KEY, 3, cause, graders)}


def test_stray_clicks_on_rare_points_are_not_a_confusion():
    """On skewed scores most of a careless grader's 1s and 2s are guesses, so the step between them is flat."""
    rng = np.random.default_rng(15)
    for _ in range(5):
        assert not named(draw_case(rng, 3000, shape="skewed", panel="clean").plant(0, guess_rate=0.25).labels(rng))


def test_gold_shows_a_lone_judge_s_confusion(panel):
    rng = np.random.default_rng(16)
    truth = rng.integers(1, 6, 300)
    scores = noisy(truth, rng)
    assert named(panel({"judge": coin_flipped(scores, 2, rng)}, truth)) == {("d", 2, "grader", ("judge",))}
    assert verdict(panel({"judge": scores}, truth))[["verdict", "reference"]].tolist() == ["no_pair_stands_out", "gold"]


def test_a_mistake_that_all_make_on_the_same_items_shows_only_against_gold(panel):
    rng = np.random.default_rng(17)
    truth = rng.integers(1, 6, 1000)
    seen = coin_flipped(truth, 3, rng)
    scores = {name: noisy(seen, rng) for name in "abc"}
    assert not named(panel(scores))
    assert named(panel(scores, truth[:400])) == {("d", 3, "panel", ())}


def test_a_panel_that_agrees_only_with_itself_is_weak_against_gold(panel):
    rng = np.random.default_rng(18)
    seen = rng.integers(1, 6, 500)
    scores = {name: noisy(seen, rng) for name in "abc"}
    assert verdict(panel(scores))["verdict"] == "no_pair_stands_out"
    assert verdict(panel(scores, rng.permutation(seen)[:100]))["verdict"] == "weak_throughout"


@pytest.mark.parametrize("scale", [(0, 10, 20, 30, 40), (-2, -1, 0, 1, 2), (0, 1, 2, 5, 100)])
@pytest.mark.parametrize("has_gold", [False, True])
def test_what_the_points_are_called_changes_nothing(panel, scale, has_gold):
    rng = np.random.default_rng(19)
    truth = rng.integers(1, 6, 300)
    scores = {name: coin_flipped(noisy(truth, rng), 2, rng).astype(int) for name in "abc"}
    gold, points = truth if has_gold else truth[:0], np.array([0, *scale])
    usual = diagnose_anchors(panel(scores, gold))["anchor_pairs"]
    renamed = diagnose_anchors(panel({name: points[s] for name, s in scores.items()}, points[gold], scale))
    pairs = renamed["anchor_pairs"]
    assert pairs.loc[pairs["is_confused"], ["low", "high"]].to_numpy().tolist() == [list(scale[1:3])]
    pd.testing.assert_frame_equal(pairs.drop(columns=["low", "high"]), usual.drop(columns=["low", "high"]))


def test_what_graders_are_called_changes_nothing(panel):
    rng = np.random.default_rng(20)
    truth = rng.integers(1, 6, 400)
    scores = [coin_flipped(noisy(truth, rng), 3, rng), noisy(truth + 0.8, rng), noisy(truth, rng), noisy(truth, rng)]
    first, second = (diagnose_anchors(panel(dict(zip(names, scores, strict=True)))) for names in ("abcd", "zyxw"))
    assert [each for each in first["anchor_pairs"].pop("graders") if each] == [["a"]]
    assert [each for each in second["anchor_pairs"].pop("graders") if each] == [["z"]]
    for table in first:
        pd.testing.assert_frame_equal(first[table], second[table])


def test_a_confused_pair_shows_the_named_grader_s_step_and_items(panel):
    rng = np.random.default_rng(21)
    truth = rng.integers(1, 6, 400)
    confused = coin_flipped(truth, 3, rng)
    labels = panel({"a": truth, "b": noisy(truth, rng), "c": confused, "d": noisy(truth, rng)}, truth)
    pairs = diagnose_anchors(labels)["anchor_pairs"]
    (row,) = pairs[pairs["is_confused"]].itertuples()
    assert row.step == pytest.approx(truth[confused == 4].mean() - truth[confused == 3].mean())
    assert row.step_low < row.step < row.step_high < row.other_steps
    assert len(row.example_items) == 5
    assert all({truth[int(item)], confused[int(item)]} == {3, 4} for item in row.example_items)


@pytest.mark.parametrize(
    ("scores", "options", "expected", "words"),
    [
        ({"a": [1, 2, 3, 4, 5]}, {}, "not_applicable", "one grader"),
        ({"a": [1, 2], "b": [1, 3]}, {"metric": "nominal"}, "not_applicable", "nominal"),
        ({"a": [0.5, 0.2], "b": [1, 0]}, {"scale": {"min": 0, "max": 1}}, "not_applicable", "continuous"),
        ({"a": [70, 80], "b": [75, 80]}, {"scale": range(101)}, "not_applicable", "101 points"),
        ({"a": [4, 4, 4], "b": [4, 4, 4]}, {}, "too_few_labels", "same score"),
        ({"a": [1, None], "b": [None, 2]}, {}, "too_few_labels", "No item has two"),
        ({"a": [1, 3, 4], "b": [2, 3, 3]}, {}, "too_few_labels", "too few"),
        ({"a": [1, 2, 5]}, {"gold": [1, 2, 4]}, "too_few_labels", "gold"),
        ({"a": [0, 1] * 50, "b": [0, 1] * 50}, {"scale": (0, 1)}, "no_pair_stands_out", "no two"),
        ({"a": [0, 1] * 50, "b": [0, 0, 1, 1] * 25}, {"scale": (0, 1)}, "weak_throughout", "no one pair"),
    ],
)
def test_a_silence_says_what_it_means(panel, scores, options, expected, words):
    found = verdict(panel(scores, **options))
    assert found["verdict"] == expected
    assert words in found["reason"]


def test_a_dimension_that_awaits_labels_has_rows_and_no_unused_points(panel):
    tables = diagnose_anchors(panel({"a": [[1, None], [2, None]], "b": [[1, None], [5, None]]}, dimensions=("d", "e")))
    verdicts = tables["anchor_verdicts"]
    assert verdicts["unused_points"].tolist() == [["3", "4"], []]
    assert verdicts["reason"][1] == "There are no labels."
    empty = tables["anchor_pairs"].query("dimension == 'e'")
    assert len(empty) == 10 and empty["swap_rate"].isna().all() and empty["null_reason"].notna().all()
    assert tables["score_counts"]["n"].tolist() == [2, 1, 0, 0, 1, 0, 0, 0, 0, 0]


@pytest.mark.filterwarnings("error")
def test_small_ragged_panels_give_whole_tables_and_a_reason_for_each_null(panel):
    rng = np.random.default_rng(22)
    for _ in range(80):
        top, n_items = rng.integers(2, 8), rng.choice([1, 2, 5, 40])
        shares = rng.dirichlet(np.full(top, 0.4))
        scores = rng.choice(top, (rng.integers(2, 7), n_items), p=shares) + 1.0
        scores[1:][rng.random(scores[1:].shape) < rng.random()] = np.nan
        labels = panel(dict(zip("abcdef", scores[:-1], strict=False)), scores[-1], range(1, top + 1))
        pairs = diagnose_anchors(labels)["anchor_pairs"]
        assert len(pairs) == top * (top - 1) // 2
        assert (pairs["null_reason"].notna() == pairs[["step", "swap_rate"]].isna().any(axis=1)).all()


def test_a_little_gold_does_not_hide_what_the_whole_panel_s_labels_show(panel):
    rng = np.random.default_rng(23)
    truth = rng.integers(1, 6, 3000)
    scores = {name: coin_flipped(noisy(truth, rng), 1, rng) for name in "abcd"}
    scores["a"] = coin_flipped(scores["a"], 4, rng)
    assert named(panel(scores, truth[:40])) == {("d", 1, "panel", ()), ("d", 4, "grader", ("a",))}
