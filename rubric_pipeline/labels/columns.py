"""Rows of many files as one set of coded columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rubric_pipeline.ratings import Ints

NO_TIME = np.iinfo(np.int64).min
"""NaT, as an integer."""
BLOCK = 1 << 16
"""So many rows stay in the processor's cache."""


def narrowest(n_values: int) -> np.dtype[Any]:
    """The smallest type that holds -1 and every code."""
    return np.min_scalar_type(-n_values - 2)


def look_up(table: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """`table[codes]`, a block at a time: NumPy first widens narrow codes, which for a whole column costs the most."""
    found = np.empty(len(codes), table.dtype)
    for first in range(0, len(codes), BLOCK):
        table.take(codes[first : first + BLOCK], out=found[first : first + BLOCK], mode="wrap")
    return found


@dataclass(frozen=True)
class Coded:
    """A column as positions in its distinct values, and -1 where it is empty. Work is done once for each value."""

    codes: Ints
    values: pa.Array

    @classmethod
    def of(cls, tables: Sequence[pa.Table], name: str, kind: pa.DataType | None = None) -> Self:
        """The column `name` of all the tables, end to end."""
        kind = kind or pa.string()
        chunks = [chunk for table in tables if name in table.column_names for chunk in table[name].chunks]
        if not chunks:
            return cls(np.full(sum(map(len, tables)), -1, np.int8), pa.array([], kind))
        distinct = pa.chunked_array([chunk.dictionary.cast(kind) for chunk in chunks], kind).combine_chunks()
        encoded = distinct.dictionary_encode()
        recode = encoded.indices.fill_null(-1).to_numpy().astype(narrowest(len(encoded.dictionary)))
        codes, row, first = np.full(sum(map(len, tables)), -1, recode.dtype), 0, 0
        for table in tables:
            if name not in table.column_names:
                row += len(table)
                continue
            for chunk in table[name].chunks:
                own = np.append(recode[first : first + len(chunk.dictionary)], recode.dtype.type(-1))
                indices = chunk.indices.fill_null(-1) if chunk.null_count else chunk.indices
                own.take(indices.to_numpy(), out=codes[row : row + len(chunk)], mode="wrap")
                row, first = row + len(chunk), first + len(chunk.dictionary)
        return cls(codes, encoded.dictionary)

    @cached_property
    def listed(self) -> list[Any]:
        return self.values.to_pylist()

    def spread(self, per_value: Any, empty: Any, rows: Any = slice(None)) -> NDArray[Any]:
        """For each of `rows`, the entry of `per_value` for its value."""
        per_value = np.asarray(per_value)
        return look_up(np.append(per_value, np.array(empty, per_value.dtype)), self.codes[rows])

    def map(self, function: Callable[[Any], Any], empty: Any, dtype: Any) -> NDArray[Any]:
        return self.spread(np.array([function(value) for value in self.listed], dtype), empty)

    def with_values(self, values: pa.Array) -> "Coded":
        """Each value replaced by the one in its place in `values`, which may repeat or be null."""
        encoded = values.dictionary_encode()
        return Coded(
            self.spread(encoded.indices.fill_null(-1).to_numpy().astype(self.codes.dtype), -1), encoded.dictionary
        )

    def used(self, rows: Any = slice(None)) -> pa.Array:
        """The values that `rows` have."""
        return self.values.filter(self._is_used(self.codes[rows]))

    def numbers_in(self, ids: pa.Array) -> Ints:
        """For each row, its value's position in `ids`, or -1."""
        return self.spread(pc.index_in(self.values, ids).fill_null(-1).to_numpy().astype(narrowest(len(ids))), -1)

    def categorical(self, rows: Any) -> pd.Categorical:
        """The column at `rows`, with no category that they do not use."""
        codes = self.codes[rows]
        is_used = self._is_used(codes)
        renumber = np.append(np.cumsum(is_used) - 1, -1).astype(codes.dtype)
        return pd.Categorical.from_codes(
            look_up(renumber, codes), index_of(self.values.filter(is_used)), validate=False
        )

    def _is_used(self, codes: Ints) -> NDArray[np.bool_]:
        is_used = np.zeros(len(self.values) + 1, bool)
        if len(self.values):
            is_used[codes] = True
        return is_used[:-1]


def index_of(texts: pa.Array) -> pd.Index:
    return pd.Index(pd.array(texts, dtype="str"))


def times_of(tables: Sequence[pa.Table], name: str) -> Ints:
    """Microseconds since 1970, or NO_TIME. Without any time it takes no memory."""
    if not any(name in table.column_names for table in tables):
        return np.broadcast_to(np.int64(NO_TIME), sum(map(len, tables)))
    times = Coded.of(tables, name, pa.timestamp("us"))
    return times.spread(times.values.cast(pa.int64()).to_numpy(), NO_TIME)


def microseconds(moment: Any) -> int:
    return int(np.datetime64(moment, "us").astype(np.int64))
