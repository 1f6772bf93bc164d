import numpy as np
import pandas as pd
import pytest

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.diagnoses.calibration import calibrate, counted_graders
from rubric_pipeline.stats.consensus import consensus

FOUR = ("w", "x", "y", "z")


def graded(rng, truth, bias=0.0, guess_rate=0.0):
    score = np.clip(np.rint(truth + bias + rng.normal(0, 0.45, np.shape(truth))), 1, 5)
    return np.where(rng.random(score.shape) < guess_rate, rng.integers(1, 6, score.shape), score)


def by_grader(labels):
    return calibrate(labels)["calibration"].set_index("grader_id")


def findings(labels):
    return {grader: list(found) for grader, found in by_grader(labels)["findings"].items()}


@pytest.mark.parametrize("has_gold", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_each_trait_is_named_under_shuffled_names(panel, seed, has_gold):
    rng = np.random.default_rng(seed)
    truth = rng.choice([1, 2, 3, 4, 5], 200, p=[0.1, 0.15, 0.25, 0.3, 0.2])
    planted = [("good", graded(rng, truth)) for _ in range(4)] + [
        ("generous", graded(rng, truth, bias=0.8)),
        ("harsh", graded(rng, truth, bias=-0.8)),
        ("central", graded(rng, 3 + (truth - 3) * 0.4)),
        ("noise", graded(rng, truth, guess_rate=0.8)),
        ("reversed", 6 - graded(rng, truth)),
        ("constant", np.full(200, 4)),
    ]
    named = dict(zip(rng.permutation(list("abcdefghij")), planted, strict=True))
    table = by_grader(panel({name: scores for name, (_, scores) in named.items()}, gold=truth if has_gold else ()))
    assert set(table["reference"]) == {"gold" if has_gold else "panel"}
    for name, (trait, _) in named.items():
        assert list(table.loc[name, "findings"]) == [trait]
        assert table.loc[name, "is_counted"] == (not has_gold or trait not in ("noise", "reversed", "constant"))


def test_figures_worked_by_hand(panel):
    """Against gold 0, 0, 5, 5, 20 the errors are 0, 5, 0, 15, -20. Of the pairs of items that neither side ties,
    three are in gold's order and three are not, so gamma is 0. A gap in the scale is still one point.
    """
    row = by_grader(panel({"a": [0, 5, 5, 20, 0, 5]}, gold=[0, 0, 5, 5, 20], scale=[0, 5, 20])).loc["a"]
    assert row[["n", "n_labels", "n_gold", "exact", "within_one", "bias", "gamma"]].tolist() == [
        5,
        6,
        5,
        0.4,
        0.8,
        0,
        0,
    ]
    assert row["residual_sd"] == pytest.approx(np.sqrt(650 / 4))
    assert (row["reference"], row["reason"], list(row["findings"])) == ("gold", "too few items", [])


def test_a_perfect_ranker_two_points_up_is_generous_and_not_noise(panel):
    truth = np.tile([1, 2, 2, 3], 10)
    row = by_grader(panel({"a": truth + 2}, gold=truth)).loc["a"]
    assert row["weighted_kappa"] < 0.4
    assert list(row["findings"]) == ["generous"]


def test_a_perfect_grader_of_nearly_all_safe_items_is_not_constant(panel):
    truth = np.r_[np.ones(495), np.zeros(5)]
    found = findings(panel({"perfect": truth, "asleep": np.ones(500)}, gold=truth, scale=[0, 1]))
    assert found == {"asleep": ["constant"], "perfect": ["good"]}


def test_gold_that_never_varies_shows_nothing(panel):
    row = by_grader(panel({"a": [4] * 30}, gold=[4] * 30)).loc["a"]
    assert (row["exact"], list(row["findings"]), row["reason"], row["is_counted"]) == (1, [], "no variation", True)
    assert np.isnan(row["weighted_kappa"])


def test_other_dimensions_convict_a_guesser_but_not_where_they_are_careful(panel):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, (40, 4))
    crowd = {number: graded(rng, truth, guess_rate=0.7) for number in range(200)}
    together = counted_graders(panel(crowd, gold=truth, dimensions=FOUR))["w"]
    alone = counted_graders(panel({name: each[:, 0] for name, each in crowd.items()}, gold=truth[:, 0]))["d"]
    assert together.mean() < 0.1 < 0.15 < alone.mean()
    for scores in crowd.values():
        scores[:, 0] = graded(rng, truth[:, 0])
    assert counted_graders(panel(crowd, gold=truth, dimensions=FOUR))["w"].all()


def test_only_the_marked_gold_decides_who_counts(panel):
    truth = np.tile([1, 2, 3, 4, 5], 20)
    is_early = np.arange(100) < 50
    labels = panel({"a": np.where(is_early, truth, 6 - truth)}, gold=truth)
    assert counted_graders(labels, is_early)["d"].tolist() == [True]
    assert counted_graders(labels, ~is_early)["d"].tolist() == [False]


def test_everyone_is_counted_if_nobody_would_be_left(panel):
    truth = np.tile([1, 2, 3, 4, 5], 8)
    labels = panel({"a": 6 - truth, "b": [3] * 40, "absent": [None]}, gold=truth)
    assert findings(labels) == {"a": ["reversed"], "b": ["constant"]}
    assert by_grader(labels)["is_counted"].all()


def test_the_reference_is_chosen_for_each_grader(panel):
    rng = np.random.default_rng(0)
    truth, item = rng.integers(1, 6, 60), np.arange(60)
    seen = {
        "all": item < 55,
        "too": item < 55,
        "late": (item >= 17) & (item < 55),
        "brief": item < 3,
        "apart": item > 57,
    }
    table = by_grader(panel({k: np.where(v, graded(rng, truth), np.nan) for k, v in seen.items()}, gold=truth[:20]))
    assert table["reference"].dropna().to_dict() == {"all": "gold", "too": "gold", "late": "panel", "brief": "gold"}
    assert table.loc["late", ["n", "n_gold"]].tolist() == [38, 3]
    assert table.loc["apart", ["n", "reason"]].tolist() == [0, "no reference"]


def test_two_graders_cannot_judge_each_other(panel):
    truth = np.tile([1, 2, 3, 4], 25)
    table = by_grader(panel({"a": truth, "b": truth + 1}))
    assert set(table["reason"]) == {"too few graders"}
    assert not any(map(len, table["findings"]))


def test_a_panel_that_guesses_is_no_reference(panel):
    table = by_grader(panel(dict(enumerate(np.random.default_rng(0).integers(1, 6, (4, 300))))))
    assert set(table["reason"]) == {"weak panel"}


def test_groups_with_no_item_in_common_are_named_and_not_compared(panel):
    rng = np.random.default_rng(0)
    truth, is_first = rng.integers(2, 5, 500), np.arange(500) < 300
    plan = {"a": 0, "b": 0, "c": 0, "d": 0, "x": 1, "y": 1, "z": 1}
    scores = {name: np.where(is_first != group, graded(rng, truth, bias=group), np.nan) for name, group in plan.items()}
    tables = calibrate(panel(scores))
    assert tables["grader_groups"].set_index("grader_id")["group"].to_dict() == {k: v + 1 for k, v in plan.items()}
    assert [list(each) for each in tables["calibration"]["findings"]] == [["good"]] * 7
    assert calibrate(panel({name: scores[name] for name in "abcd"}))["grader_groups"].empty


@pytest.mark.parametrize("has_gold", [True, False])
def test_nominal_scores_have_no_bias(panel, has_gold):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, 300)
    rates = {"a": 0.1, "b": 0.1, "c": 0.1, "d": 0.1, "guesser": 0.85}
    scores = {name: np.where(rng.random(300) < rate, rng.integers(1, 6, 300), truth) for name, rate in rates.items()}
    labels = panel(scores, gold=truth if has_gold else (), metric="nominal")
    assert findings(labels) == {name: ["good"] for name in "abcd"} | {"guesser": ["noise"]}
    assert by_grader(labels)[["bias", "within_one", "gamma"]].isna().all(axis=None)


def test_the_nominal_reference_is_the_others_plurality(panel):
    scores = np.random.default_rng(0).integers(1, 5, (6, 200))
    votes = (scores[1:, :, None] == np.arange(1, 5)).sum(axis=0)
    is_clear = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    row = by_grader(panel(dict(enumerate(scores)), metric="nominal")).loc[0]
    assert row["n"] == is_clear.sum()
    assert row["exact"] == pytest.approx(np.mean((votes.argmax(axis=1) + 1 == scores[0])[is_clear]))


@pytest.mark.parametrize("has_gold", [True, False])
@pytest.mark.parametrize("scale", [list(range(101)), {"min": 0, "max": 100}])
def test_traits_on_a_long_scale(panel, scale, has_gold):
    rng = np.random.default_rng(0)
    truth = rng.integers(10, 91, 200)
    means = {"a": truth, "b": truth, "c": truth, "generous": truth + 15, "noise": rng.uniform(0, 100, 200)}
    scores = {name: np.clip(mean + rng.normal(0, 7, 200), 0, 100) for name, mean in means.items()}
    if isinstance(scale, list):
        scores = {name: each.round() for name, each in scores.items()}
    found = findings(panel(scores, gold=truth if has_gold else (), scale=scale))
    assert found == {name: ["good"] for name in "abc"} | {"generous": ["generous"], "noise": ["noise"]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_small_panel_gives_sound_tables_whatever_its_graders_are_called(panel, seed):
    rng = np.random.default_rng(seed)
    scale = [[0, 1], [-3, 0, 1, 9], [1, 2, 3, 4, 5], list(range(101)), {"min": -1, "max": 1}][seed % 5]
    points = rng.uniform(-1, 1, rng.choice([1, 3, 99])) if isinstance(scale, dict) else scale[: rng.choice([1, 2, 200])]
    metric = None if isinstance(scale, dict) else rng.choice(["ordinal", "interval", "nominal"])
    shape = rng.integers(1, 7), rng.choice([1, 9, 60]), 2
    truth = rng.choice(points, shape[1:]).astype(float)
    scores = np.where(rng.random(shape) < rng.random(), truth, rng.choice(points, shape))
    scores[rng.random(shape) < rng.choice([0, 0.3, 0.8, 1], 2)] = np.nan
    gold = np.where(rng.random(truth.shape) < rng.choice([0, 0.2, 1]), truth, np.nan)

    def results(names):
        labels = panel(dict(zip(names, scores, strict=True)), gold, scale, metric, dimensions=("d", "e"))
        tables = measure_agreement(labels) | calibrate(labels)
        table = tables["calibration"]
        assert table["n_labels"].sum() == np.count_nonzero(~np.isnan(scores))
        assert table["reason"][table["weighted_kappa"].isna()].notna().all()
        table["grader_id"] = [list(names).index(name) for name in table["grader_id"]]
        table = table.sort_values(["dimension", "grader_id"], ignore_index=True)
        return tables["agreement"], table, pd.DataFrame({key: consensus(each) for key, each in labels.ratings.items()})

    for one, other in zip(results(range(len(scores))), results(rng.permutation(len(scores))), strict=True):
        pd.testing.assert_frame_equal(one, other, atol=1e-6)
