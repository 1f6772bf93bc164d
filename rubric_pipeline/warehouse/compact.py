"""A long column as small numbers, which DuckDB writes several times as fast as the values that they stand for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SEPARATOR = "\0"


def compacted(column: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, pa.Array | None]:
    """What to store, and the values to look it up in, if it does not stand for itself."""
    if pa.types.is_dictionary(column.type):
        return column.indices, column.dictionary
    if pa.types.is_list(column.type):
        coded = pa.chunked_array(pc.binary_join(column, _SEPARATOR)).dictionary_encode().combine_chunks()
        example = np.zeros(len(coded.dictionary), np.int64)
        example[coded.indices.to_numpy()] = np.arange(len(coded))
        return coded.indices, pa.chunked_array(column).take(example).combine_chunks()
    if pa.types.is_floating(column.type):
        try:
            return column.cast(pa.int8()), None
        except pa.ArrowInvalid:
            pass
    return column, None
