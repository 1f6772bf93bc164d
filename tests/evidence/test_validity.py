"""A judge against imperfect people."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.evidence.validity import judge_validity
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.alt_test import Contest, alt_test
from rubric_pipeline.stats.prmse import prmse

SCALE = np.arange(1.0, 6)


def ratings(matrix, metric="ordinal"):
    """From items by graders, with NaN for no label."""
    matrix = np.asarray(matrix, float)
    item, grader = np.nonzero(~np.isnan(matrix))
    return Ratings(item, grader, np.searchsorted(SCALE, matrix[item, grader]), SCALE, *matrix.shape, metric)


def labels(people, judges, names=("judge",)):
    """Both are matrices by dimension."""
    dimensions = [{"key": key, "question": "?", "scale": [1, 2, 3, 4, 5], "anchors": {}} for key in people]
    n_items, n_people = next(iter(people.values())).shape
    return Labels(
        rubric=Rubric(name="r", overall_scale=[1, 5], dimensions=dimensions),
        items=pd.Index(map(str, range(n_items))),
        graders=pd.Index(names),
        ratings={key: ratings(np.reshape(matrix, (n_items, -1))) for key, matrix in judges.items()},
        gold={},
        gold_panel={key: ratings(matrix) for key, matrix in people.items()},
        gold_graders=pd.Index([f"p{number}" for number in range(n_people)]),
        models=frozenset(names),
    )


def validity(given):
    return judge_validity(given, "expert")["judge_validity"].set_index("dimension")


def noisy(truth, sd, n, rng):
    return np.rint(truth[:, None] + rng.normal(0, sd, (len(truth), n))).clip(1, 5)


def as_published(people, judge, metric, epsilon):
    """The winning rate and the advantage, by the paper's steps."""

    def fit(score, others):
        return np.mean(others == score) if metric == "nominal" else -np.sqrt(np.mean((others - score) ** 2))

    p_values, advantages = [], []
    for person in range(people.shape[1]):
        fits = []
        for row, judged in zip(people, judge, strict=True):
            others = np.delete(row, person)
            if len(others := others[~np.isnan(others)]) and not np.isnan(row[person] + judged):
                fits.append((fit(row[person], others), fit(judged, others)))
        if len(fits) >= 30:
            own, judges = np.array(fits).T
            lead = 1.0 * (own >= judges) - (judges >= own)
            p_values.append(stats.ttest_1samp(lead, epsilon, alternative="less").pvalue)
            advantages.append(np.mean(judges >= own))
    return np.mean(stats.false_discovery_control(p_values, method="by") <= 0.05), np.mean(advantages)


@pytest.mark.parametrize("metric", ["ordinal", "nominal"])
@pytest.mark.parametrize("seed", range(4))
def test_the_alternative_annotator_test_follows_the_papers_steps(metric, seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform(1, 5, 90)
    people, judge = noisy(truth, np.linspace(0.3, 1.3, 6), 6, rng), noisy(truth, 0.7, 1, rng)[:, 0]
    people[rng.random(people.shape) < [0.8, 0.3, 0.3, 0.3, 0.3, 0.3]] = judge[:5] = np.nan
    found = alt_test([Contest(ratings(people, metric), judge)], 0.15)
    assert (found.winning_rate, found.advantage) == pytest.approx(as_published(people, judge, metric, 0.15))
    constants = [as_published(people, judge * 0 + point, metric, 0.15)[1] for point in SCALE]
    assert found.constant_advantage == pytest.approx(max(constants))


def test_prmse_has_its_known_value():
    people = ratings([[1, 2], [2, 2], [3, 4], [4, None], [5, 4], [3, None]])
    assert prmse(people, np.array([2.0, 2, 3, 5, 4, 2])) == pytest.approx(0.903529, abs=1e-6)


@pytest.mark.parametrize(
    "people",
    [ratings([[4, 4], [4, 4]]), ratings([[1, 5], [5, 1]]), ratings([[1], [5]]), ratings([[1, 1], [5, 5]], "nominal")],
)
def test_prmse_is_undefined_without_true_scores_that_vary(people):
    assert np.isnan(prmse(people, np.array([1.0, 5])))


def test_a_good_judge_passes_and_a_poor_one_fails():
    rng = np.random.default_rng(0)
    truth = rng.uniform(1, 5, 200)
    people, judges = noisy(truth, 0.6, 4, rng), noisy(truth, np.array([0.4, 2]), 2, rng)
    found = validity(labels({"d": people}, {"d": judges}, ("good", "poor"))).loc["d"]
    assert list(found.verdict) == ["passes", "fails"]


def test_against_people_who_agree_at_chance_a_judge_gets_no_verdict():
    rng = np.random.default_rng(0)
    truth = rng.uniform(1, 5, 200)
    people = {"guessed": rng.integers(1, 6, (200, 4)), "agreed": noisy(truth, 0.6, 4, rng)}
    found = validity(labels(people, {"guessed": np.full(200, 3), "agreed": np.rint(truth)}))
    assert found.winning_rate["guessed"] == 1
    assert list(found.verdict.isna()) == [True, False, True]
    assert "agree" in found.reason["guessed"]
    assert found.people_alpha["(all)"] == found.people_alpha["guessed"] == pytest.approx(0, abs=0.1)


def test_a_constant_judge_fails_though_it_beats_the_people():
    rng = np.random.default_rng(0)
    people = np.full((1000, 4), 5.0)
    people[:60] = 1
    people[rng.random(people.shape) < 0.05] = 4
    found = validity(labels({"d": people}, {"d": np.full(1000, 5)})).loc["d"]
    assert (found.winning_rate, found.verdict) == (1, "fails")


def test_too_few_items_give_no_verdict():
    truth = np.arange(20) % 5 + 1.0
    found = validity(labels({"d": np.column_stack([truth, truth])}, {"d": truth})).loc["d"]
    assert found[["verdict", "winning_rate", "advantage"]].isna().all()
    assert (found.n_items, found.prmse) == (20, 1)


def test_gold_from_one_person_is_no_panel():
    truth = np.arange(50) % 5 + 1.0
    assert validity(labels({"d": truth[:, None]}, {"d": truth})).empty


def test_without_listed_models_graders_outside_the_panel_are_judges():
    scores = np.column_stack([np.arange(50) % 5 + 1.0] * 2)
    given = replace(labels({"d": scores}, {"d": scores}, ("other", "p0")), models=frozenset())
    assert set(validity(given).grader_id) == {"other"}


def test_summeval_gives_the_published_advantages(shared):
    experts, judges = (pd.read_csv(shared / "data/summeval" / name) for name in ("experts.csv", "judges.csv"))
    items, names = sorted(set(experts.item_id)), sorted(set(judges.grader_id))

    def matrices(rows):
        wide = rows.pivot(index=["dimension", "item_id"], columns="grader_id", values="score")
        return {key: wide.loc[key].reindex(items).to_numpy() for key in set(rows.dimension)}

    found = validity(labels(matrices(experts), matrices(judges), names)).loc["(all)"].set_index("grader_id")
    assert found.advantage.round(2).to_dict() == {
        **{"gemini_flash": 0.46, "gemini_pro": 0.44, "gpt-4o": 0.48},
        **{"gpt-4o-mini": 0.54, "llama-31": 0.58, "mistral-v03": 0.62},
    }
    assert found.advantage["gpt-4o"] == pytest.approx(0.475729, abs=1e-6)
    assert set(zip(found.winning_rate, found.verdict, strict=True)) == {(0, "fails")}
