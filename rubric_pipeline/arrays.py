"""Codes: small integers that stand for items, graders and values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

BLOCK = 1 << 16
"""So many rows stay in the processor's cache."""
DECIMALS = 9
"""Scores are rounded to this, so that the order of a sum cannot tip an exact half or an exact gap."""


def narrowest(n_values: int) -> np.dtype[Any]:
    """The smallest type that holds -1 and every code."""
    return np.min_scalar_type(-n_values - 2)


def look_up(table: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """`table[codes]`, a block at a time: NumPy first widens narrow codes, which for a whole column costs the most."""
    found = np.empty(len(codes), table.dtype)
    for first in range(0, len(codes), BLOCK):
        table.take(codes[first : first + BLOCK], out=found[first : first + BLOCK], mode="wrap")
    return found


def tally(codes: Ints, size: int) -> Ints:
    """How often each code below `size` occurs."""
    counts = np.zeros(size, np.int64)
    np.add.at(counts, codes, 1)
    return counts


def flags_at(codes: Ints, size: int) -> Flags:
    """For each code below `size`, whether it occurs. -1 is no code."""
    occurs = np.zeros(size + 1, bool)
    for first in range(0, len(codes) if size else 0, BLOCK):
        occurs[codes[first : first + BLOCK].astype(np.intp)] = True
    return occurs[:-1]


def renumber(codes: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct codes, ascending, and each one's position among them. Every code is below `size`."""
    if size > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    is_used = flags_at(codes, size)
    return np.flatnonzero(is_used), look_up(np.cumsum(is_used) - 1, codes)


def starts_run(ordered: NDArray[Any]) -> Flags:
    """Marks the first of each run of equal values."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first


def run_starts(ordered: NDArray[Any]) -> Ints:
    return np.flatnonzero(starts_run(ordered))


def run_numbers(ordered: NDArray[Any]) -> Ints:
    """Numbers the runs of equal values from 0, so that sums by item stay as small as a sample."""
    return np.cumsum(starts_run(ordered)) - 1
