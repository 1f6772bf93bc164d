import random
import shutil
from datetime import datetime

from projects import dimension

HELD = {"newest_labels"}


def test_a_long_good_history_cannot_hide_a_bad_week(nights, project):
    nights.bad_week()
    assert project.failed_rules() == HELD
    assert project.sql("SELECT n_earlier, n_newest FROM changes WHERE kind = 'newest_labels'") == [(600, 40)]
    assert "max_false_acceptance" in project.one("SELECT hold_reasons[1] FROM run")
    assert project.sql("SELECT DISTINCT dimension FROM changes WHERE kind = 'grader'") == [(None,)]

    nights.run(1)
    assert project.failed_rules() == HELD
    nights.run(400)
    assert project.failed_rules() == set()


def test_neither_a_new_weight_nor_pruning_hides_it(nights, project):
    nights.bad_week()
    project.cli("prune", "--keep", 1)
    project.rubric(dimension("truth", weight=2), "style")
    project.run()
    assert project.failed_rules() == HELD
    assert project.sql("SELECT count(DISTINCT run_id), count(DISTINCT run_key) FROM trend") == [(3, 2)]


def test_a_typo_that_is_carried_over_after_a_run_does_not_hide_it(nights, project):
    nights.bad_week()
    project.rubric(dimension("truth", question="How true is it?"), dimension("style", question="How is the style?"))
    project.run()
    assert project.one("SELECT count(DISTINCT run_id) FROM trend") == 1
    project.cli("carry-over", "panel", "--by", "lead", "--reason", "typos")
    project.run()
    assert project.failed_rules() == HELD


def test_a_drift_that_trickles_in_is_caught_from_times_alone_in_any_order(nights, project):
    nights.is_dated = True
    nights.add(600)
    for _ in range(30):
        nights.add(2, change=lambda grader, score: score + 2)
    project.run()
    assert project.failed_rules() == HELD
    assert project.one("SELECT since FROM changes WHERE kind = 'newest_labels'") == datetime(2026, 3, 2)

    found = project.sql("FROM changes")
    random.Random(0).shuffle(nights.rows)
    nights.save()
    shutil.rmtree(project.root / "warehouse")
    project.run()
    assert project.sql("FROM changes") == found


def test_a_drifting_grader_who_is_outvoted_is_named_and_holds_nothing(nights, project):
    nights.run(300, "abcde")
    nights.run(30, "abcde", lambda grader, score: score + (grader == "d"))
    assert [row for row in nights.changes() if row[0] == "grader"] == [("grader", "d")]
    assert project.one("SELECT status FROM run") == "released"


def test_excluding_the_grader_of_the_bad_labels_lifts_the_hold(nights, project):
    nights.run(600)
    nights.run(30, "z", lambda grader, score: score + 2)
    assert project.failed_rules() == HELD
    project.evaluator(gold="gold.csv", graders={"z": {"exclude": True}})
    project.run()
    assert project.failed_rules() == set()
    assert nights.changes() == [("panel", "z")]


def test_a_bad_round_on_old_items_is_held_until_it_is_redone(nights, project):
    project.evaluator(gold="gold.csv", repeats="last")
    again = nights.add(600)[:80]
    project.run()
    nights.run(40, truth=again, change=lambda grader, score: score + 3)
    assert project.failed_rules() == HELD
    assert project.one("SELECT n_newest FROM changes WHERE kind = 'newest_labels'") == 40
    nights.run(40, truth=again)
    assert project.failed_rules() == set()


def test_a_clone_keeps_the_hold_until_later_labels_pass_by_themselves(nights, project):
    nights.bad_week()
    shutil.rmtree(project.root / "warehouse")
    project.run()
    assert project.failed_rules() == HELD
    nights.run(1)
    assert project.failed_rules() == HELD
    nights.run(200)
    assert project.failed_rules() == set()


def test_a_sign_off_covers_the_hold_with_more_labels_and_in_a_clone(nights, project):
    nights.bad_week()
    project.cli("sign-off", "panel", "--by", "lead", "--reason", "those items are not trained on")
    nights.run(3)
    assert project.sql("SELECT status, is_signed_off FROM run") == [("released", True)]
    shutil.rmtree(project.root / "warehouse")
    project.run()
    assert project.sql("SELECT status, is_signed_off FROM run") == [("released", True)]


def test_a_damaged_earlier_run_stops_nothing_and_its_hold_stands(nights, project):
    nights.bad_week()
    database = project.current() / "results.duckdb"
    database.unlink()
    database.write_bytes(b"not a database")
    nights.run(1)
    assert project.failed_rules() == HELD


def test_labels_of_one_day_keep_the_order_that_they_arrived_in(nights, project):
    nights.is_dated = True
    nights.run(600)
    nights.n_batches = 0
    nights.add(40, change=lambda grader, score: score + 3)
    nights.run(1)
    assert project.failed_rules() == HELD
    shutil.rmtree(project.root / "warehouse")
    project.run()
    assert project.failed_rules() == HELD
