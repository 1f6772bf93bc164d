"""Whether the newest observations differ from the earlier ones, wherever the change began."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, xlogy

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.stats.intervals import ratio

MIN_ITEMS = 5
_SMALLEST_WINDOW = 16


def window_starts(sizes: Ints) -> Ints:
    """The batches at which windows of the newest begin, ascending, given each batch's size.

    Windows double in size. Where a doubling falls inside a batch both of its edges are taken, so that a large bad
    batch is never only seen together with a larger good one before it.
    """
    filled = np.flatnonzero(sizes)
    within = np.cumsum(sizes[filled][::-1])
    targets = _SMALLEST_WINDOW * 2 ** np.arange(40)
    reached = np.searchsorted(within, targets)
    lengths = np.unique(np.concatenate([reached, reached - 1]))
    lengths = lengths[(lengths >= 0) & (lengths < len(filled) - 1)]
    return filled[::-1][lengths][::-1]


@dataclass(frozen=True)
class Scan:
    """Matrices with a row for each group and a column for each window, the longest first."""

    n_earlier: Floats
    n_newest: Floats
    """Items."""
    earlier: Floats
    newest: Floats
    """Means."""
    change: Floats
    """The newest mean less the earlier, within strata."""
    error: Floats
    """Its standard error."""
    z: Floats
    """NaN where either side has too few items."""


def scan(value: Floats, group: Ints, item: Ints, stratum: Ints, band: Ints, shape: tuple[int, int]) -> Scan:
    """A two-sample test of means for each group and window. Window w holds the observations whose `band` exceeds w.

    Values are first centred within each group's strata, so that a new mix of strata is no change. The variance is
    that under no change, with the values of one item equally correlated. Errors are rare and large, so z is
    corrected for skewness as by Wilson and Hilferty (1931), where that makes it smaller.
    """
    n_groups, n_bands = shape[0], shape[1] + 1
    group = group.astype(np.int64)
    _, cell = np.unique(group * (int(stratum.max(initial=0)) + 1) + stratum, return_inverse=True)
    centred = value - (np.bincount(cell, value) / np.bincount(cell))[cell]

    n_items = int(item.max(initial=0)) + 1
    units, unit = np.unique((group * n_bands + band) * n_items + item, return_inverse=True)
    place, size, total = units // n_items, np.bincount(unit).astype(float), np.bincount(unit, centred)
    owner = place // n_bands

    def of_groups(of: np.ndarray) -> np.ndarray:
        return np.bincount(owner, of, n_groups)

    def sides(of: np.ndarray) -> tuple[Floats, Floats]:
        running = np.bincount(place, of, n_groups * n_bands).reshape(n_groups, n_bands).cumsum(axis=1)
        return running[:, :-1], running[:, -1:] - running[:, :-1]

    squares, pairs = np.bincount(group, centred**2, n_groups), size * (size - 1)
    covariance = np.fmax(ratio(of_groups(total**2) - squares, of_groups(pairs)), 0)
    variance = ratio(squares, of_groups(size) - 1)[owner] * size + covariance[owner] * pairs
    skewness = ratio(of_groups(total**3), of_groups(variance**1.5))[:, None]

    (n0, n1), (m0, m1), (t0, t1), (v0, v1), (k0, k1), (r0, r1) = map(
        sides, (np.ones(len(units)), size, total, variance, variance**1.5, np.bincount(unit, value))
    )
    change, error = ratio(t1, m1) - ratio(t0, m0), np.sqrt(np.maximum(ratio(v1, m1**2) + ratio(v0, m0**2), 0))
    z = np.where(error > 1e-9, ratio(change, error), 0)
    skew = np.fmax(np.sign(z) * skewness * ratio(ratio(k1, m1**3) - ratio(k0, m0**3), error**3), 1e-6)
    corrected = 6 / skew * (np.cbrt(1 + skew * np.abs(z) / 2) - 1) + skew / 6
    z = np.where(np.minimum(n0, n1) >= MIN_ITEMS, np.sign(z) * np.minimum(np.abs(z), corrected), np.nan)
    return Scan(n0, n1, ratio(r0, m0), ratio(r1, m1), change, error, z)


def share_z(some: ArrayLike, n: ArrayLike, some_earlier: ArrayLike, n_earlier: ArrayLike) -> Floats:
    """How far a share lies above an earlier one: the signed root of the G statistic, with Yates's correction.

    NaN where either side is empty.
    """
    a, n1, b, n0 = (np.asarray(each, float) for each in (some, n, some_earlier, n_earlier))
    pooled = np.where((n1 > 0) & (n0 > 0), ratio(a + b, n1 + n0), np.nan)
    excess = a - n1 * pooled
    excess = np.sign(excess) * np.maximum(np.abs(excess) - 0.5, 0)
    cells = [(n1 * pooled, excess), (n1 * (1 - pooled), -excess), (n0 * pooled, -excess), (n0 * (1 - pooled), excess)]
    g = sum(xlogy(np.maximum(e + more, 0), np.fmax(ratio(e + more, e), 1e-300)) for e, more in cells)
    return np.sign(excess) * np.sqrt(2 * np.maximum(g, 0))


def critical_z(level: float, n_tests: int) -> float:
    """The z that any of so many one-sided tests exceeds by chance with probability `level` at most (Bonferroni)."""
    return float(-ndtri(level / max(n_tests, 1)))
