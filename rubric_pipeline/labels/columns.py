"""Rows of many files as one set of coded columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rubric_pipeline.arrays import Flags, Ints, flags_at, look_up, narrowest
from rubric_pipeline.readers.coded import codes_of
from rubric_pipeline.readers.rows import VALUE_TYPES

NO_TIME = np.iinfo(np.int64).min
"""NaT, as an integer."""

Chunks = list[tuple[int, pa.DictionaryArray]]
"""The parts of a column that have any value, each with the number of its first row."""


@dataclass(frozen=True)
class Coded:
    """A column as positions in its distinct values, and -1 where it is empty. Work is done once for each value."""

    codes: Ints
    values: pa.Array

    @classmethod
    def of(cls, tables: Sequence[pa.Table], name: str) -> Self:
        """The column `name` of all the tables, end to end."""
        kind, chunks = VALUE_TYPES.get(name, pa.string()), _chunks(tables, name)
        encoded = pa.chunked_array([chunk.dictionary.cast(kind) for _, chunk in chunks], kind).dictionary_encode()
        values = encoded.chunks[-1].dictionary if chunks else pa.array([], kind)
        numbers, empty = (chunk.indices for chunk in encoded.chunks), narrowest(len(values)).type(-1)
        return cls(_end_to_end(chunks, numbers, sum(map(len, tables)), empty), values)

    @classmethod
    def among(cls, codes: Ints, values: pa.Array) -> "Coded":
        """A column from positions in `values`, which may repeat or be null."""
        return cls(codes, values).with_values(values)

    @cached_property
    def listed(self) -> list[Any]:
        return self.values.to_pylist()

    def spread(self, per_value: Any, empty: Any, rows: Any = slice(None)) -> NDArray[Any]:
        """For each of `rows`, the entry of `per_value` for its value."""
        per_value = np.asarray(per_value)
        return look_up(np.append(per_value, np.array(empty, per_value.dtype)), self.codes[rows])

    def map(self, function: Callable[[Any], Any], empty: Any, dtype: Any) -> NDArray[Any]:
        return self.spread(np.array([function(value) for value in self.listed], dtype), empty)

    def having(self, value: Any) -> Flags:
        """The rows that have this value."""
        return self.codes == (self.listed.index(value) if value in self.listed else -2)

    def with_values(self, values: pa.Array) -> "Coded":
        """Each value replaced by the one in its place in `values`, which may repeat or be null."""
        encoded = values.dictionary_encode()
        if len(encoded.dictionary) == len(values):
            return Coded(self.codes, values)
        return Coded(
            self.spread(encoded.indices.fill_null(-1).to_numpy().astype(self.codes.dtype), -1), encoded.dictionary
        )

    def in_order(self, rows: Any = slice(None)) -> "Coded":
        """With only the values that `rows` have, sorted, so that codes do not depend on the order of rows."""
        order = pc.sort_indices(self.values).to_numpy()
        order = order[flags_at(self.codes[rows], len(order))[order]]
        number = np.full(len(self.values), -1, narrowest(len(order)))
        number[order] = np.arange(len(order))
        return Coded(self.spread(number, -1), self.values.take(order))

    def texts(self) -> pa.Array:
        """Each row's value as text, or null."""
        return self.values.take(pa.array(self.codes, mask=self.codes < 0)).cast(pa.string())

    def numbers_in(self, ids: pa.Array) -> Ints:
        """For each row, its value's position in `ids`, or -1."""
        return self.spread(pc.index_in(self.values, ids).fill_null(-1).to_numpy().astype(narrowest(len(ids))), -1)

    def categorical(self, rows: Any) -> pd.Categorical:
        """The column at `rows`, with no category that they do not use."""
        codes = self.codes[rows]
        is_used = flags_at(codes, len(self.values))
        numbers = np.append(np.cumsum(is_used) - 1, -1).astype(codes.dtype)
        return pd.Categorical.from_codes(look_up(numbers, codes), index_of(self.values.filter(is_used)), validate=False)


def combinations(columns: Sequence[Coded]) -> tuple[Ints, list[tuple[str | None, ...]]]:
    """The distinct combinations of the columns' values, and each row's position among them."""
    codes = np.zeros(len(columns[0].codes), np.int8)
    found: list[tuple[str | None, ...]] = [()]
    for column in columns:
        values = [None, *column.listed]
        if len(values) == 1:
            found = [(*before, None) for before in found]
            continue
        joined = pa.array(codes.astype(narrowest(len(found) * len(values))) * len(values) + column.codes + 1)
        encoded = joined.dictionary_encode()
        seen = encoded.dictionary.to_numpy()
        codes = encoded.indices.to_numpy().astype(narrowest(len(seen)))
        found = [(*found[code // len(values)], values[code % len(values)]) for code in seen.tolist()]
    return codes, found


def index_of(texts: pa.Array) -> pd.Index:
    return pd.Index(pd.array(texts, dtype="str"))


def not_among(ids: pa.Array, others: pa.Array) -> pa.Array:
    """The `ids` that `others` lacks. Only the fewer are hashed, and the many are looked up."""
    if not len(ids) or not len(others):
        return ids
    matched = others.filter(pc.is_in(others, ids)) if len(others) > len(ids) else others
    return ids.filter(pc.invert(pc.is_in(ids, matched)))


def times_of(tables: Sequence[pa.Table], name: str) -> Ints:
    """Microseconds since 1970, or NO_TIME. Without any time it takes no memory."""
    chunks, n_rows, empty = _chunks(tables, name), sum(map(len, tables)), np.int64(NO_TIME)
    return _end_to_end(chunks, (chunk.dictionary.cast(pa.int64()) for _, chunk in chunks), n_rows, empty)


def _chunks(tables: Sequence[pa.Table], name: str) -> Chunks:
    found: Chunks = []
    for first, table in zip(accumulate(map(len, tables), initial=0), tables, strict=False):
        chunks = table[name].chunks if table.schema.get_field_index(name) >= 0 else []
        found += zip(accumulate(map(len, chunks), initial=first), chunks, strict=False)
    return [(first, chunk) for first, chunk in found if len(chunk.dictionary)]


def _end_to_end(chunks: Chunks, numbers: Iterable[pa.Array], n_rows: int, empty: np.integer) -> Ints:
    """For each row, its value's entry in its chunk's `numbers`."""
    if not chunks:
        return np.broadcast_to(empty, n_rows)
    column = np.full(n_rows, empty)
    for (first, chunk), own in zip(chunks, numbers, strict=True):
        table = np.append(own.to_numpy().astype(column.dtype), empty)
        table.take(codes_of(chunk), out=column[first : first + len(chunk)], mode="wrap")
    return column


def microseconds(moment: Any) -> int:
    return int(np.datetime64(moment, "us").astype(np.int64))
