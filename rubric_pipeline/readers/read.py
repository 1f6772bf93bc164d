"""The one way in: a file and its options, to rows."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from rubric_pipeline.config.source import Source
from rubric_pipeline.errors import refusal
from rubric_pipeline.readers.cells import scores, slug
from rubric_pipeline.readers.rows import FIELDS, FileRows, Role


def _text_table(path: Path, source: Source) -> tuple[str, pa.Table, int]:
    if path.suffix == ".parquet":
        table = pyarrow.parquet.read_table(path)
        return "parquet", pa.table({name: table[name].cast(pa.string()) for name in table.column_names}), 1
    with path.open(encoding=source.encoding, newline="") as lines:
        if path.suffix == ".jsonl":
            rows = [json.loads(line, parse_int=str, parse_float=str, parse_constant=str) for line in lines]
            rows = [{k: json.dumps(v) if isinstance(v, bool) else v for k, v in row.items()} for row in rows]
            names = dict.fromkeys(name for row in rows for name in row)
            return "jsonl", pa.table({n: pa.array([row.get(n) for row in rows], pa.string()) for n in names}), 1
        types = dict.fromkeys(next(csv.reader(lines)), pa.string())
    return "csv", pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types)), 2


def read_file(
    path: Path, shown: str, source: Source, role: Role, dimensions: Sequence[str], known_graders: Sequence[str] = ()
) -> FileRows:
    """Read one file. `shown` is its path in messages; `dimensions` are the rubric's keys."""
    format_name, table, first_line = _text_table(path, source)
    found = {f: source.columns.get(f, f) for f in FIELDS[role] if source.columns.get(f, f) in table.column_names}
    cells = {field: table[name].combine_chunks().fill_null("") for field, name in found.items()}
    for field, constant in (("grader_id", source.grader_id), ("dimension", source.dimension)):
        if constant and field in FIELDS[role] and field not in cells:
            cells[field], found[field] = pa.repeat(constant, len(table)), "the source's option"
    needed = ["item_id", *(["dimension", "score"] if "score" in FIELDS[role] else [])]
    for field in needed + (["grader_id"] if role == "labels" else []):
        if field not in cells:
            raise refusal(shown, f"no column holds `{field}`.", "Name it under `columns`.")
    out = {"reason": pa.nulls(len(table), pa.string()).dictionary_encode()}
    keys = {slug(key): key for key in dimensions}
    for field, column in cells.items():
        coded = pc.if_else(pc.equal(column, ""), None, column).dictionary_encode()
        if field == "score":
            out["value"] = coded
            coded = column.dictionary_encode()
            numbers, reasons = scores(coded.dictionary)
            out["reason"] = reasons.dictionary_encode().take(coded.indices)
            coded = numbers.dictionary_encode().take(coded.indices)
        elif field == "confidence":
            coded = scores(column)[0].dictionary_encode()
        elif field == "dimension":
            names = pa.array([keys.get(slug(name), name) for name in coded.dictionary.to_pylist()], pa.string())
            coded = names.dictionary_encode().take(coded.indices)
        elif field in ("time", "answered_at", "revealed_at"):
            times = pd.to_datetime(coded.dictionary.to_pylist(), format="ISO8601", utc=True).tz_localize(None)
            coded = pa.array(times).cast(pa.timestamp("us")).dictionary_encode().take(coded.indices)
        out[field] = coded
    out["line"] = pa.array(np.arange(len(table), dtype=np.int32) + first_line)
    result = pa.table(out)
    if source.graders is not None and "grader_id" in cells:
        result = result.filter(pc.is_in(cells["grader_id"], pa.array(source.graders, pa.string())))
    return FileRows(shown, format_name, "long", found, result)
