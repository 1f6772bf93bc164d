"""Shorthand for declaring a table as a pandera schema, and for making a frame that meets one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pyarrow as pa

Tables = dict[str, pd.DataFrame]
"""Frames by table name: what each step of a run returns."""

TEXTS = pd.ArrowDtype(pa.list_(pa.string()))
CODED_TEXTS = pd.ArrowDtype(pa.dictionary(pa.int32(), pa.list_(pa.string())))


def table(name: str, row: str, /, **columns: pandera.Column) -> pandera.DataFrameSchema:
    """A table, where `row` completes the sentence "One row for each ..."."""
    schema = pandera.DataFrameSchema(name=name, description=f"One row for each {row}.", strict=True)
    # The constructor would make a deep copy of every column.
    schema.columns = {key: column.set_name(key) for key, column in columns.items()}
    return schema


def _column(dtype: Any, sql: str, about: str, null: bool, check: pandera.Check | None = None) -> pandera.Column:
    # Pandera's own test of a categorical's type hashes every category in Python, so its Check stands in for that.
    declared = None if dtype == "category" else dtype
    return pandera.Column(declared, check, nullable=null, description=about, metadata={"sql": sql, "dtype": dtype})


def text(about: str, *, null: bool = False) -> pandera.Column:
    return _column(pd.StringDtype("pyarrow"), "VARCHAR", about, null)


def coded(about: str, *, null: bool = False) -> pandera.Column:
    """Text that repeats, in a table that grows with the labels. It is held as a categorical."""
    check = pandera.Check(lambda column: isinstance(column.dtype, pd.CategoricalDtype), ignore_na=False, error="coded")
    return _column("category", "VARCHAR", about, null, check)


def word(about: str, words: Sequence[str], *, null: bool = False) -> pandera.Column:
    """One of a closed vocabulary."""
    listed = ", ".join(f"`{each}`" for each in words)
    check = pandera.Check(lambda column: set(column.cat.categories) <= set(words), ignore_na=False, error=listed)
    return _column("category", "VARCHAR", f"{about} One of {listed}.", null, check)


def texts(about: str) -> pandera.Column:
    return _column(TEXTS, "VARCHAR[]", about, False)


def coded_texts(about: str) -> pandera.Column:
    """Lists that repeat, in a table that grows with the labels."""
    return _column(CODED_TEXTS, "VARCHAR[]", about, False)


def count(about: str, *, null: bool = False) -> pandera.Column:
    check = pandera.Check(lambda column: not (column.array < 0).any(), ignore_na=False, error="not negative")
    return _column("Int64" if null else "int64", "BIGINT", about, null, check)


def figure(about: str, *, null: bool = True) -> pandera.Column:
    """A finite number. NaN in a frame is published as null."""
    check = pandera.Check(lambda column: not np.isinf(column.to_numpy()).any(), ignore_na=False, error="finite")
    return _column("float64", "DOUBLE", about, null, check)


def flag(about: str, *, null: bool = False) -> pandera.Column:
    return _column("boolean" if null else "bool", "BOOLEAN", about, null)


def moment(about: str, *, null: bool = True) -> pandera.Column:
    """A time in UTC."""
    return _column("datetime64[us]", "TIMESTAMP", about, null)


def frame(schema: pandera.DataFrameSchema, data: Mapping[str, Any] | Iterable[Mapping[str, Any]] = ()) -> pd.DataFrame:
    """The table of `data`, given as columns or as rows, checked against its contract.

    A column that may be null may be left out. Nothing is rounded or parsed on the way.
    """
    if not isinstance(data, Mapping):
        rows = list(data)
        names = {name for row in rows for name in row} if rows else schema.columns
        data = {name: [row.get(name) for row in rows] for name in names}
    if unknown := set(data) - set(schema.columns):
        raise KeyError(f"{schema.name} has no column {sorted(unknown)}")
    length = len(next(iter(data.values())))
    dtypes = {name: (column.metadata or {})["dtype"] for name, column in schema.columns.items()}
    columns = {name: _array(data.get(name) if length else None, length, dtype) for name, dtype in dtypes.items()}
    built = pd.DataFrame(columns, copy=False)
    return schema.validate(built, inplace=True) if length else built


def _array(values: Any, length: int, dtype: Any) -> Any:
    if values is None:
        return _no_rows(dtype).take(np.full(length, -1), allow_fill=True) if length else _no_rows(dtype)
    if isinstance(values, pd.Series | pd.Index):
        values = values.array
    elif isinstance(values, pa.Array | pa.ChunkedArray):
        values = pd.arrays.ArrowExtensionArray(values) if isinstance(dtype, pd.ArrowDtype) else values.to_pandas().array
    if dtype == "category":
        return values if isinstance(values, pd.Categorical) else pd.Categorical(values)
    if dtype == "float64" and isinstance(values, list):
        values = np.array(values, float)
    if getattr(values, "dtype", None) is not None and values.dtype == dtype:
        return values
    return pd.Series(values, dtype=dtype, copy=False).array


@cache
def _no_rows(dtype: Any) -> Any:
    is_arrow = isinstance(dtype, pd.ArrowDtype)
    return pd.arrays.ArrowExtensionArray(pa.nulls(0, dtype.pyarrow_dtype)) if is_arrow else pd.array([], dtype)


def as_arrow(column: pd.Series | pd.Index) -> pa.Array:
    """A column's values, with null for NaN. A coded column stays coded."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        indices = pa.array(codes, mask=codes < 0 if codes.min(initial=0) < 0 else None)
        return pa.DictionaryArray.from_arrays(indices, as_arrow(column.dtype.categories), safe=False)
    values = pa.array(column.array, from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    return values


def merged(steps: Iterable[Tables]) -> Tables:
    """The tables of several steps. Frames of one name are joined end to end."""
    parts: dict[str, list[pd.DataFrame]] = {}
    for tables in steps:
        for name, part in tables.items():
            parts.setdefault(name, []).append(part)
    return {name: _joined([each for each in frames if len(each)] or frames[:1]) for name, frames in parts.items()}


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    columns = {}
    for name, dtype in frames[0].dtypes.items():
        pieces = [each[name] for each in frames]
        if isinstance(dtype, pd.CategoricalDtype):
            as_text = [piece.cat.rename_categories(piece.cat.categories.astype("str")) for piece in pieces]
            columns[name] = pd.api.types.union_categoricals(as_text)
        else:
            columns[name] = pd.concat(pieces, ignore_index=True)
    return pd.DataFrame(columns, copy=False)
