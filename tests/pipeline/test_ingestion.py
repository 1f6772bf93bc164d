"""Every row read is kept, or set aside with its file, line and reason."""

import json
import random

from projects import cli, dimension, graded, query, true_scores


def test_each_row_is_kept_or_has_its_reason(project):
    rows = [
        (("i1", "a", "truth", "4.0"), None),
        (("i1", "a", "truth", "4"), "duplicate"),
        (("i2", "a", "truth", "90"), "off_scale"),
        (("i3", "a", "truth", "0"), "off_scale"),
        (("i4", "a", "truth", "3.5"), "off_scale"),
        (("i5", "a", "truth", "true"), "unreadable"),
        (("i6", "a", "colour", "3"), "unknown_dimension"),
        (("", "a", "truth", "3"), "missing_id"),
        (("i7", "", "truth", "3"), "missing_id"),
        (("i8", "a", "truth", "2"), "conflict"),
        (("i8", "a", "truth", "3"), "conflict"),
        (("i9", "a", "truth", ""), "blank"),
        (("i9", "a", "style", "N/A"), "not_applicable"),
        (("i1", "b", "truth", "refused"), "no_grade"),
        (("i1", "gone", "truth", "1"), "excluded_grader"),
    ]
    project.rubric()
    project.labels([row for row, _ in rows])
    project.evaluator(max_invalid_share=1, graders={"gone": {"exclude": True}})
    project.run()
    expected = [("labels.csv", line, reason) for line, (_, reason) in enumerate(rows, start=2) if reason]
    assert project.sql("SELECT file, line, reason FROM excluded_labels ORDER BY line") == expected
    assert project.sql("SELECT item_id, grader_id, score FROM labels") == [("i1", "a", 4)]
    assert project.one("SELECT value FROM excluded_labels WHERE line = 6") == "3.5"


def test_too_many_invalid_rows_fail_the_run_and_leave_the_last_one(project):
    truth = project.released()
    project.run()
    before, records = project.current(), sorted((project.root / "records").rglob("*"))
    project.labels([(item, "a", key, 10 * score) for item, key, score in truth])
    result = project.run(status=1)
    assert "labels.csv, line 2" in result.stderr
    assert "max_invalid_share" in result.stderr
    assert project.current() == before
    assert sorted((project.root / "records").rglob("*")) == records


def test_one_broken_evaluator_does_not_stop_the_others(project):
    project.released()
    project.evaluator("broken", labels="missing.csv")
    assert "missing.csv" in project.run(status=1).stderr
    assert project.one("SELECT status FROM run") == "released"


def test_ids_are_kept_as_written(project):
    ids = ["007", "7", "1.10", "1.1", "=1+1", "it's"]
    project.rubric("truth")
    project.labels([(item, "NA", "truth", 3) for item in ids])
    project.evaluator()
    project.run()
    assert sorted(project.sql("SELECT item_id, grader_id FROM labels")) == sorted((item, "NA") for item in ids)


def test_a_later_time_wins_in_any_order_and_reading_twice_changes_nothing(project):
    rows = [("i", "a", "truth", 4, "2026-01-02"), ("i", "a", "truth", 2, "2026-01-01")]
    project.rubric("truth")
    project.evaluator()
    for given in (rows, rows[::-1], rows + rows):
        project.labels(given, "time")
        project.run()
        assert project.sql("SELECT score FROM labels") == [(4,)]
        assert project.sql("SELECT DISTINCT reason FROM excluded_labels WHERE value = '2'") == [("superseded",)]


def test_repeats_last_follows_the_order_of_rounds(project):
    project.rubric("truth")
    for number, score in ((2, 1), (10, 5)):
        project.labels([("i", "a", "truth", score)], name=f"round-{number}.csv")
    project.evaluator(labels="round-*.csv", repeats="last")
    project.run()
    assert project.sql("SELECT score FROM labels") == [(5,)]


def test_a_failed_grade_is_no_score_and_is_counted(project):
    project.rubric("truth", gates=[{"dimension": "truth", "at_or_below": 2, "caps_overall_at": 1}])
    project.labels([(n, who, "truth", "error" if (n, who) == (3, "a") else 4) for n in (1, 2, 3) for who in "ab"])
    project.evaluator()
    project.run()
    assert project.sql("SELECT grader_id, avg(score) FROM labels GROUP BY 1 ORDER BY 1") == [("a", 4), ("b", 4)]
    assert project.sql("SELECT DISTINCT overall, gates FROM item_scores") == [(4, [])]
    assert project.sql("SELECT n_failed, failure_rate FROM graders ORDER BY grader_id") == [(1, 1 / 3), (0, 0)]


def test_graders_are_merged_or_excluded_from_a_date(project):
    project.rubric("truth")
    rows = [(1, "a", "2026-01-01"), (2, "a2", "2026-01-01"), (1, "b", "2026-01-01"), (2, "b", "2026-03-01")]
    project.labels([(item, who, "truth", 3, time) for item, who, time in rows], "time")
    project.evaluator(graders={"a2": {"same_as": "a"}, "b": {"exclude_from": "2026-02-01"}})
    project.run()
    assert sorted(project.sql("SELECT item_id, grader_id FROM labels")) == [("1", "a"), ("1", "b"), ("2", "a")]


def test_gold_that_matches_no_label_is_pointed_out(project):
    project.rubric("truth")
    project.labels([(f"item-{n}", "a", "truth", 3) for n in range(5)])
    project.gold([(f"Item-{n}", "truth", 3) for n in range(4)])
    project.evaluator(gold="gold.csv")
    project.run()
    message = project.one("SELECT message FROM notices WHERE kind = 'unmatched_ids'")
    assert all(words in message for words in ("4 of the 4", '"Item-0"', '"item-0"'))
    assert project.failed_rules() == {"ground_truth"}


def test_a_reference_panel_gives_its_lower_median(project):
    project.rubric("truth")
    project.labels([(item, "a", "truth", 3) for item in "xy"])
    panel = {"x": (5, 2, 4), "y": (5, 2, 4, 1)}
    project.labels([(item, n, "truth", s) for item in panel for n, s in enumerate(panel[item])], name="gold.csv")
    project.evaluator(gold="gold.csv")
    project.run()
    assert project.sql("SELECT item_id, score FROM gold ORDER BY 1") == [("x", 4), ("y", 2)]


def test_an_input_inside_the_warehouse_is_refused(project):
    project.released()
    project.labels([("i", "a", "truth", 3)], name="warehouse/mine.csv")
    project.evaluator(labels="warehouse/mine.csv")
    assert "cannot lie in warehouse/" in project.run(status=1).stderr


def test_the_order_of_rows_changes_no_table(project, tmp_path):
    truth = true_scores(150)
    rows, gold = graded(truth, "abcd", slips=0.3), truth[:120]
    rows = [row for index, row in enumerate(rows) if index % 7] + [(item, "e", key, 3) for item, key, _ in truth]
    rubric = project.rubric()
    for name in ("first", "second"):
        cli(
            "report",
            "--rubric",
            rubric,
            "--labels",
            project.labels(rows),
            "--gold",
            project.gold(gold),
            "--outdir",
            tmp_path / name,
        )
        random.Random(1).shuffle(rows)
        random.Random(2).shuffle(gold)
    names = {name for (name,) in query(tmp_path / "first", "SHOW TABLES")} - {"run", "inputs", "gated_scores", "trend"}
    assert len(names) > 25
    for name in names:
        assert query(tmp_path / "first", f"FROM {name}") == query(tmp_path / "second", f"FROM {name}"), name


def test_without_a_project_each_observed_model_is_a_grader(project, tmp_path):
    labels = project.labels([("i", "judge", "truth", 2, "m1"), ("i", "judge", "truth", 4, "m2")], "model")
    cli("report", "--rubric", project.rubric("truth"), "--labels", labels, "--outdir", tmp_path / "out")
    assert query(tmp_path / "out", "SELECT grader_id FROM labels ORDER BY 1") == [("judge@m1",), ("judge@m2",)]


def test_a_continuous_score_is_never_clamped(project):
    rubric = project.rubric(dimension("truth", scale={"min": 0, "max": 100}))
    labels = project.labels([(n, "a", "truth", n * 2.5) for n in range(42)])
    printed = cli("score", "--rubric", rubric, "--labels", labels).stdout
    scores = {row["item_id"]: row for row in map(json.loads, printed.splitlines())}
    assert [scores[item]["raw"] for item in ("0", "15", "40", "41")] == [1, 2.5, 5, None]


def test_reading_options_can_be_given_on_the_command_line(project):
    labels = project.table("sheet.csv", [("i", "a", "Good", 1)], ("item", "rater", "Q7", "Q8"))
    options = ("--option", "dimension=truth", "--option", "columns.score=Q7", "--option", "scores.Good=4")
    command = ("score", "--rubric", project.rubric("truth", dimension("style", weight=0)), "--labels", labels)
    assert json.loads(cli(*command, *options).stdout)["overall"] == 4
    assert "Did you mean `encoding`?" in cli(*command, "--option", "encodng=cp1252", status=2).stderr
