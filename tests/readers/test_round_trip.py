"""Random labels, saved in every layout and format with a random mix of people's habits, read back the same."""

import csv
import gzip
import io
import json
import random
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rubric_pipeline.readers import text

DIMENSIONS = ("instruction_following", "tone", "précision")
ITEMS = ["007", "7", "1.10", "1.1", "NA", "=1+1", "Item-1", "item-1", "a,b;c", 'say "hi"', "项目", "two\nlines", "x y"]
GRADERS = ["001", "NA", "Zoë", "Сони", "w 17"]
SYNONYMS = {
    "item_id": ["item_id", "item", "id", "sample_id"],
    "grader_id": ["grader_id", "annotator", "rater", "worker_id"],
    "dimension": ["dimension", "criterion"],
    "score": ["score", "rating", "grade"],
    "time": ["time", "timestamp"],
}
TIME_FORMATS = ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M"]
LAYOUTS = ["long", "wide by dimension", "wide by grader", "one for each grader"]
FORMATS = ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"]


def restyled(rng, name):
    words = name.replace("_", " ")
    return rng.choice([name, name.upper(), words.title(), words.title().replace(" ", ""), f" {words} "])


def spelt(rng, score, has_decimal_commas):
    if score is None:
        return None
    if score == "not_applicable":
        return rng.choice(["N/A", "n/a", "Not applicable"])
    if score == "no_grade":
        return rng.choice(["refused", "ERROR", "skipped"])
    if score != int(score):
        return str(score).replace(".", ",") if has_decimal_commas else rng.choice([score, str(score)])
    return rng.choice([score, float(score), str(score), f" {score} ", f"{score} - Good", f"{score} (très bien)"])


def tables_of(layout, labels, times):
    """Lists of rows by the name of their sheet or file, with each cell under its field, dimension or grader."""
    tables = {}
    for (item, grader, dimension), score in labels.items():
        row = {"item_id": item, "grader_id": grader, "dimension": dimension, "time": times[item]}
        spread = {"wide by dimension": "dimension", "wide by grader": "grader_id"}.get(layout)
        column = ("spread", row.pop(spread)) if spread else "score"
        name = row.pop("grader_id") if layout == "one for each grader" else "labels"
        tables.setdefault(name, {}).setdefault(tuple(row.values()), row)[column] = score
    return {name: list(rows.values()) for name, rows in tables.items()}


def cells_of(rng, layout, rows, time_format, has_decimal_commas):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    rng.shuffle(columns)

    def header(column):
        if column in SYNONYMS:
            return restyled(rng, rng.choice(SYNONYMS[column]))
        return column[1] if layout == "wide by grader" else restyled(rng, column[1])

    def cell(column, value):
        if column in ("item_id", "grader_id"):
            return value
        if column == "time":
            return value.strftime(time_format)
        return restyled(rng, value) if column == "dimension" else spelt(rng, value, has_decimal_commas)

    body = [[*(cell(column, row.get(column)) for column in columns), 'a long, "quoted"\nanswer'] for row in rows]
    return [*map(header, columns), "response"], body


def as_a_sheet(rng, header, body):
    """With a title, empty rows and an empty column, or not. Also the position of each row of `body`."""
    rows, places = [*rng.choice([[], [["Round 3"], []], [["Exported", "today"], ["Grader", "several"]]]), header], []
    for row in body:
        rows += [rng.choice([[], [None] * len(header)])] * (rng.random() < 0.1)
        places.append(len(rows))
        rows.append(row)
    margin = [None] * rng.randrange(2)
    return [margin + row if row else row for row in rows], places


def save(rng, path, kind, delimiter, header, body):
    """Returns the line of each row."""
    if kind == "parquet":
        columns = [[None if cell is None else str(cell) for cell in column] for column in zip(*body, strict=True)]
        pq.write_table(pa.table(columns, names=header), path, row_group_size=rng.choice([5, 1000]))
        return list(range(1, len(body) + 1))
    if kind in ("csv", "tsv"):
        rows, places = as_a_sheet(rng, header, body)
        quoting, chunks = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), []
        for row in rows:
            csv.writer(out := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator="\n").writerow(row)
            chunks.append(out.getvalue())
    else:
        indent = rng.choice([None, 2]) if kind == "json" else None
        records = [
            {k: v for k, v in zip(header, row, strict=True) if v is not None or rng.random() < 0.5} for row in body
        ]
        texts = [json.dumps(record, indent=indent, ensure_ascii=rng.random() < 0.5) for record in records]
        if kind == "json":
            opening, closing = rng.choice([("[\n", "]"), ('{"version": 2,\n "labels": [', "]}")])
            chunks, places = (
                [opening, *(one + ",\n" for one in texts[:-1]), texts[-1], closing],
                range(1, len(body) + 1),
            )
        else:
            chunks, places = [one + rng.choice(["\n"] * 9 + ["\n\n"]) for one in texts], range(len(body))
    content = rng.choice(["", "\ufeff"]) + "".join(chunks).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())
    return [1 + "".join(chunks[:place]).count("\n") for place in places]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(8))
def test_labels_come_back_the_same_on_their_own_lines(seed, layout, kind, read, workbook, tmp_path, monkeypatch):
    rng = random.Random(f"{seed} {layout} {kind}")
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", rng.choice([600, 1 << 22]))
    scores = [1, 2, 3, 4, 5, 0, -1, 3.5, "not_applicable", "no_grade"]
    # A spreadsheet would take =1+1 for a formula.
    items = [item for item in ITEMS if kind != "xlsx" or item[0] != "="]
    keys = [(item, grader, dimension) for item in items for grader in GRADERS for dimension in DIMENSIONS]
    labels = {key: rng.choice(scores) for key in rng.sample(keys, 90)}
    times = {item: datetime(2026, 1, 13) + timedelta(minutes=rng.randrange(20_000)) for item in items}
    delimiter, time_format = "\t" if kind == "tsv" else rng.choice(",;"), rng.choice(TIME_FORMATS)
    has_decimal_commas = kind == "csv" and delimiter == ";"

    readings, sheets, lines = [], {}, set()
    for name, rows in tables_of(layout, labels, times).items():
        header, body = cells_of(rng, layout, rows, time_format, has_decimal_commas)
        if kind == "xlsx":
            sheets[name], places = as_a_sheet(rng, header, body)
            own_lines = [place + 1 for place in places]
        else:
            path = tmp_path / f"{name}.{kind}{rng.choice(['', '.gz']) if kind != 'parquet' else ''}"
            own_lines = save(rng, path, kind, delimiter, header, body)
            readings.append(read(path, dimensions=DIMENSIONS))
        lines |= {(row["item_id"], line) for row, line in zip(rows, own_lines, strict=True)}
    if sheets:
        readings.append(read(workbook(sheets), dimensions=DIMENSIONS))

    found = [label for reading in readings for label in reading.labels]
    assert sorted(found, key=lambda label: label[:3]) == [(*key, labels[key]) for key in sorted(labels)]
    assert {pair for reading in readings for pair in reading["item_id", "line"]} == lines
    assert all(time == times[item] for reading in readings for item, time in reading["item_id", "time"])
    assert {reading.format for reading in readings} == {kind}


@pytest.mark.parametrize("seed", range(40))
def test_rows_begin_where_the_standard_librarys_parser_says(seed, read, monkeypatch):
    """Blocks are cut by a count of quotes that is separate from the parsing of cells. The two must agree."""
    rng = random.Random(seed)
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", rng.randrange(40, 200))
    notes = [
        "",
        "plain",
        '5" tall',
        'a""b',
        '""',
        '"a,b"',
        '"a\n\nb"',
        '"say ""hi"""',
        '""""',
        '"a,"',
        '",\n"',
        '"""\n"',
    ]
    content = "item_id,slice,text\n" + "".join(f"i{n},{rng.choice(notes)},{rng.choice(notes)}\n" for n in range(60))
    reader, expected, line = csv.reader(io.StringIO(content)), [], 1
    for row in reader:
        expected.append((*(cell or None for cell in row), line))
        line = reader.line_num + 1
    assert read(content, role="items")["item_id", "slice", "text", "line"] == expected[1:]
