"""64-bit hashes of rows, and samples of them that are small enough to record.

Records hold these hashes, so changing how they are made needs a migration.
"""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from rubric_pipeline.arrays import BLOCK, starts_run
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.threads import in_threads

Hashes = NDArray[np.uint64]
Part = tuple[Hashes, Any]
"""A hash for each value, the last for an empty cell, and each row's code."""

_ODD = np.uint64(0x9E3779B97F4A7C15)


def hash_values(values: pa.Array) -> Hashes:
    """SipHash of each text, or a scrambling of each number."""
    return pd.util.hash_array(values.to_numpy(zero_copy_only=False), categorize=False)


def part(column: Coded, values: pa.Array | None = None) -> Part:
    """A column's share in its rows' hashes. `values` stands in for its own."""
    return np.append(hash_values(column.values if values is None else values), np.uint64(0)), column.codes


def hash_rows(parts: Sequence[Part], rows: Any, start: Any = None) -> Hashes:
    """Folds the parts into each row's hash, from `start`. Done in blocks that stay in the processor's cache."""
    columns = [(table, codes[rows]) for table, codes in parts]
    hashes = np.empty(len(columns[0][1]), np.uint64)

    def fold(first: int) -> None:
        block = hashes[first : first + BLOCK]
        block[:] = 0 if start is None else start[first : first + BLOCK]
        for table, codes in columns:
            block += table.take(codes[first : first + BLOCK], mode="wrap")
            block *= _ODD
            block ^= block >> np.uint64(29)

    list(in_threads(fold, range(0, len(hashes), BLOCK)))
    return hashes


def lowest(hashes: Hashes, size: int) -> NDArray[np.intp]:
    """Where the `size` lowest hashes are: a random sample that two sets of rows agree on."""
    near = np.flatnonzero(hashes <= np.uint64(min(2**64 - 1, 2**65 * size // max(len(hashes), 1))))
    if len(near) < min(size, len(hashes)):
        near = np.arange(len(hashes))
    return near[np.argsort(hashes[near], kind="stable")[:size]]


def distinct(hashes: Hashes) -> Hashes:
    """Sorted, each once."""
    ordered = np.sort(hashes)
    return ordered[starts_run(ordered)]


def is_among(hashes: Hashes, ordered: Hashes) -> NDArray[np.bool_]:
    """For each of `hashes`, whether the sorted array has it."""
    if not len(ordered):
        return np.zeros(len(hashes), bool)
    return ordered.take(np.searchsorted(ordered, hashes), mode="clip") == hashes


def encode(hashes: Hashes) -> str:
    return base64.b64encode(hashes.astype("<u8").tobytes()).decode()


def decode(text: str) -> Hashes:
    return np.frombuffer(base64.b64decode(text), "<u8")


def numbered(ordered: Hashes) -> Hashes:
    """Sorted hashes made distinct by counting their repeats, so that two rows are not taken for one."""
    return np.sort(ordered + (np.arange(len(ordered)) - np.searchsorted(ordered, ordered)).astype(np.uint64))
