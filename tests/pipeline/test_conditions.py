"""Labels given under one wording or model never count under another."""

import hashlib
import random
import shutil
from datetime import UTC, datetime

import pytest
from projects import Folder, dimension, gate, graded, true_scores

# On either side of the number of rows that records sample.
sizes = pytest.mark.parametrize("n_items", [20, 400])
JUDGE = {"a": {"observed_model_snapshot": "m1"}}
BY = ("--by", "lead", "--reason", "a typo")


def reword(project, text="Reworded.", **more):
    style = dimension("style")
    style["anchors"][3] = text
    project.rubric("truth", style, **more)


def start(project, n_items=20, **fields):
    rows = graded(true_scores(n_items))
    project.rubric()
    project.labels(rows)
    project.evaluator(**fields)
    project.run()
    return rows


def second_round(n_items, first=0):
    return [row for row in graded(true_scores(first + n_items, seed=5))[6 * first :] if row[2] == "style"]


def kept(project, key="style", name="panel"):
    return sorted(
        project.sql(f"SELECT item_id, grader_id, dimension, score FROM labels WHERE dimension = '{key}'", name)
    )


def contents(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def test_policy_makes_a_new_key_and_carries_every_label(project):
    rows, before = start(project, models=JUDGE), project.key()
    project.rubric("truth", dimension("style", weight=3), gates=[gate("truth")])
    project.run()
    assert project.current().parent.name != before
    assert project.one("SELECT count(*) FROM labels") == len(rows)


def test_a_rewording_sets_aside_that_dimension_and_all_of_a_model_and_can_be_undone(project):
    rows, first = start(project, models=JUDGE), project.current()
    stored = contents(first) | contents(project.root / "records")
    reword(project)
    printed = project.run().stdout
    assert printed.index("carry-over") < printed.index("held")
    assert sorted(project.sql("SELECT DISTINCT grader_id, dimension FROM labels")) == [("b", "truth"), ("c", "truth")]
    assert project.reasons() == {"other_conditions": len(rows) * 4 // 6}
    assert "awaiting_labels" in project.failed_rules()

    project.rubric()
    project.run()
    assert project.current() == first
    assert stored.items() <= (contents(first) | contents(project.root / "records")).items()


@sizes
def test_a_second_round_in_its_own_file_counts_alone(project, n_items):
    rows = start(project, n_items, labels="labels*.csv")
    reword(project)
    project.run()
    again = [row for row in rows if row[2] == "style"]
    project.labels(again, name="labels-2.csv")
    project.run()
    assert kept(project) == sorted(again)
    assert project.reasons() == {"other_conditions": len(again)}


@sizes
@pytest.mark.parametrize("order", ["appended", "prepended", "new items sorted in by grader"])
def test_a_growing_export_without_times_keeps_its_rounds_apart(project, n_items, order):
    rows = start(project, n_items)
    reword(project)
    project.run()
    new = second_round(n_items, first=n_items if "sorted" in order else 0)
    for size in (len(new) // 2, len(new)):
        grown = {"appended": rows + new[:size], "prepended": new[:size][::-1] + rows}
        project.labels(grown.get(order) or sorted(rows + new[:size], key=lambda row: row[1]))
        project.run()
        assert kept(project) == sorted(new[:size])


def test_rows_that_cannot_be_told_apart_are_asked_about_once(project):
    rows = start(project, 400)
    reword(project)
    project.run()
    mixed = rows + second_round(400)
    random.Random(0).shuffle(mixed)
    project.labels(mixed)
    project.evaluator(repeats="last")
    assert f"rubric-pipeline assign labels.csv {project.key()}" in project.run(status=1).stderr
    project.cli("assign", "labels.csv", project.key())
    project.run()
    project.labels(sorted([*mixed, ("new", "a", "style", 3)], key=lambda row: row[1]))
    project.run()
    assert ("new", "a", "style", 3) in kept(project)


@pytest.mark.parametrize("is_new", [True, False])
def test_rows_that_arrive_with_an_edit_wait_for_assign(project, is_new):
    rows, old_key, new = start(project), project.key(), second_round(10, first=20)
    reword(project)
    project.labels(rows + new)
    assert f"labels.csv, line {len(rows) + 2}" in project.run(status=1).stderr
    project.cli("assign", "labels.csv", project.key() if is_new else old_key)
    project.run()
    assert kept(project) == (sorted(new) if is_new else [])


@sizes
def test_a_growing_export_with_times_is_right_on_both_sides_of_an_edit(project, n_items):
    old = [(*row, "2026-01-01") for row in graded(true_scores(n_items))]
    late = [(*row, "2026-01-02") for row in second_round(5, first=n_items)]
    project.rubric()
    project.labels(old, "time")
    project.evaluator()
    project.run()
    reword(project)
    project.labels(old + late, "time")
    project.run()
    assert kept(project) == []

    new = second_round(n_items)
    everything = old + late + [(*row, datetime.now(UTC).isoformat()) for row in new]
    random.Random(0).shuffle(everything)
    project.labels(everything, "time")
    project.run()
    assert kept(project) == sorted(new)


def test_conditions_changed_at_dates_one_change_only(project):
    old, new = [(*row, "2026-01-01") for row in graded(true_scores(20))], second_round(20)
    project.rubric()
    project.labels(old, "time")
    project.evaluator()
    project.run()
    reword(project)
    project.labels(old + [(*row, "2026-03-05") for row in new], "time")
    assert "conditions_changed_at" in project.run().stdout
    project.evaluator(conditions_changed_at="2026-03-01")
    project.run()
    assert kept(project) == sorted(new)

    reword(project, "Reworded again.")
    project.labels(old + [(*row, "2026-03-05") for row in new] + [("late", "a", "style", 3, "2026-03-06")], "time")
    project.run()
    assert kept(project) == []


@sizes
def test_a_correction_stops_nothing_but_a_round_written_over_the_old_does(project, n_items):
    rows = start(project, n_items)
    reword(project)
    project.run()
    project.labels([*rows[:-1], (*rows[-1][:3], 3)])
    project.run()
    assert kept(project) == []

    rewritten = graded(true_scores(n_items), slips=0.3, seed=9)
    project.labels(rewritten)
    assert "new round written over the old" in project.run(status=1).stderr
    project.cli("assign", "labels.csv", project.key())
    project.run()
    assert kept(project) == sorted(row for row in rewritten if row[2] == "style")


@pytest.mark.parametrize("edited", ["manner", dimension("style", scale=[0, 1])], ids=["renamed", "rescaled"])
def test_old_labels_of_a_changed_dimension_are_never_invalid(project, edited):
    rows = start(project)
    project.rubric("truth", edited)
    project.run()
    assert project.reasons() == {"other_conditions": len(rows) // 2}


@sizes
def test_a_clone_with_a_renamed_evaluator_and_a_moved_file_counts_the_same(project, tmp_path, n_items):
    rows = start(project, n_items)
    reword(project)
    project.run()
    project.labels(rows + second_round(n_items))
    project.run()
    clone = Folder(
        shutil.copytree(project.root, tmp_path / "clone", ignore=shutil.ignore_patterns("warehouse", ".dagster"))
    )
    (clone.root / "labels.csv").rename(clone.root / "moved.csv")
    (clone.root / "evaluators/panel.yaml").unlink()
    clone.evaluator("renamed", labels="moved.csv")
    clone.run()
    assert kept(clone, name="renamed") == kept(project) == sorted(second_round(n_items))


def test_a_swapped_model_does_not_inherit_the_old_grades(project):
    start(project, models=JUDGE)
    project.evaluator(models={"a": {"observed_model_snapshot": "m2"}})
    project.run()
    assert sorted(project.sql("SELECT DISTINCT grader_id FROM labels")) == [("b",), ("c",)]


def test_two_judges_may_share_a_file(project):
    start(project, labels={"path": "labels.csv", "graders": ["a"]}, models=JUDGE)
    project.evaluator("other", labels={"path": "labels.csv", "graders": ["b"]}, models={"b": {"prompt_hash": "x"}})
    project.run()
    assert project.sql("SELECT grader_id, count(*) FROM labels GROUP BY 1", "other") == [("b", 40)]


def test_a_rows_model_says_what_its_conditions_were(project):
    project.rubric("truth")
    project.labels([("i", "a", "truth", 2, "m1"), ("i", "a", "truth", 4, "m2")], "model")
    project.evaluator()
    assert "models: {a: {observed_model_snapshot: m1}}" in project.run(status=1).stderr
    project.evaluator(models=JUDGE)
    project.run()
    assert (project.one("SELECT score FROM labels"), "frozen_snapshot" in project.failed_rules()) == (2, True)
    project.evaluator(models={"a": {"observed_model_snapshot": "m2"}})
    project.run()
    assert (project.one("SELECT score FROM labels"), "frozen_snapshot" in project.failed_rules()) == (4, False)


def test_a_rows_version_says_what_its_conditions_were(project):
    old, new = [(*row, "1") for row in graded(true_scores(20))], second_round(20)
    project.rubric()
    project.labels(old, "rubric_version")
    project.evaluator()
    project.run()
    reword(project)
    assert "names two wordings" in project.run(status=1).stderr
    reword(project, version="2")
    project.labels([(*row, "2") for row in new] + old, "rubric_version")
    project.run()
    assert kept(project) == sorted(new)
    assert len(kept(project, "truth")) == len(old) // 2


@pytest.mark.parametrize("runs_first", [True, False])
def test_a_carry_over_keeps_the_labels_and_outlives_a_change_of_policy(project, runs_first):
    rows = start(project, models=JUDGE)
    reword(project)
    if runs_first:
        project.run()
    project.cli("carry-over", "panel", *BY)
    reword(project, gates=[gate("truth")])
    project.run()
    assert project.one("SELECT count(*) FROM labels") == len(rows)
    assert "a typo" in (project.current() / "report.md").read_text()
    reword(project, "Another meaning.")
    project.run()
    assert kept(project) == []


def test_gold_and_decisions_have_conditions_too(project):
    truth = project.released()
    project.gold(truth[-2:], name="decisions.csv")
    project.evaluator(gold="gold.csv", decisions="decisions.csv")
    project.run()
    reword(project)
    project.run()
    assert project.sql("SELECT dimension FROM gold UNION SELECT dimension FROM decisions") == [("truth",)]
    assert project.one("SELECT count(*) FROM item_scores WHERE is_held_out") == 120


def test_records_stay_small(project):
    start(project, 5000)
    assert sum(path.stat().st_size for path in (project.root / "records").rglob("*.json")) < 10_000


def reworded(project, n_items=40, **fields):
    rows = start(project, n_items, **fields)
    reword(project)
    project.run()
    return rows


@pytest.mark.parametrize("detour", ["cut short", "another name"])
def test_an_export_that_comes_back_whole_still_has_its_old_rows(project, detour):
    rows, new = reworded(project), second_round(1, first=40)
    if detour == "cut short":
        project.labels(rows[:60])
    else:
        project.labels(rows + new[:1], name="other.csv")
        project.evaluator(labels="other.csv")
    project.run()
    project.labels(rows + new)
    project.evaluator()
    project.run()
    assert kept(project) == sorted(new)


def test_deleting_an_old_row_stops_nothing(project):
    rows, new = reworded(project, 400), second_round(20, first=400)
    for given in (rows + new, rows[1:] + new):
        project.labels(given)
        project.run()
    assert kept(project) == sorted(new)


def test_reading_a_file_with_other_options_does_not_make_its_rows_new(project):
    rows = reworded(project)
    project.labels([(*rows[0][:3], 3), *rows[1:]])
    project.evaluator(labels={"path": "labels.csv", "columns": {"score": "score"}})
    project.run()
    assert kept(project) == []


@pytest.mark.parametrize("change", ["a wider filter", "a corrected id"])
def test_rows_that_may_have_been_there_all_along_are_asked_about(project, change):
    rows = reworded(project, labels={"path": "labels.csv", "graders": ["a", "b", "b2"]})
    if change == "a wider filter":
        project.evaluator()
    else:
        project.labels([(item, "b2" if who == "b" else who, *rest) for item, who, *rest in rows])
    assert "ambiguous" in project.run(status=1).stderr


def test_a_blank_cell_takes_the_conditions_under_which_it_is_filled(project):
    rows = graded(true_scores(40))
    project.rubric()
    project.evaluator()
    for n_filled, edit in ((120, None), (120, reword), (240, None)):
        project.labels(rows[:n_filled] + [(*row[:3], "") for row in rows[n_filled:]])
        if edit:
            edit(project)
        project.run()
    assert kept(project) == sorted(row for row in rows[120:] if row[2] == "style")


def test_a_mistaken_assign_can_be_corrected(project):
    rows, old_key, new = start(project), project.key(), second_round(10, first=20)
    reword(project)
    project.labels(rows + new)
    for key, expected in ((project.key(), sorted(new)), (old_key, [])):
        project.cli("assign", "labels.csv", key)
        project.run()
        assert kept(project) == expected


def test_rows_belong_to_the_entry_that_first_froze_their_snapshot(project):
    project.rubric("truth")
    project.labels([("i", "a", "truth", 2, "m1")], "model")
    for entry, n_labels in (({}, 0), (JUDGE["a"], 1), (JUDGE["a"] | {"prompt_hash": "new"}, 0)):
        project.evaluator(models={"a": entry})
        project.run()
        assert project.one("SELECT n_labels FROM run") == n_labels


def test_a_version_does_not_vouch_for_a_model(project):
    project.rubric("truth")
    project.labels([("i", who, "truth", 2, "1", "2026-01-01") for who in "ab"], "rubric_version", "time")
    project.evaluator(models=JUDGE, conditions_changed_at="2026-02-01")
    project.run()
    assert project.sql("SELECT grader_id FROM labels") == [("b",)]


def test_rows_read_before_their_dimension_was_added_do_not_outlive_its_rewording(project):
    project.labels(graded(true_scores(10)))
    project.evaluator(max_invalid_share=1)
    for edit, n_labels in ((lambda: project.rubric("truth"), 0), (project.rubric, 30), (lambda: reword(project), 0)):
        edit()
        project.run()
        assert len(kept(project)) == n_labels


def test_a_new_evaluator_takes_a_files_past_with_it(project):
    old = [(*row, "2026-01-01") for row in graded(true_scores(30))]
    project.rubric()
    project.labels(old[:90], "time")
    project.evaluator()
    project.run()
    reword(project)
    project.run()
    project.labels(old, "time")
    project.evaluator("newcomer")
    project.run("newcomer")
    assert kept(project, name="newcomer") == []


def test_the_printed_carry_over_names_the_labels_own_key(project):
    rows = reworded(project)
    reword(project, "Reworded again.")
    command = next(line for line in project.run().stdout.splitlines() if "rubric-pipeline carry-over" in line)
    project.cli(*command.split()[1:])
    project.run()
    assert project.one("SELECT n_labels FROM run") == len(rows)


def test_an_edit_with_records_gone_is_refused(project):
    start(project)
    shutil.rmtree(project.root / "records")
    reword(project)
    assert "Restore records/" in project.run(status=1).stderr
