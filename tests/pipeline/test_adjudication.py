"""From the queue to a spreadsheet and back."""

import csv

from projects import cli, gate

IDS = ["007", "1.10", "=1+1", "'quoted", "a;b", "naïve"]


def disputed(project):
    project.rubric("truth", gates=[gate("truth")])
    project.labels([(item, who, "truth", score) for item in IDS for who, score in (("a", 1), ("b", 5))])
    project.evaluator()


def fill_in(queue, copy, ruling):
    """As a spreadsheet saves it in much of Europe, having made numbers of the ids that look like them."""
    with queue.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        row.update(
            item_id={"007": "7", "1.10": "1,1"}.get(row["item_id"], row["item_id"]), truth=ruling, decided_by="lead"
        )
    with copy.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_rulings_close_the_queue_and_change_no_measurement(project):
    disputed(project)
    project.run()
    measured = [project.sql(f"FROM {table}") for table in ("agreement", "calibration")]
    assert project.one("SELECT count(*) FROM item_scores WHERE status = 'disputed'") == len(IDS)

    fill_in(project.current() / "queue.csv", project.root / "rulings.csv", "4")
    project.evaluator(decisions="rulings.csv")
    project.run()
    assert project.sql("FROM adjudication_queue") == []
    assert sorted(project.sql("SELECT item_id, overall, status FROM item_scores")) == [
        (i, 4, "accepted") for i in sorted(IDS)
    ]
    assert [project.sql(f"FROM {table}") for table in ("agreement", "calibration")] == measured


def test_rulings_that_disagree_or_are_invalid_settle_nothing(project):
    disputed(project)
    rows = [("007", "truth", 4, "p"), ("007", "truth", 2, "q"), ("1.10", "truth", 9, "p"), ("a;b", "truth", 2, "p")]
    project.table("rulings.csv", rows, ("item_id", "dimension", "score", "decided_by"))
    project.evaluator(decisions="rulings.csv")
    project.run()
    assert project.sql("SELECT item_id FROM item_scores WHERE status != 'disputed'") == [("a;b",)]
    assert project.one("SELECT count(*) FROM notices WHERE kind = 'decisions'") == 2


def test_report_never_writes_over_rulings(project, tmp_path):
    disputed(project)
    command = ("report", "--rubric", project.root / "rubrics/rubric.yaml", "--labels", project.root / "labels.csv")
    cli(*command, "--outdir", tmp_path)
    cli(*command, "--outdir", tmp_path)
    fill_in(tmp_path / "queue.csv", tmp_path / "queue.csv", "4")
    filled = (tmp_path / "queue.csv").read_bytes()
    assert "holds rulings" in cli(*command, "--outdir", tmp_path, status=1).stderr
    assert (tmp_path / "queue.csv").read_bytes() == filled


def test_a_dimension_may_share_its_name_with_a_column_of_the_queue(project):
    project.rubric("rank")
    project.labels([("i", "a", "rank", 1), ("i", "b", "rank", 5)])
    project.evaluator()
    project.run()
    project.write("rulings.csv", (project.current() / "queue.csv").read_text())
    project.evaluator(decisions="rulings.csv")
    project.run()
    assert project.sql("SELECT n_disputed, n_excluded FROM run") == [(1, 0)]
