"""Published figures, through SQL on the published file."""

import pytest

ALPHAS = {
    ("rubric-kit-example", "labels.jsonl"): ([0.3779, 0.5233, 0.4770, 0.4972], 1e-4),
    ("summeval", "experts.csv"): ([0.553687, 0.796396, 0.587799, 0.396696], 1e-6),
    ("summeval", "crowd.csv"): ([0.459372, 0.451927, 0.451853, 0.438151], 1e-6),
    ("recipes", "labels.csv"): (
        [0.4323983945, 0.4151269979, 0.4351007794, 0.3985577014, 0.3627155704, 0.3991422935],
        1e-9,
    ),
    ("adult-content", "labels.csv"): ([0.432335], 1e-6),
    ("hanna", "labels.csv"): ([-0.053903, 0.265823, 0.117139, 0.166599, 0.165052, 0.014875], 1e-6),
}


def run(project, shared, name, labels, gold=None, **fields):
    folder = shared / "data" / name
    project.evaluator(
        rubric=str(folder / "rubric.yaml"), labels=str(folder / labels), gold=gold and str(folder / gold), **fields
    )
    project.run()


@pytest.mark.parametrize(("name", "labels"), ALPHAS)
def test_alpha(project, shared, name, labels):
    expected, tolerance = ALPHAS[name, labels]
    run(project, shared, name, labels)
    assert [alpha for (alpha,) in project.sql("SELECT alpha FROM agreement ORDER BY dimension")] == pytest.approx(
        expected, abs=tolerance
    )
    assert project.one("SELECT status FROM run") == "held"


def test_rubric_kit_example(project, shared):
    run(project, shared, "rubric-kit-example", "labels.jsonl", "gold.jsonl")
    confused = "SELECT dimension, low, high, swaps, round(swap_rate, 3), graders FROM anchor_pairs WHERE is_confused"
    assert project.sql(confused) == [("instruction_following", 3, 4, 98, 0.213, ["anchor34"])]
    figures = "SELECT grader_id, n, round(bias, 3), round(weighted_kappa, 3) FROM calibration"
    assert project.sql(f"{figures} WHERE dimension = 'instruction_following' ORDER BY 1") == [
        ("anchor34", 100, -0.170, 0.825),
        ("careful", 120, -0.008, 0.889),
        ("generous", 120, 0.542, 0.772),
        ("sloppy", 120, -0.508, 0.229),
    ]
    assert project.sql("SELECT grader_id FROM calibration WHERE 'noise' IN findings") == [("sloppy",)] * 4
    queue = "SELECT count(*), count_if(is_gate_flip) FROM adjudication_queue"
    assert project.sql(queue) == [(115, 61)]
    run(project, shared, "rubric-kit-example", "labels.jsonl", "gold.jsonl", graders={"sloppy": {"exclude": True}})
    assert project.sql(queue) == [(66, 22)]


def test_a_crowd_that_only_agrees_with_itself_is_held(project, shared):
    run(project, shared, "summeval", "crowd.csv", "experts.csv")
    assert {"min_kappa", "max_false_acceptance"} <= project.failed_rules()


def test_a_judge_that_accepts_wrong_responses_is_held(project, shared):
    project.evaluator(rubric=None, labels=None, held_out={"evidence": str(shared / "data/realmistake/evidence.csv")})
    project.run()
    assert project.sql("SELECT n, estimate FROM release_checks WHERE rule = 'max_false_acceptance' AND NOT passed") == [
        (262, 152 / 262)
    ]


def test_fractional_judges_on_a_continuous_scale(project, shared):
    folder = shared / "data/hanna"
    text = (folder / "rubric.yaml").read_text().replace("  scale: [1, 2, 3, 4, 5]", "  scale: {min: 1, max: 5}")
    project.write("rubrics/rubric.yaml", text)
    project.evaluator(labels=str(folder / "judges.csv"), gold=str(folder / "labels.csv"))
    project.run()
    lines = (folder / "judges.csv").read_text().splitlines()
    outside = [(n,) for n, line in enumerate(lines[1:], start=2) if not 1 <= float(line.rpartition(",")[2]) <= 5]
    assert project.sql("SELECT line FROM excluded_labels WHERE reason = 'off_scale' ORDER BY 1") == outside
    assert len(outside) == 357
    assert project.one("SELECT count(*) FROM labels") == len(lines) - 1 - 357
