import json
import shutil

from projects import dimension, gate, graded, true_scores


def snapshot(project):
    return {path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")}


def previewed(project, status=0):
    return json.loads(project.cli("diff", "panel", "--json", status=status).stdout)


def test_it_foretells_a_change_of_policy_and_writes_nothing(project):
    project.released()
    project.run()
    assert "nothing has changed" in project.cli("diff", "panel").stdout
    old_key, before = project.key(), dict(project.sql("SELECT item_id, status FROM item_scores"))
    project.rubric(dimension("truth", weight=3), "style", gates=[gate("style", 4, 3)])
    project.evaluator(gold="gold.csv", acceptance_threshold=4)
    files = snapshot(project)
    found = previewed(project)
    assert snapshot(project) == files
    assert found["edits"] == [
        "The weight of truth goes from 1 to 3.",
        "A gate is new: style at or below 4 caps the overall score at 3.",
        "The acceptance threshold goes from 3 to 4.",
    ]
    assert [tuple(row.values()) for row in found["labels"]] == [("truth", 600, 0, 0), ("style", 600, 0, 0)]

    project.run()
    after = dict(project.sql("SELECT item_id, status FROM item_scores"))
    moves = [(before[item], after[item]) for item in before if before[item] != after[item]]
    assert moves
    assert {(move["from"], move["to"]): move["n"] for move in found["items"]} == {m: moves.count(m) for m in moves}
    assert (found["key"], found["new_key"]) == (old_key, project.key())
    assert [(found["new_status"], found["hold_reasons"])] == project.sql("SELECT status, hold_reasons FROM run")


def test_a_rewording_sets_one_dimension_aside_and_may_stop_for_assign(project):
    truth = project.released()
    assert "never run" in project.cli("diff", "panel").stdout
    assert {path.name for path in project.root.iterdir()} == {"rubrics", "evaluators", "labels.csv", "gold.csv"}
    project.run()
    style = dimension("style")
    style["anchors"][3] = "Readable, with a slip or two."
    project.rubric("truth", style)
    said = " ".join(project.cli("diff", "panel").stdout.split())
    assert "On style, the anchor differs at 3." in said
    assert "truth 600 0 0 style 0 0 600" in said
    assert "200 items would change status" in said
    assert "carry-over panel" in said
    assert "would be held" in said

    shutil.rmtree(project.root / "warehouse")
    assert "would count set aside truth 600 0 style 0 600" in " ".join(project.cli("diff", "panel").stdout.split())

    project.labels(graded(truth) + graded(true_scores(250)[400:]))
    found = previewed(project, status=1)
    assert "rubric-pipeline assign labels.csv" in found["stops"][0]
    assert "The wording of style changed." in found["edits"]


def test_a_new_snapshot_sets_aside_all_of_a_model_s_labels(project):
    project.released()
    project.evaluator(gold="gold.csv", models={"a": {"observed_model_snapshot": "m-1"}})
    project.run()
    project.evaluator(gold="gold.csv", models={"a": {"observed_model_snapshot": "m-2"}})
    found = previewed(project)
    assert found["edits"] == ["The model a has a new observed_model_snapshot."]
    assert [tuple(row.values()) for row in found["labels"]] == [("truth", 400, 0, 200), ("style", 400, 0, 200)]
