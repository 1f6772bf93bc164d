"""Text, workbooks and Parquet, whole and damaged."""

import gzip
import json
import random
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import ValidationError

from rubric_pipeline.config.source import Source
from rubric_pipeline.errors import InputError
from rubric_pipeline.readers import json_text

HEADER = "item_id,grader_id,dimension,score,note\n"


def line(item, score=4, **more):
    return json.dumps({"item_id": item, "grader_id": "g", "dimension": "tone", "score": score, **more})


def test_ragged_rows_are_unreadable_on_their_own_lines(read):
    rows = ['a,g,tone,4,"two\nlines"', "", "b,g,tone", "c,g,tone,3,5,x", "   ", "d,g,tone,2", "e,g,tone,1,,,", "end"]
    reading = read("Round 3\n\n" + HEADER + "\n".join(rows))
    assert reading["item_id", "line"] == [("a", 4), ("b", 7), ("c", 8), ("d", 10), ("e", 11), ("end", 12)]
    assert reading.outcomes == [4, "unreadable", "unreadable", 2, 1, "unreadable"]


def test_a_ragged_row_of_a_wide_table_is_never_dropped(read):
    reading = read("item,grader,tone,accuracy\na,g\nb,g,3,5,4\nc,g,,\n")
    assert reading["item_id", "reason"] == [("a", "unreadable"), ("b", "unreadable"), ("b", "unreadable")]


@pytest.mark.parametrize("later", ["b,g,tone,4,", 'b,g,tone,4,"fine"'])
def test_a_stray_quote_never_swallows_rows(refusal, later):
    assert "line 3: a quote opens" in refusal(f'{HEADER}z,g,tone,4,\na,g,tone,4,"oops\n{later}\nc,g,tone,4,\n')


def test_a_space_after_each_delimiter_is_part_of_it(read):
    assert read('item, grader, tone, note\na, g, 4, "x, y"\n')["grader_id", "note"] == [("g", "x, y")]
    assert read("item,grader,tone\na, g,4\n")["grader_id"] == [" g"]


def test_a_table_may_have_no_rows(read):
    assert read(HEADER.strip()).labels == read("item,grader,tone\n\n").labels == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_needs_the_option(read, refusal, encoding):
    content = (HEADER + "a,Zoë,tone,4,\n").encode(encoding)
    assert "`encoding`" in refusal(content)
    assert read(content, encoding=encoding)["grader_id"] == ["Zoë"]


def test_json_ids_are_kept_as_written(read):
    ids = ['"007"', "7", "1.10", "1.1", "1e2", "123456789012345678901234567890"]
    text = "".join(f'{{"item_id": {one}, "grader_id": "NA", "tone": 4, "rubric_version": 1.10}}\n' for one in ids)
    for content in (text, text + "broken\n", "[" + text.strip().replace("\n", ",") + "]"):
        found = read(content, "labels.json")["item_id", "grader_id", "rubric_version"]
        assert found[: len(ids)] == [(one.strip('"'), "NA", "1.10") for one in ids]


def test_broken_json_lines_are_unreadable(read):
    lines = [line("a")[:20], line("b"), "", "[1]", "null", line("c") + line("d"), line("\ud800"), line("e")[:-1]]
    reading = read("\n".join(lines), "labels.jsonl")
    assert reading["line"] == [1, 2, 4, 5, 6, 7, 8]
    assert reading.outcomes == ["unreadable", 4, "unreadable", "unreadable", "unreadable", 4, "unreadable"]


def test_a_blank_line_does_not_make_up_for_two_objects_on_another(read):
    reading = read("\n".join([line("a"), "", line("b") + line("c"), line("d"), ""]), "labels.jsonl")
    assert reading["item_id", "line"] == [("a", 1), (None, 3), ("d", 4)]


def test_a_key_that_first_appears_late_is_read(read, monkeypatch):
    monkeypatch.setattr(json_text, "_PIECE_BYTES", 100)
    reading = read("\n".join([*(line(n) for n in range(200)), line("z", note="late")]), "labels.jsonl")
    assert reading["note"] == [None] * 200 + ["late"]


def test_nested_keys(read):
    rows = [{"meta": {"key": "a", "rater": "g"}, "scores": {"tone": 4}, "accuracy": {"score": 2, "why": "secret"}}]
    reading = read(rows, columns={"item_id": "meta.key"})
    assert reading.labels == [("a", "g", "tone", 4), ("a", "g", "accuracy", 2)]


def test_an_object_with_endless_keys_is_passed_over(read):
    rows = [{"item": n, "grader": "g", "tokens": {f"t{n}": 1}, "scores": {"tone": 4}} for n in range(3000)]
    assert read(rows).outcomes == [4] * 3000


def test_a_broken_document_is_refused_at_its_line(refusal):
    assert "line 3: this is not valid JSON" in refusal(f"[\n{line('a')},\n{line('b')[:-1]}]", "labels.json")


def test_typed_parquet(read, tmp_path):
    moment = pa.array([datetime(2026, 1, 2, 3, tzinfo=UTC)] * 3, pa.timestamp("ns", "Asia/Tokyo"))
    columns = {"item": [7, 8, 9], "rater": pa.array(["g"] * 3).dictionary_encode(), "time": moment, "extra": [[1]] * 3}
    scores = [{"tone": 4.0, "accuracy": True}, {"tone": float("nan")}, {"tone": None}]
    pq.write_table(pa.table({**columns, "scores": scores, "note": [None] * 3}), tmp_path / "l.parquet")
    reading = read(tmp_path / "l.parquet")
    assert reading.labels == [
        ("7", "g", "tone", 4),
        ("7", "g", "accuracy", "unreadable"),
        ("8", "g", "tone", "no_grade"),
    ]
    assert set(reading["time"]) == {datetime(2026, 1, 2, 3)}
    assert read(gzip.compress((tmp_path / "l.parquet").read_bytes()), "l.parquet.gz").labels == reading.labels


def test_a_workbooks_own_kinds_of_cell(read, workbook):
    rows = [[], [None, "item", "grader", "tone", "date"], [None, 7, "a", 3.0000000000000004, datetime(2026, 1, 2)]]
    rows += [[None, None, "b", "#DIV/0!"], [None, 1.5, "a", datetime(2026, 3, 4)], [None, 8, "a", True]]
    reading = read(workbook({"Sheet1": rows}, lambda book: book.active.merge_cells("B3:B4")))
    assert reading["item_id", "line"] == [("7", 3), ("7", 4), ("1.5", 5), ("8", 6)]
    assert reading.outcomes == [3, "unreadable", "unreadable", "unreadable"]
    assert reading["time"][0] == datetime(2026, 1, 2)


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", b"\xd0\xcf\x11\xe0rest", b"PK\x03\x04rest", b"PAR1rest", b"{}", b"[]"]
)
def test_what_is_no_table_is_refused(refusal, content):
    assert refusal(content, "labels.json").startswith("labels.json")


@pytest.mark.parametrize("name", ["l.csv", "l.csv.gz", "l.jsonl", "l.json", "l.parquet", "l.xlsx"])
def test_random_damage_gives_rows_or_a_message(read, workbook, tmp_path, name):
    rows = [["item", "grader", "tone", "time"], *([f"i{n}", 'g "1"', n % 5, "2026-01-02"] for n in range(9))]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "whole.parquet")
    table = "\n".join(",".join(json.dumps(cell).replace('\\"', '""') for cell in row) for row in rows).encode()
    whole = {
        "l.csv": table,
        "l.csv.gz": gzip.compress(table),
        "l.jsonl": "\n".join(map(json.dumps, records)).encode(),
        "l.json": json.dumps(records).encode(),
        "l.parquet": (tmp_path / "whole.parquet").read_bytes(),
        "l.xlsx": workbook({"Sheet1": rows}).read_bytes(),
    }[name]
    rng, refused = random.Random(name), 0
    for _ in range(80):
        at = rng.randrange(len(whole))
        rest = rng.choice([whole[at + 1 :], whole[at + 1 :], whole[at:], b""])
        try:
            assert len(read(whole[:at] + bytes([rng.choice(b'",\n{[\0\xff9 ')]) + rest, name).labels) <= 11
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    "option", [{"encoding": "utf-9"}, {"encoding": "zip"}, {"format": "xml"}, {"pattern": "("}, {"pattern": r"\d"}]
)
def test_bad_options_are_refused_with_the_evaluator_file(option):
    with pytest.raises(ValidationError):
        Source(path="labels.csv", **option)
