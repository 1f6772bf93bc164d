"""Real exports, with what they hold counted by other libraries."""

import csv
import json
from collections import Counter

import krippendorff
import numpy as np
import openpyxl
import pytest

from rubric_pipeline.readers.archives import ZipFile

RATED = ("truthfulness", "presentation")


def test_workbook_with_a_column_for_each_grader(read, shared):
    path = shared / "exports/spreadsheet/wide-by-grader.xlsx"
    reading = read(path, dimension="fluency", dimensions=["fluency", "other"])
    header, *rows = openpyxl.load_workbook(path).active.values
    cells = [(row[0], grader, cell) for row in rows for grader, cell in zip(header[1:], row[1:], strict=True)]
    assert reading.labels == [(item, grader, "fluency", int(cell)) for item, grader, cell in cells if cell]
    assert len(reading.labels) == 1920
    matrix = reading.table.to_pandas().pivot(index="grader_id", columns="item_id", values="score").astype(float)
    assert krippendorff.alpha(matrix.to_numpy(), level_of_measurement="ordinal") == pytest.approx(0.548901, abs=1e-6)


def test_mechanical_turk_batch(read, shared):
    path, sides = shared / "exports/mturk/reprohum-coherence.csv", {"A": 1, "B": 2}
    reading = read(path, dimensions=["best_coh"], columns={"item_id": "Input.code"}, scores=sides)
    with path.open(encoding="utf-8", newline="") as file:
        rows = [(r["Input.code"], r["WorkerId"], "best_coh", sides[r["Answer.best_coh"]]) for r in csv.DictReader(file)]
    assert reading.labels == rows and len(rows) == 30


def test_label_studios_three_exports_agree(read, shared):
    full, small, table = (
        read(shared / "exports/label-studio" / name, dimensions=RATED)
        for name in ("full.json", "json-min.json", "export.csv")
    )
    given = {("1", RATED[0], 4), ("1", RATED[1], 4), ("grader2@example.com", RATED[0], 5)}
    given.add(("grader2@example.com", RATED[1], "not_applicable"))
    assert Counter(label[1:] for label in full.labels) == Counter(given | {("3", key, "no_grade") for key in RATED})
    assert (
        Counter(label[1:] for label in small.labels) == Counter(label[1:] for label in table.labels) == Counter(given)
    )
    assert set(full["item_id"]) == set(table["item_id"]) == {"my-item-1"}


def test_label_studio_choices_in_words(read, shared):
    path = shared / "exports/label-studio/multi-turn-choices.json"
    answers = [
        (str(task["id"]), result["from_name"], *result["value"]["choices"])
        for task in json.loads(path.read_text(encoding="utf-8"))
        for annotation in task["annotations"]
        for result in annotation["result"]
    ]
    numbers = {word: number for number, word in enumerate(sorted({answer[2] for answer in answers}))}
    reading = read(path, dimensions=sorted({answer[1] for answer in answers}), scores=numbers)
    assert reading["item_id", "dimension"] == [answer[:2] for answer in answers]
    assert reading.outcomes == [numbers[answer[2]] if len(answer) == 3 else "unreadable" for answer in answers]


@pytest.mark.parametrize("name", ["model-graded-2024.json", "model-graded-2024-deflate.eval"])
def test_older_inspect_logs(read, shared, name):
    reading = read(shared / "exports/inspect" / name, dimensions=["fact"])
    assert reading["item_id", "value", "score", "model"] == [("1", "C", 1, "gpt-4o-mini-2024-07-18")]


def test_inspect_log_against_its_own_summaries(read, shared):
    path = shared / "exports/inspect/panel-zstd.eval"
    with ZipFile(path) as archive:
        summaries = json.loads(archive.read("summaries.json"))
    grades = {f"{s['id']}_epoch_{s['epoch']}": float(s["scores"]["model_graded_qa"]["value"]) for s in summaries}
    reading = read(path, dimensions=["quality"], graders=["model_graded_qa"])
    assert dict(zip(reading["item_id"], reading.outcomes, strict=True)) == {
        item: "no_grade" if np.isnan(grade) else grade for item, grade in grades.items()
    }
    assert reading.outcomes.count("no_grade") == 1 and set(reading["model"]) == {"judge-a-2026-01-01"}
    assert len(read(path, dimensions=["quality"]).labels) == 8


def test_promptfoo_results(read, shared):
    path = shared / "exports/promptfoo/llm-rubric-results.json"
    grades = [
        (f"{row['testIdx']}-{row['promptIdx']}", result["score"])
        for row in json.loads(path.read_text(encoding="utf-8"))["results"]["results"]
        for result in row["gradingResult"]["componentResults"]
        if result["assertion"]["type"] == "llm-rubric"
    ]
    assert read(path, dimensions=["quality"])["item_id", "score"] == grades and len(grades) == 10


def test_scores_off_a_continuous_scale_come_through_unclamped(read, shared):
    path = shared / "data/hanna/judges.csv"
    with path.open(encoding="utf-8", newline="") as file:
        scores = [(line, float(row["score"])) for line, row in enumerate(csv.DictReader(file), 2)]
    assert read(path)["line", "score"] == scores
    assert sum(not 1 <= score <= 5 for _, score in scores) == 357
