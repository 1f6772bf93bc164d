"""Codes: small integers that stand for items, graders and values."""

from collections.abc import Iterable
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
    if codes.max(initial=-1) >= len(table):  # NumPy's own check of each code makes `take` five times as slow.
        raise IndexError(f"code {codes.max()} is not in a table of {len(table)}")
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


def distinct_rows(columns: Iterable[Ints | Flags], length: int) -> tuple[Ints, Ints]:
    """For columns of codes from 0: a row with each combination, and each row's position among those."""
    codes: Ints = np.zeros(length, np.int64)
    size = 1
    for column in columns:
        if (n_codes := int(column.max(initial=0)) + 1) == 1:
            continue
        if size * n_codes >= 2**63:
            used, codes = renumber(codes, size)
            size = len(used)
        codes *= n_codes
        codes += column
        size *= n_codes
    used, codes = renumber(codes, size)
    example = np.zeros(len(used), np.intp)
    example[codes] = np.arange(length)
    return example, codes


def stable_order(keys: Ints) -> Ints:
    """A stable `argsort` of keys from 0. NumPy sorts numbers ten times as fast as it finds their order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = np.left_shift(keys, bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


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
