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

from rubric_pipeline.arrays import Flags, Ints, flags_at, look_up, narrowest
from rubric_pipeline.readers.rows import VALUE_TYPES

NO_TIME = np.iinfo(np.int64).min
"""NaT, as an integer."""


@dataclass(frozen=True)
class Coded:
    """A column as positions in its distinct values, and -1 where it is empty. Work is done once for each value."""

    codes: Ints
    values: pa.Array

    @classmethod
    def of(cls, tables: Sequence[pa.Table], name: str) -> Self:
        """The column `name` of all the tables, end to end."""
        kind = VALUE_TYPES.get(name, pa.string())
        chunks = [chunk for table in tables if name in table.column_names for chunk in table[name].chunks]
        if not chunks:
            return cls(np.broadcast_to(np.int8(-1), sum(map(len, tables))), pa.array([], kind))
        distinct = pa.chunked_array([chunk.dictionary.cast(kind) for chunk in chunks], kind).combine_chunks()
        encoded = distinct.dictionary_encode()
        recode = encoded.indices.fill_null(-1).to_numpy().astype(narrowest(len(encoded.dictionary)))
        codes, row, first = np.empty(sum(map(len, tables)), recode.dtype), 0, 0
        for table in tables:
            if name not in table.column_names:
                codes[row : row + len(table)] = -1
                row += len(table)
                continue
            for chunk in table[name].chunks:
                own = np.append(recode[first : first + len(chunk.dictionary)], recode.dtype.type(-1))
                indices = chunk.indices.fill_null(-1) if chunk.null_count else chunk.indices
                own.take(indices.to_numpy(), out=codes[row : row + len(chunk)], mode="wrap")
                row, first = row + len(chunk), first + len(chunk.dictionary)
        return cls(codes, encoded.dictionary)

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


def index_of(texts: pa.Array) -> pd.Index:
    return pd.Index(pd.array(texts, dtype="str"))


def times_of(tables: Sequence[pa.Table], name: str) -> Ints:
    """Microseconds since 1970, or NO_TIME. Without any time it takes no memory."""
    if not any(name in table.column_names for table in tables):
        return np.broadcast_to(np.int64(NO_TIME), sum(map(len, tables)))
    times = Coded.of(tables, name)
    return times.spread(times.values.cast(pa.int64()).to_numpy(), NO_TIME)


def microseconds(moment: Any) -> int:
    return int(np.datetime64(moment, "us").astype(np.int64))
