"""The top of the adjudication queue as files: queue.csv for a spreadsheet, disputes.jsonl for a program."""

import codecs
import io
import json
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rubric_pipeline.arrays import Ints, distinct_rows
from rubric_pipeline.labels.scored_rows import ITEM_REF
from rubric_pipeline.readers.cells import slug
from rubric_pipeline.report.results import arrow
from rubric_pipeline.report.words import point
from rubric_pipeline.spreadsheet import FORMULA, GUARDED, as_text
from rubric_pipeline.tables.declare import Tables, as_arrow
from rubric_pipeline.tables.scores import WORKLIST_SIZE

_CELL_LIMIT = 32_000  # Excel holds 32,767 characters in a cell, and spills the rest into rows of their own.
_TEXT = pa.large_string()


def queue_csv(tables: Tables) -> bytes:
    """One item a row, with an empty cell for each ruling. `item_ref` is what is read back."""
    queue, labels = tables["adjudication_queue"].head(WORKLIST_SIZE), tables["worklist"]
    ids, empty = arrow(queue["item_id"]).cast(_TEXT), pa.nulls(len(queue), _TEXT)
    keys = tables["dimensions"]["dimension"].tolist()
    distinct, which = _distinct(labels[["grader_id", "score", "is_counted"]])
    scores = _joined(
        _each(distinct["grader_id"], "{}: ".format),
        _each(distinct["score"], point),
        _each(distinct["is_counted"], lambda is_counted: "" if is_counted else " (not counted)"),
    )
    columns = [
        ("item_id", _cells(ids)),
        ("rank", arrow(queue["rank"])),
        ("status", _statuses(tables, queue)),
        ("why", _cells(arrow(queue["reason"]))),
        ("text", _cells(_texts(tables, ids))),
    ]
    # A column that had a dimension's name would be read back as rulings.
    columns = [(f"queue_{name}" if name in map(slug, keys) else name, cells) for name, cells in columns]
    by_dimension = labels.groupby("dimension", observed=True).indices
    ranks = labels["rank"].to_numpy()
    for key in keys:
        chosen = by_dimension.get(key, np.empty(0, np.int64))
        by_item = pa.LargeListArray.from_arrays(_bounds(ranks[chosen], queue), scores.take(which[chosen]))
        columns += [
            (f"{key} (graders)", _cells(pc.binary_join(by_item, pa.scalar(", ", _TEXT)))),
            (key, empty),
        ]
    refs = pa.array([ITEM_REF + quote(item, safe="") for item in ids.to_pylist()], _TEXT)
    columns += [("decided_by", empty), ("note", empty), ("item_ref", refs)]
    written = io.BytesIO()
    csv.write_csv(pa.table([cells for _, cells in columns], [as_text(name) for name, _ in columns]), written)
    return codecs.BOM_UTF8 + written.getvalue()


def disputes_jsonl(tables: Tables) -> bytes:
    """One item a line, with every label on it."""
    queue, labels = tables["adjudication_queue"].head(WORKLIST_SIZE), tables["worklist"]
    distinct, which = _distinct(labels[["grader_id", "dimension", "score", "is_counted", "note"]])
    texts = _texts(tables, arrow(queue["item_id"]).cast(_TEXT)).to_pandas().array
    objects, heads = _joined("{", *_members(distinct), "}"), _members(queue.assign(text=texts))
    # The file may be a hundred megabytes of a few thousand pieces, so it is put together only once.
    parts = [_joined(objects, ", "), _joined(objects, "]}\n"), _joined("{", *heads, ', "labels": [')]
    pieces = pa.concat_arrays(parts).cast(pa.large_binary()).to_numpy(zero_copy_only=False)
    bounds = _bounds(labels["rank"].to_numpy(), queue)
    which[bounds[1:] - 1] += len(objects)
    return b"".join(pieces[np.insert(which, bounds[:-1], 2 * len(objects) + np.arange(len(queue)))].tolist())


def _distinct(rows: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """The distinct rows, which are far fewer, and each row's position among them."""
    codes = (each.array.codes if each.dtype == "category" else pd.factorize(each)[0] for _, each in rows.items())
    example, which = distinct_rows((np.add(each, 1, dtype=np.int32) for each in codes), len(rows))
    return rows.take(example), which


def _statuses(tables: Tables, queue: pd.DataFrame) -> pa.Array:
    """An item's code is its row in `item_scores`, so this reads only the rows that it needs."""
    return arrow(tables["item_scores"]["status"].take(queue["item_id"].cat.codes)).cast(_TEXT)


def _texts(tables: Tables, ids: pa.Array) -> pa.Array:
    known = tables["item_texts"]
    return arrow(known["text"]).take(pc.index_in(ids, arrow(known["item_id"]).cast(_TEXT)))


def _each(column: pd.Series, write: Callable[[Any], str]) -> pa.Array:
    """A column as text, with each distinct value written once."""
    coded = as_arrow(column).dictionary_encode()
    used = coded.indices.dictionary_encode(null_encoding="encode")
    return pa.array(map(write, coded.dictionary.take(used.dictionary).to_pylist()), _TEXT).take(used.indices)


def _members(rows: pd.DataFrame) -> list[pa.Array | str]:
    """The parts of each row's JSON members. All but ASCII is escaped, so that no reader finds a line's end in one."""
    written = {name: _each(column, repr if column.dtype.kind in "if" else json.dumps) for name, column in rows.items()}
    return [part for name, values in written.items() for part in (", ", f'"{name}": ', values)][1:]


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(pa.scalar(p, _TEXT) if isinstance(p, str) else p for p in (*parts, "")))


def _bounds(ranks: Ints, queue: pd.DataFrame) -> Ints:
    """Where each item's labels begin, and where the last end. `ranks` says whose they are, and ascends."""
    return np.append(np.searchsorted(ranks, queue["rank"].to_numpy()), len(ranks))


def _cells(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_slice_codeunits(texts.cast(_TEXT), 0, _CELL_LIMIT), FORMULA, GUARDED)
