"""How closely each grader follows a reference, whatever their bias."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import Z_90, Z_95, beta_quantile, ratio
from rubric_pipeline.stats.kappa import kappas, mismatch_by_chance

MIN_ITEMS = 8
"""With fewer items that have a reference, nothing is found about a grader."""

_MOST_POINTS = 7
_FIFTHS = ndtri([0.2, 0.4, 0.6, 0.8])
# These put a grader who guesses 70% of the time at the same strength on every kind of scale.
_TWO_POINT_FACTOR = 0.6
_NOMINAL_FACTOR = 1.15


@dataclass(frozen=True)
class Strength:
    """For each grader, a strength from -1 to 1 and its 90% interval."""

    value: Floats
    low: Floats
    high: Floats

    def widened(self, factor: float) -> Self:
        """With an interval that many times as wide, in Fisher's z."""
        low, high = (np.tanh(self.z + factor * (_fisher(limit) - self.z)) for limit in (self.low, self.high))
        return replace(self, low=low, high=high)

    @property
    def z(self) -> Floats:
        """The strength as Fisher's z, in which errors are about normal."""
        return _fisher(self.value)

    @property
    def error(self) -> Floats:
        """The standard error of `z`, taken on the side toward 0, where it is compared with a guesser's."""
        return (_fisher(np.abs(self.value)) - _fisher(np.where(self.value > 0, self.low, -self.high))) / Z_90


@dataclass(frozen=True)
class Association(Strength):
    gamma: Floats
    """Goodman and Kruskal's gamma as observed. NaN if scores have no order, or either side does not vary."""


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
    share = discordant / (concordant + discordant)
    influence = 2 * (against_cell - share * (with_cell + against_cell)) / (concordant + discordant)
    variance = (counts * influence**2).sum(axis=(1, 2))
    value, low, high = _stretched(_limits(tables, share.ravel(), variance), _TWO_POINT_FACTOR if is_two_point else 1)
    return Association(value, low, high, gamma)


def steadiness(tables: Crosstabs, *, is_nominal: bool) -> Strength:
    """1 less the variance of a grader's errors, as a share of what picking scores at random would give.

    Where most items are alike, gamma rests on the few that are not, but a guesser's wild errors show on all of them.
    NaN unless the scale has three or more points in order.
    """
    values, squares = tables.values, tables.centred(tables.b - tables.a) ** 2
    if is_nominal or len(values) < 3:
        return Strength(*np.full((3, tables.n_tables), np.nan))
    of_guesses = values.var() if len(values) <= _MOST_POINTS else np.ptp(values) ** 2 / 12
    at_random = tables.mean(tables.centred(tables.a) ** 2) + of_guesses
    mean = tables.mean(squares)
    variance = ratio(tables.total(squares**2) - tables.n * mean**2 + at_random**2, tables.n**2)
    return Strength(*_limits(tables, mean / at_random / 2, variance / at_random**2 / 4))


def _limits(tables: Crosstabs, share: Floats, variance: Floats) -> Floats:
    """The median and 90% limits of the strength 1 - 2 x share. NaN for a grader with too few items to be judged."""
    is_judged = tables.n >= MIN_ITEMS
    shares = np.full((3, tables.n_tables), np.nan)
    shares[:, is_judged] = [beta_quantile(share[is_judged], variance[is_judged], each) for each in (0.5, 0.95, 0.05)]
    return 1 - 2 * shares


def _fisher(strength: Floats) -> Floats:
    return np.arctanh(np.clip(strength, -1 + 1e-9, 1 - 1e-9))


def _stretched(strength: Floats, factor: float) -> Floats:
    return np.tanh(_fisher(strength) * factor)


def _dense(tables: Crosstabs) -> Floats:
    """Counts by grader, reference and score. A long scale is cut into bands, so that gamma means the same on any."""
    if len(tables.values) <= _MOST_POINTS and np.isin(tables.a, tables.values).all():
        size, (a, b) = len(tables.values), np.searchsorted(tables.values, [tables.a, tables.b])
    else:
        size, a, b = len(_FIFTHS) + 1, _band(tables, tables.a), _band(tables, tables.b)
    cells = np.bincount((tables.table * size + a) * size + b, tables.count, tables.n_tables * size * size)
    return cells.astype(float).reshape(-1, size, size)


def _band(tables: Crosstabs, score: Floats) -> Ints:
    """About which fifth of its own table's scores each lies in, so that no shift or stretch changes it."""
    centred = tables.centred(score)
    return np.searchsorted(_FIFTHS, ratio(centred, np.sqrt(tables.mean(centred**2))[tables.table]))


def _partners(counts: Floats) -> tuple[Floats, Floats]:
    """For each cell, the items that the grader and the reference order the same way against it, and the opposite."""
    before = np.tri(counts.shape[1], k=-1)
    lower, higher = before @ counts, before.T @ counts
    return lower @ before.T + higher @ before, lower @ before + higher @ before.T


def _skill(tables: Crosstabs) -> Association:
    """Kappa's excess of matches over chance, as a share of what a perfect grader's would be."""
    kappa = kappas(tables, is_nominal=True)
    scale = ratio(mismatch_by_chance(tables, tables.a, tables.b), mismatch_by_chance(tables, tables.a, tables.a))
    skill = kappa.value + (np.array([kappa.value, kappa.low, kappa.high]) - kappa.value) * Z_90 / Z_95
    value, low, high = _stretched(skill * scale, _NOMINAL_FACTOR)
    return Association(value, low, high, np.full(tables.n_tables, np.nan))
