"""Figures that must hold up when there are many graders, or many pairs of labels on one item."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.diagnoses.calibration import calibrate
from rubric_pipeline.stats.groups import grader_groups


def scores(rng, truth, noise):
    return np.clip(np.rint(truth + rng.normal(0, noise, np.shape(truth))), 1, 5)


def test_a_crowd_of_like_graders_has_few_accused_and_its_outlier_named(panel):
    rng = np.random.default_rng(5)
    truth = rng.uniform(1, 5, 50)
    crowd = {f"w{n}": np.where(rng.permutation(50) < 12, scores(rng, truth, 1), np.nan) for n in range(200)}
    found = calibrate(panel(crowd | {"generous": scores(rng, truth + 1.2, 0.5)}))["calibration"]
    accused = {row.grader_id for row in found.itertuples() if set(row.findings) - {"good"}}
    assert "generous" in accused
    assert len(accused) <= 4


def test_the_interval_of_exact_agreement_covers_the_truth(panel):
    rng = np.random.default_rng(6)

    def agreement(n_items):
        truth, noise = rng.integers(1, 6, n_items), rng.choice([0.1, 1], n_items)
        return measure_agreement(panel({n: scores(rng, truth, noise) for n in range(6)}))["agreement"].iloc[0]

    truth, samples = agreement(50_000)["exact"], [agreement(30) for _ in range(150)]
    assert np.mean([each["exact_low"] <= truth <= each["exact_high"] for each in samples]) > 0.9
    assert np.mean([each["exact_high"] - each["exact_low"] for each in samples]) < 0.3


@pytest.mark.parametrize("n_items", [20, 60, 100, 400])
def test_groups_are_the_connected_components_of_the_graders_who_share_items(panel, n_items):
    rng = np.random.default_rng(n_items)
    pairs = np.array([rng.choice(80, 2, replace=False) for _ in range(n_items)])
    scores = np.full((80, n_items), np.nan)
    scores[pairs.T, np.arange(n_items)] = 3
    labels = panel(dict(enumerate(scores)))
    found = grader_groups(labels.ratings["d"])
    graph = coo_array((np.ones(n_items), pairs.T), shape=(80, 80))
    expected = connected_components(graph, directed=False)[1][labels.graders]
    assert (np.equal.outer(found, found) == np.equal.outer(expected, expected)).all()
