import shlex

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import cli, dimension, query, rubric

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.simulation.grid import RUBRIC
from rubric_pipeline.simulation.panel import SimulatedGrader, simulate_labels


def simulate(folder, options="", status=0):
    return cli("simulate", "--outdir", folder, *shlex.split(options), status=status)


def test_the_printed_command_reports_what_was_planted(tmp_path):
    folder = tmp_path / "a trial"
    options = "--graders 6 --generous g5 --guesser g6 --confuse g3=clarity:3 --cuts tone:3 --unused accuracy:1"
    program, *arguments = shlex.split(simulate(folder, options).stdout)
    assert program == "rubric-pipeline"
    cli(*arguments)
    confused = query(folder / "report", "SELECT dimension, low, cause, graders FROM anchor_pairs WHERE is_confused")
    assert sorted(confused) == [("clarity", 3, "grader", ["g3"]), ("tone", 3, "cuts", [])]
    unused = query(folder / "report", "SELECT dimension, unused_points FROM anchor_verdicts WHERE unused_points != []")
    assert unused == [("accuracy", ["1"])]
    note = (folder / "SIMULATED.md").read_text()
    assert "Simulated data" in note and "`g3` cannot tell 3 from 4 on `clarity`." in note


def test_each_trait_shows_in_the_labels(tmp_path):
    simulate(
        tmp_path,
        "--graders copier,fair,up,down,guess,mid,flip,same --gold 1000 --generous up --harsh down=1.5 "
        "--guesser guess=1 --central mid --reversed flip --constant same --copy copier=fair:tone",
    )
    wide = pd.read_csv(tmp_path / "labels.csv").pivot(index=["dimension", "item_id"], columns="grader_id")["score"]
    gold = pd.read_csv(tmp_path / "gold.csv").set_index(["dimension", "item_id"])["score"].reindex(wide.index)
    bias, correlation = wide[gold == 3].mean() - 3, wide.drop(columns="same").corrwith(gold)
    assert bias[["fair", "up", "down"]].tolist() == pytest.approx([0, 0.8, -1.5], abs=0.07)
    assert correlation["fair"] > 0.85 and correlation["flip"] < -0.85 and abs(correlation["guess"]) < 0.06
    assert wide["mid"].std() < 0.7 * wide["fair"].std() and wide["same"].nunique() == 1
    assert (wide["copier"] == wide["fair"]).groupby("dimension").all().tolist() == [False, False, False, True]


def test_groups_share_no_item(tmp_path):
    simulate(tmp_path, "--graders 6 --groups 2 --graders-per-item 2 --items 200")
    teams = pd.read_csv(tmp_path / "labels.csv").groupby("item_id")["grader_id"].agg(frozenset)
    assert set(teams.map(len)) == {2} and teams.nunique() == 6
    assert all(team <= {"g1", "g3", "g5"} or team <= {"g2", "g4", "g6"} for team in teams)


def test_a_seed_fixes_the_files_and_nothing_is_overwritten(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        simulate(tmp_path / name, f"--items 20 --seed {seed}")
    assert "never overwritten" in simulate(tmp_path / "a", "--seed 3", status=1).stderr
    a, b, c = ((tmp_path / name / "labels.csv").read_bytes() for name in "abc")
    assert a == b != c


def test_a_given_rubric_is_used_and_no_gold_writes_no_file(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(yaml.safe_dump(rubric(dimension("safe", [0, 1]))))
    printed = simulate(tmp_path / "out", f"--rubric {path} --gold 0 --items 30").stdout
    assert str(path) in printed and "--gold" not in printed
    assert {each.name for each in (tmp_path / "out").iterdir()} == {"labels.csv", "SIMULATED.md"}
    assert set(pd.read_csv(tmp_path / "out" / "labels.csv")["score"]) == {0, 1}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--generous ann", "no grader `ann`"),
        ("--generous g1 --harsh g1", "already has"),
        ("--guesser g1=70", "at most 1"),
        ("--generous g1=nan", "not a size"),
        ("--noise nan", "not a number"),
        ("--confuse style:3", "accuracy, clarity"),
        ("--confuse tone:5", "lower of the two"),
        ("--cuts tone:x", "not on the scale"),
        ("--copy g1=g1", "two different"),
        ("--copy g1=g2 --copy g2=g3", "own work"),
        ("--copy g1=g2:style", "no dimension `style`"),
        ("--graders a,a", "repeated"),
        ("--graders 0", "no size"),
        ("--graders-per-item 5", "only 4"),
        ("--items 10 --gold 11", "only 10 items"),
        ("--groups 5", "fewer groups"),
        ("--items 1000000000", "limits"),
        ("--rubric missing.yaml", "missing.yaml"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(tmp_path, options, words):
    assert words in simulate(tmp_path / "out", options, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_scores_stay_on_every_kind_of_scale_and_follow_gold():
    scales = {"two": [0, 1], "gaps": [-3, 0, 1, 10], "long": list(range(101)), "range": {"min": -0.5, "max": 0.25}}
    given = Rubric.model_validate(rubric(*(dimension(key, scale) for key, scale in scales.items())))
    labels, gold = simulate_labels(given, [SimulatedGrader("a"), SimulatedGrader("b", bias=0.8)], 500, 0, 500)
    for each in given.dimensions:
        scores = labels[labels["dimension"] == each.key]
        assert (
            scores["score"].between(*each.points) if each.is_continuous else scores["score"].isin(each.points)
        ).all()
        fair, generous = (scores.loc[scores["grader_id"] == name, "score"].to_numpy() for name in "ab")
        assert np.corrcoef(fair, gold.loc[gold["dimension"] == each.key, "score"])[0, 1] > 0.5
        assert generous.mean() > fair.mean()


def test_dimensions_are_correlated_and_the_truth_does_not_depend_on_the_panel():
    _, gold = simulate_labels(RUBRIC, [SimulatedGrader("a")], 2000, 5, 2000)
    _, other = simulate_labels(RUBRIC, [SimulatedGrader(name) for name in "xyz"], 2000, 5, 2000, graders_per_item=2)
    pd.testing.assert_frame_equal(gold, other)
    correlation = gold.pivot(index="item_id", columns="dimension").corr().to_numpy()[np.triu_indices(4, 1)]
    assert ((correlation > 0.45) & (correlation < 0.65)).all()
