"""Lists of names for each of many rows, built once for each distinct list."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from rubric_pipeline.arrays import Flags, distinct_rows


def name_lists(names: Sequence[str], marked: Flags) -> pa.DictionaryArray:
    """For each column of `marked`, the names of the rows that it marks."""
    example, codes = distinct_rows(marked, marked.shape[1])
    distinct = marked[:, example].T
    offsets = np.append(0, np.cumsum(distinct.sum(axis=1))).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, pa.array(names, pa.string()).take(np.nonzero(distinct)[1]))
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), lists, safe=False)
