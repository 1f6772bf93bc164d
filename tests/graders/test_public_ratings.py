"""The figures that others have published for public sets of ratings."""

import numpy as np
import pytest

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.diagnoses.calibration import calibrate
from rubric_pipeline.stats.consensus import consensus

EXAMPLE = ("rubric-kit-example", "labels.jsonl", "gold.jsonl")
ALPHAS = {  # in the alphabetical order of dimensions
    EXAMPLE: ([0.3779, 0.5233, 0.4770, 0.4972], 5e-5),
    ("summeval", "experts.csv"): ([0.553687, 0.796396, 0.587799, 0.396696], 5e-7),
    ("summeval", "crowd.csv"): ([0.459372, 0.451927, 0.451853, 0.438151], 5e-7),
    ("recipes",): ([0.4323983945, 0.4151269979, 0.4351007794, 0.3985577014, 0.3627155704, 0.3991422935], 1e-9),
    ("adult-content",): ([0.432335], 5e-7),
    ("hanna",): ([-0.053903, 0.265823, 0.117139, 0.166599, 0.165052, 0.014875], 5e-7),
}


@pytest.mark.parametrize("source", ALPHAS, ids="/".join)
def test_alpha_is_as_published_and_nobody_is_called_a_copy(real, source):
    labels = real(*source)
    expected, tolerance = ALPHAS[source]
    found = measure_agreement(labels)["agreement"].sort_values("dimension")["alpha"]
    assert found.tolist() == pytest.approx(expected, abs=tolerance)
    assert calibrate(labels)["copies"].empty


def test_the_examples_figures(real):
    labels = real(*EXAMPLE)
    assert measure_agreement(labels)["agreement"]["exact"].round(2).tolist() == [0.39, 0.44, 0.43, 0.41]
    table = calibrate(labels)["calibration"].query("dimension == 'instruction_following'")
    assert table[["grader_id", "n", "bias", "weighted_kappa"]].round(3).to_numpy().tolist() == [
        ["anchor34", 100, -0.170, 0.825],
        ["careful", 120, -0.008, 0.889],
        ["generous", 120, 0.542, 0.772],
        ["sloppy", 120, -0.508, 0.229],
    ]


@pytest.mark.parametrize("source", [EXAMPLE, EXAMPLE[:2]], ids=["gold", "panel"])
def test_the_examples_graders_are_named_on_every_dimension(real, source):
    table = calibrate(real(*source))["calibration"]
    found = {(row.grader_id, *row.findings) for row in table.itertuples()}
    assert found == {("anchor34", "good"), ("careful", "good"), ("generous", "generous"), ("sloppy", "noise")}


def test_a_crowd_that_agrees_only_with_itself_is_noise_against_gold(real):
    table = calibrate(real("summeval", "crowd.csv", "expert_median.csv"))["calibration"]
    assert [list(each) for each in table["findings"]] == [["noise"]] * 20


def test_the_consensus_is_no_worse_than_the_mean_on_a_real_crowd(real):
    labels = real("adult-content", "labels.csv", "gold.csv")
    ratings, gold = labels.ratings["rating"], labels.gold["rating"]
    mean = np.bincount(ratings.item, ratings.score) / np.bincount(ratings.item)
    plain, ours = (np.sqrt(np.nanmean((each - gold) ** 2)) for each in (mean, consensus(ratings)))
    assert plain == pytest.approx(0.541, abs=5e-4)
    assert ours <= plain
