"""A long column as small numbers, which DuckDB writes several times as fast as the values that they stand for."""

import pyarrow as pa

_SAMPLED = 1000


def compacted(column: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """What to store, and the values to look it up in, if it does not stand for itself."""
    is_text = pa.types.is_large_string(column.type)
    if is_text and len(column[:_SAMPLED].unique()) < _SAMPLED / 4:
        column = column.dictionary_encode()
    if pa.types.is_dictionary(column.type):
        return column.indices, column.dictionary
    if pa.types.is_floating(column.type):
        try:
            return column.cast(pa.int8()), None
        except pa.ArrowInvalid:
            pass
    return column, None
