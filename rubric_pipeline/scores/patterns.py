"""Lists of dimensions for each of many rows, built once for each distinct list."""

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.ratings import Flags, Ints


def patterns(marked: Flags) -> tuple[Ints, Flags]:
    """The distinct columns of `marked`, as rows, and each column's position among them."""
    codes = np.zeros(marked.shape[1], np.int64)
    for first in range(0, len(marked), 30):
        for row in marked[first : first + 30]:
            codes = codes * 2 + row
        codes = pd.factorize(codes)[0]
    example = np.zeros(codes.max(initial=-1) + 1, np.intp)
    example[codes] = np.arange(len(codes))
    return codes, marked[:, example].T


def listed(keys: list[str], marked: Flags) -> list[str]:
    return [keys[index] for index in np.flatnonzero(marked)]


def key_lists(keys: list[str], marked: Flags) -> pa.Array:
    """For each column of `marked`, the keys of the rows that it marks."""
    codes, distinct = patterns(marked)
    return pa.array([listed(keys, each) for each in distinct], pa.list_(pa.string())).take(codes)
