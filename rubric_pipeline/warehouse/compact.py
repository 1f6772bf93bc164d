"""A long column as small numbers, which DuckDB writes several times as fast as the values that they stand for."""

import pyarrow as pa


def compacted(column: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """What to store, and the values to look it up in, if it does not stand for itself."""
    if pa.types.is_dictionary(column.type):
        return column.indices, column.dictionary
    if pa.types.is_floating(column.type):
        try:
            return column.cast(pa.int8()), None
        except pa.ArrowInvalid:
            pass
    return column, None
