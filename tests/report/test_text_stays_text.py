"""Users' text is never markup, a formula or a control sequence, and ids survive a spreadsheet."""

import csv
import io
import json
import random
import shutil
import subprocess
import sys
from html import unescape

import pytest
from markdown_it import MarkdownIt
from projects import Folder

from rubric_pipeline.report.markup import code, to_markdown
from rubric_pipeline.report.terminal import printable
from rubric_pipeline.spreadsheet import as_text


def test_markup_is_shown_as_written(marked_up, markup, report_in):
    report = report_in(marked_up.current())
    for text in (markup["dimension"], markup["anchor"], markup["note"], "<u>9</u>", "=<b>bo</b>`{{7*7}}`\\x1b[31m"):
        assert report.says(text)
    assert report.says(" ".join(markup["text"].split()))
    for page in (report.html, report.markdown):
        assert not page.tags & {"script", "img", "i", "u", "em", "s"}
        assert not any("invalid" in link for link in page.links)
    assert f">{markup['dimension']}</text>" in unescape(report.read("report.html"))


def test_any_text_survives_markdown_in_a_paragraph_and_in_a_cell():
    parser, rng = MarkdownIt("commonmark").enable(["table", "strikethrough"]), random.Random(0)
    pieces = [*"\\`*_[]()<>|~#&!-+=.:1a ", "amp;", "1.", "---", "www."]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6))).strip() or "a"
        for source in (to_markdown(text), f"| {to_markdown(code(text))} |\n| --- |"):
            tokens = parser.parse(source)
            (inline,) = (token for token in tokens if token.type == "inline")
            assert tokens[0].type == ("table_open" if "\n" in source else "paragraph_open"), text
            assert {child.type for child in inline.children} <= {"text", "code_inline"}, text
            assert "".join(child.content for child in inline.children) == text


def test_the_terminal_gets_no_control_character(marked_up):
    said = marked_up.run().stdout
    assert "\\x1b[31m" in said
    assert "\x1b" not in said
    assert printable("a\r\n\x9b\u202eé") == "a\\r\\n\\x9b\\u202eé"


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\tx", "\r=1", "  =1", "\uff1d1"])
def test_a_formula_is_guarded(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "a=b", "007", "a\n=1"])
def test_other_cells_are_left_alone(cell):
    assert as_text(cell) == cell


def queue_of(project):
    written = (project.current() / "queue.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"), newline="")))


def test_the_queue_file_matches_the_tables_and_has_no_formula(marked_up, markup):
    rows, key = queue_of(marked_up), markup["dimension"]
    assert list(rows[0]) == [
        *("item_id", "rank", "status", "why", "text", f"{key} (graders)", key, "style (graders)", "style"),
        *("decided_by", "note", "item_ref"),
    ]
    expected = marked_up.sql(
        "SELECT item_id, rank::VARCHAR, status, reason FROM adjudication_queue JOIN item_scores USING (item_id) "
        "ORDER BY adjudication_queue.rank"
    )
    assert [(row["item_id"].removeprefix("'"), row["rank"], row["status"], row["why"]) for row in rows] == expected
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
    (row,) = (row for row in rows if row["item_id"] == "007")
    assert (row["text"], row[f"{key} (graders)"], row[key]) == (f"'{markup['text']}", "a: 1, b: 5", "")


def test_disputes_hold_every_label_of_each_queued_item(marked_up):
    disputes = [json.loads(line) for line in (marked_up.current() / "disputes.jsonl").read_text().splitlines()]
    found = [
        (item["rank"], item["item_id"], label["dimension"], label["grader_id"], label["score"], label["note"])
        for item in disputes
        for label in item["labels"]
    ]
    sql = "SELECT rank, item_id, dimension, grader_id, score, note FROM adjudication_queue JOIN labels USING (item_id)"
    assert sorted(found) == sorted(marked_up.sql(sql))
    assert [item["rank"] for item in disputes] == list(range(1, len(disputes) + 1))


def test_rulings_come_back_through_a_spreadsheet_that_mangles_ids(marked_up, markup, tmp_path):
    project, key = Folder(shutil.copytree(marked_up.root, tmp_path / "copy", symlinks=True)), markup["dimension"]
    rows = queue_of(project)
    with (project.root / "rulings.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"item_id": "7", key: "4" * (row["status"] == "disputed")} for row in rows)
    project.evaluator(gold="gold.csv", items="items.csv", decisions="rulings.csv")
    project.run()
    decided = project.sql("SELECT item_id, score FROM consensus WHERE basis = 'decision'")
    assert sorted(decided) == sorted((item, 4) for item in markup["ids"])
    assert len(queue_of(project)) == len(rows) - len(markup["ids"])


def test_a_long_queue_is_cut_and_the_report_says_so(project, report_on):
    project.rubric("truth")
    project.labels([(item, grader, "truth", score) for item in range(10_005) for grader, score in (("a", 1), ("b", 5))])
    report = report_on(project.root)
    assert len(report.read("queue.csv").splitlines()) - 1 == len(report.read("disputes.jsonl").splitlines()) == 10_000
    assert report.says("only the first 10,000 of the 10,005 items")


def test_the_terminal_and_the_index_load_nothing_heavy():
    script = "import sys, rubric_pipeline.report.index, rubric_pipeline.report.terminal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "pyarrow", "rubric_pipeline.tables"} & set(loaded)
