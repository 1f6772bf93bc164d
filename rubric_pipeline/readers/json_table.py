"""JSON objects as a table: a column for each key, with nested keys joined by dots."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.coded import recoded, without_blanks
from rubric_pipeline.readers.grid import BATCH_ROWS, WHOLE, Batch, Grid
from rubric_pipeline.readers.json_text import Record, as_text, first_object, line_records
from rubric_pipeline.readers.names import Names

_NESTED_KEYS = 3
_AN_OBJECT = "{...}"


def text_column(values: list[Any]) -> pa.DictionaryArray:
    for kind in (pa.string(), pa.int64()):
        with suppress(pa.ArrowException, UnicodeError, OverflowError):
            column = pa.array(values, kind).dictionary_encode()
            return without_blanks(recoded(column, column.dictionary.cast(pa.string())))
    return text_column(list(map(as_text, values)))


class _Table:
    """Gathers batches. Any line may bring a key that no earlier line had."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.positions: dict[str, int] = {}
        self.headers: dict[int, str] = {}
        self.batches: list[Batch] = []

    def add_records(self, records: list[Record]) -> list[str]:
        """Returns the records' keys."""
        columns = self._by_key([record or {} for _, record in records])
        reach = np.array([0 if record is None else WHOLE for _, record in records], np.int32)
        self.add(columns, np.array([line for line, _ in records], np.int32), None if reach.all() else reach)
        return list(columns)

    def add(self, columns: dict[str, list[Any]], lines: Any, reach: Any = None) -> None:
        flat = dict(self._flattened(columns, "", _NESTED_KEYS))
        needed = [position for position in self.names.needed(self.headers) if position in flat]
        self.batches.append(Batch({position: text_column(flat[position]) for position in needed}, lines, reach))

    def _by_key(self, rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
        keys = dict.fromkeys(chain.from_iterable(rows))
        limits.check_columns(self.names.request, len(self.positions.keys() | keys))
        return {key: [row.get(key) for row in rows] for key in keys}

    def _flattened(self, columns: dict[str, list[Any]], prefix: str, depth: int) -> Iterator[tuple[int, list[Any]]]:
        for key, values in columns.items():
            name = prefix + (as_text(key) or "")
            position = self.positions.setdefault(name, len(self.positions))
            if depth and isinstance(next((value for value in values if value is not None), None), dict):
                inner = self._by_key([value if isinstance(value, dict) else {} for value in values])
                yield from self._flattened(inner, name + ".", depth - 1)
                values = [_AN_OBJECT if isinstance(value, dict) else value for value in values]
                if all(value in (None, _AN_OBJECT) for value in values) and position not in self.headers:
                    continue
            self.headers[position] = name
            yield position, values


def table_of_records(names: Names, records: Iterator[Record], name: str | None = None) -> Grid:
    table = _Table(names)
    while some := list(islice(records, BATCH_ROWS)):
        table.add_records(some)
    return Grid(table.headers, table.batches, name=name)


def table_of_lines(names: Names, blocks: Iterable[tuple[bytes, range]]) -> Grid:
    """A block is decoded in one call. One with a new key, or a blank or broken line, is gone through line by line."""
    table, request = _Table(names), names.request
    keys: list[str] = []
    for block, lines in blocks:
        keys = keys or list(first_object(line_records(request, block[: block.find(b"\n")], lines))[0] or ())
        columns = _decoded(block, keys, len(lines))
        if columns is None:
            keys = list(dict.fromkeys(keys + table.add_records(list(line_records(request, block, lines)))))
        else:
            table.add(columns, np.arange(lines.start, lines.stop, dtype=np.int32))
    return Grid(table.headers, table.batches)


def _decoded(block: bytes, keys: list[str], n_lines: int) -> dict[str, list[Any]] | None:
    slots = {f"slot{number}": key for number, key in enumerate(keys)}
    try:
        fields = [(slot, Any, None) for slot in slots]
        row = msgspec.defstruct("Row", fields, rename=slots, forbid_unknown_fields=True, gc=False)
        rows = msgspec.json.Decoder(row, float_hook=str).decode_lines(block)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    return {key: list(map(attrgetter(slot), rows)) for slot, key in slots.items()} if len(rows) == n_lines else None
