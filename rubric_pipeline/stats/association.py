"""How closely each grader follows a reference, whatever their bias."""

from dataclasses import dataclass

import numpy as np

from rubric_pipeline.ratings import Floats, Ints
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import Z_90, Z_95, ratio
from rubric_pipeline.stats.kappa import kappas, mismatch_by_chance

_MOST_POINTS = 7
_BANDS = 5
# These put a grader who guesses 70% of the time at the same strength on every kind of scale.
_TWO_POINT_FACTOR = 0.6
_NOMINAL_FACTOR = 1.15


@dataclass(frozen=True)
class Association:
    """For each grader, a strength from -1 to 1, held as Fisher's z with its standard error."""

    z: Floats
    error: Floats
    n: Floats
    gamma: Floats
    """Goodman and Kruskal's gamma as observed. NaN if scores have no order, or either side does not vary."""

    @property
    def value(self) -> Floats:
        return np.tanh(self.z)

    @property
    def low(self) -> Floats:
        """The lower limit of a 90% interval."""
        return np.tanh(self.z - Z_90 * self.error)

    @property
    def high(self) -> Floats:
        return np.tanh(self.z + Z_90 * self.error)


def association(tables: Crosstabs, *, is_nominal: bool) -> Association:
    """Goodman and Kruskal's gamma (1954), or on three or more unordered points, Peirce's skill score (1884).

    Neither falls when a grader is merely shifted or the items are lopsided, as kappa does. One pseudo-item, spread
    over the cells, keeps the strength and its error finite.
    """
    is_two_point = len(tables.values) == 2 and np.isin(tables.a, tables.values).all()
    if is_nominal and not is_two_point:
        return _skill(tables)
    counts = _dense(tables)
    concordant, discordant = ((counts * each).sum(axis=(1, 2)) for each in _partners(counts))
    gamma = ratio(concordant - discordant, concordant + discordant) + (np.nan if is_nominal else 0)

    counts += 1 / (counts.shape[1] * counts.shape[2])
    with_cell, against_cell = _partners(counts)
    concordant, discordant = ((counts * each).sum(axis=(1, 2), keepdims=True) for each in (with_cell, against_cell))
    z = np.log(concordant / discordant).ravel() / 2
    error = np.sqrt((counts * (with_cell / concordant - against_cell / discordant) ** 2).sum(axis=(1, 2)))
    factor = _TWO_POINT_FACTOR if is_two_point else 1
    return Association(z * factor, error * factor, tables.n, gamma)


def _dense(tables: Crosstabs) -> Floats:
    """Counts by grader, reference and score."""
    size = len(tables.values) if len(tables.values) <= _MOST_POINTS else _BANDS
    a, b = (_band(tables, side) for side in (tables.a, tables.b))
    size = max(size, a.max(initial=0) + 1, b.max(initial=0) + 1)
    cells = np.bincount((tables.table * size + a) * size + b, tables.count, tables.n_tables * size * size)
    return cells.astype(float).reshape(-1, size, size)


def _band(tables: Crosstabs, score: Floats) -> Ints:
    """Each score's point; on a long scale, its fifth of all such scores, so that gamma means the same on any scale."""
    if len(tables.values) <= _MOST_POINTS and np.isin(score, tables.values).all():
        return np.searchsorted(tables.values, score)
    distinct, position = np.unique(score, return_inverse=True)
    counts = np.bincount(position, tables.count, len(distinct))
    if len(distinct) <= _BANDS:
        return position
    return ((np.cumsum(counts) - counts / 2) / counts.sum() * _BANDS).astype(np.intp)[position]


def _partners(counts: Floats) -> tuple[Floats, Floats]:
    """For each cell, the items that the grader and the reference order the same way against it, and the opposite."""
    before = np.tri(counts.shape[1], k=-1)
    lower, higher = before @ counts, before.T @ counts
    return lower @ before.T + higher @ before, lower @ before + higher @ before.T


def _skill(tables: Crosstabs) -> Association:
    """Kappa's excess of matches over chance, as a share of what a perfect grader's would be."""
    kappa = kappas(tables, is_nominal=True)
    scale = ratio(mismatch_by_chance(tables, tables.a, tables.b), mismatch_by_chance(tables, tables.a, tables.a))
    limit = tables.n / (tables.n + 1)
    value, low, high = (
        _NOMINAL_FACTOR * np.arctanh(np.clip(each * scale, -limit, limit))
        for each in (kappa.value, kappa.low, kappa.high)
    )
    return Association(value, (high - low) / (2 * Z_95), tables.n, np.full(tables.n_tables, np.nan))
