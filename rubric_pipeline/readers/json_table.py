"""JSON objects as a table: a column for each key, with nested keys joined by dots."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.coded import without_blanks
from rubric_pipeline.readers.grid import WHOLE, Batch, Grid
from rubric_pipeline.readers.json_text import Record, as_text, first_object, line_records
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.text import NEWLINE
from rubric_pipeline.threads import in_threads

_NESTED_KEYS = 3
_PIECE_ROWS = 1000
_PIECES_IN_BATCH = 32
_AN_OBJECT = "{...}"


def _uniform(values: list[Any]) -> pa.Array | None:
    """The values as text, if they are all strings or all integers."""
    for kind in (pa.string(), pa.int64()):
        with suppress(pa.ArrowException, UnicodeError, OverflowError):
            return pa.array(values, kind).cast(pa.string())
    return None


def _texts(values: list[Any]) -> pa.Array:
    return _uniform(values) or pa.array(list(map(as_text, values)), pa.string())


def text_column(values: list[Any]) -> pa.DictionaryArray:
    return without_blanks(_texts(values).dictionary_encode())


class _Piece(NamedTuple):
    """A few rows, not yet coded."""

    texts: dict[int, pa.Array]
    lines: NDArray[np.int32]
    is_broken: NDArray[np.bool_]


class _Table:
    """Keeps track of the columns: any line may bring a key that no earlier line had."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.keys: dict[str, None] = {}
        self._positions: dict[str, int] = {}
        self._headers: dict[int, str] = {}
        self._needed: list[int] = []

    def of_records(self, records: list[Record]) -> _Piece:
        rows = [record or {} for _, record in records]
        keys = dict.fromkeys(chain.from_iterable(rows))
        self.keys |= keys
        limits.check_columns(self.names.request, len(self.keys), limits.JSON_KEYS)
        columns = {key: [row.get(key) for row in rows] for key in keys}
        piece = self.of_columns(columns, np.array([line for line, _ in records], np.int32))
        return piece._replace(is_broken=np.array([record is None for _, record in records], bool))

    def of_columns(self, columns: dict[str, list[Any]], lines: NDArray[np.int32]) -> _Piece:
        n_headers = len(self._headers)
        flat = dict(self._flattened(columns, "", _NESTED_KEYS))
        if len(self._headers) > n_headers:
            self._needed = self.names.needed(self._headers)
        texts = {position: flat[position] for position in self._needed if position in flat}
        return _Piece(texts, lines, np.zeros(len(lines), bool))

    def grid(self, pieces: Iterator[_Piece], name: str | None = None) -> Grid:
        batches = list(in_threads(_coded, iter(lambda: list(islice(pieces, _PIECES_IN_BATCH)), [])))
        return Grid(self._headers, batches, name=name)

    def _inner(self, values: list[Any], prefix: str) -> dict[str, list[Any]]:
        rows = [value if isinstance(value, dict) else {} for value in values]
        keys = list(dict.fromkeys(chain.from_iterable(rows)))
        # An object that is keyed by data, such as tokens, has endless keys. Past the limit, only known ones count.
        if len(self._positions) + len(keys) > limits.JSON_KEYS:
            keys = [key for key in keys if prefix + key in self._positions or self.names.meanings(prefix + key)]
            self.names.request.note(
                f"Of over {limits.JSON_KEYS:,} nested keys, those with unknown names were not read."
            )
        return {key: [row.get(key) for row in rows] for key in keys}

    def _flattened(self, columns: dict[str, list[Any]], prefix: str, depth: int) -> Iterator[tuple[int, pa.Array]]:
        for key, values in columns.items():
            name = prefix + (as_text(key) or "")
            position = self._positions.setdefault(name, len(self._positions))
            texts = _uniform(values)
            if texts is None and dict in set(map(type, values)):
                if depth:
                    yield from self._flattened(self._inner(values, name + "."), name + ".", depth - 1)
                values = [_AN_OBJECT if isinstance(value, dict) else value for value in values]
                if all(value in (None, _AN_OBJECT) for value in values) and position not in self._headers:
                    continue
            self._headers[position] = name
            yield position, texts or _texts(values)


def _coded(pieces: list[_Piece]) -> Batch:
    cells = {}
    for position in {position for piece in pieces for position in piece.texts}:
        parts = [piece.texts.get(position) or pa.nulls(len(piece.lines), pa.string()) for piece in pieces]
        cells[position] = without_blanks(pa.concat_arrays(parts).dictionary_encode())
    lines = np.concatenate([piece.lines for piece in pieces])
    is_broken = np.concatenate([piece.is_broken for piece in pieces])
    return Batch(cells, lines, np.where(is_broken, 0, WHOLE).astype(np.int32) if is_broken.any() else None)


def table_of_records(names: Names, records: Iterator[Record], name: str | None = None) -> Grid:
    table = _Table(names)
    return table.grid(map(table.of_records, iter(lambda: list(islice(records, _PIECE_ROWS)), [])), name)


def table_of_lines(names: Names, blocks: Iterable[tuple[bytes, range]]) -> Grid:
    """A block is decoded in one call. One with a new key, or a blank or broken line, is gone through line by line."""
    table = _Table(names)

    def piece(block: bytes, lines: range) -> _Piece:
        keys = table.keys or first_object(line_records(names.request, block[: block.find(b"\n")], lines))[0] or ()
        limits.check_columns(names.request, len(keys), limits.JSON_KEYS)
        columns = _decoded(block, tuple(keys), len(lines))
        if columns is None:
            return table.of_records(list(line_records(names.request, block, lines)))
        table.keys = dict.fromkeys(keys)
        return table.of_columns(columns, np.arange(lines.start, lines.stop, dtype=np.int32))

    return table.grid(starmap(piece, blocks))


@lru_cache(maxsize=16)
def _decoder(keys: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    slots = {f"slot{number}": key for number, key in enumerate(keys)}
    fields = [(slot, Any, None) for slot in slots]
    row = msgspec.defstruct("Row", fields, rename=slots, forbid_unknown_fields=True, gc=False)
    return msgspec.json.Decoder(row, float_hook=str)


def _decoded(block: bytes, keys: tuple[str, ...], n_lines: int) -> dict[str, list[Any]] | None:
    try:
        rows = _decoder(keys).decode_lines(block)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    text = np.frombuffer(block, np.uint8)
    if len(rows) != n_lines or (text[np.flatnonzero(text == NEWLINE) - 1] != ord("}")).any():
        return None
    return {key: list(map(attrgetter(f"slot{number}"), rows)) for number, key in enumerate(keys)}
