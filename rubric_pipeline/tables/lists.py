"""Lists of names for each of many rows, built once for each distinct list."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints, renumber

_MOST_CODES = 2**40


def patterns(marked: Flags) -> tuple[Ints, Flags]:
    """Each column's position among the distinct columns of `marked`, and those, as rows."""
    codes: Ints = np.zeros(marked.shape[1], np.int64)
    n_codes = 1
    for row in marked[marked.any(axis=1)]:
        codes <<= 1
        codes |= row
        if (n_codes := 2 * n_codes) > _MOST_CODES:
            distinct, codes = renumber(codes, n_codes)
            n_codes = len(distinct)
    distinct, codes = renumber(codes, n_codes)
    example = np.zeros(len(distinct), np.intp)
    example[codes] = np.arange(len(codes))
    return codes, marked[:, example].T


def name_lists(names: Sequence[str], marked: Flags) -> pa.DictionaryArray:
    """For each column of `marked`, the names of the rows that it marks."""
    codes, distinct = patterns(marked)
    offsets = np.append(0, np.cumsum(distinct.sum(axis=1))).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, pa.array(names, pa.string()).take(np.nonzero(distinct)[1]))
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), lists, safe=False)
