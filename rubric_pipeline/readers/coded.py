"""Columns as codes into their distinct values, so that each distinct cell is looked at once.

A dictionary holds no null and no value twice. Columns made from one another share their codes wherever they can.
"""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TEXT = pa.dictionary(pa.int32(), pa.string())
_NOTHING = pa.scalar("")


def _join(codes: pa.Array, values: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(codes, values, safe=False)


@cache
def _filler(bits: int, is_null: bool) -> pa.Array:
    return pa.nulls(1 << bits, pa.int32()) if is_null else pa.array(np.zeros(1 << bits, np.int32))


def constant(value: str | None, length: int, kind: pa.DataType = TEXT.value_type) -> pa.DictionaryArray:
    """One value, or none, in every row. All such columns lie in the same memory."""
    codes = _filler(length.bit_length(), value is None).slice(0, length)
    return _join(codes, pa.array([] if value is None else [value], kind))


def recoded(column: pa.DictionaryArray, values: pa.Array) -> pa.DictionaryArray:
    """The column with each distinct value replaced by the one at its place in `values`, which may repeat or be null."""
    if values.null_count == len(values):
        return constant(None, len(column), values.type)
    distinct = values.dictionary_encode()
    is_one_to_one = len(distinct.dictionary) == len(values)
    return _join(column.indices if is_one_to_one else distinct.indices.take(column.indices), distinct.dictionary)


def without_blanks(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """Null in place of text that is empty or all spaces."""
    return without(column, pc.or_(pc.utf8_is_space(column.dictionary), pc.equal(column.dictionary, _NOTHING)))


def without(column: pa.DictionaryArray, is_dropped: pa.BooleanArray) -> pa.DictionaryArray:
    """Null in place of the distinct values that are marked."""
    return recoded(column, pc.if_else(is_dropped, None, column.dictionary)) if is_dropped.true_count else column


def compacted(column: pa.DictionaryArray) -> pa.DictionaryArray:
    """The column without the values that no row has."""
    used = column.indices.dictionary_encode()
    return _join(used.indices, column.dictionary.take(used.dictionary))


def codes_of(column: pa.DictionaryArray) -> NDArray[np.int32]:
    """-1 where the cell is empty."""
    return (column.indices.fill_null(-1) if column.null_count else column.indices).to_numpy()


def from_codes(codes: NDArray[Any], values: pa.Array) -> pa.DictionaryArray:
    """A column from positions in `values`, which may repeat, be null or go unused. -1 is an empty cell."""
    column = compacted(_join(pa.array(codes, pa.int32(), mask=codes < 0), values))
    return recoded(column, column.dictionary)


def is_empty(column: pa.Array) -> NDArray[np.bool_]:
    return column.is_null().to_numpy(zero_copy_only=False)


def overwritten(column: pa.DictionaryArray, rows: NDArray[np.bool_], value: Any) -> pa.DictionaryArray:
    """The column with `value` in `rows`."""
    if not rows.any():
        return column
    values = pa.concat_arrays([column.dictionary, pa.array([value], column.dictionary.type)])
    return from_codes(np.where(rows, len(values) - 1, codes_of(column)), values)
