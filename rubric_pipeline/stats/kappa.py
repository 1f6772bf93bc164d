"""Cohen's kappa, plain and with quadratic weights."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rubric_pipeline.ratings import Floats, Ints
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import Estimate, coefficient_limits, probe_points, products, ratio
from rubric_pipeline.stats.pairs import renumber


@dataclass(frozen=True)
class Kappas:
    """Kappa and its 95% limits for each table. NaN where it is empty, or both sides always give one same score."""

    value: Floats
    low: Floats
    high: Floats


def weighted_kappa(a: ArrayLike, b: ArrayLike, values: ArrayLike) -> Estimate:
    """Cohen's weighted kappa (1968) of scores paired by item, a disagreement costing its squared difference.

    The cost is on the scores' values, so unused points keep their distance and a score may lie between points.
    An item where either is NaN is left out. Undefined with no item, or when all the scores are the same.
    """
    scores = np.array([a, b], dtype=float)
    scores = scores[:, ~np.isnan(scores).any(axis=0)]
    n = scores.shape[1]
    if not n:
        return Estimate(reason="no overlap")
    scale = np.asarray(values, dtype=float)
    used = np.searchsorted(scale, scores.min(), "right") - 1, np.searchsorted(scale, scores.max())
    probes = scale[probe_points(len(scale), *map(int, used))]
    found = _quadratic(
        Crosstabs(np.zeros(n, np.intp), *np.zeros((2, n), np.intp), np.ones(n), scale, 1), *scores, probes
    )
    if np.isnan(found.value[0]):
        return Estimate(reason="no variation")
    return Estimate(float(found.value[0]), float(found.low[0]), float(found.high[0]))


def kappas(tables: Crosstabs, *, is_nominal: bool) -> Kappas:
    """Each table's kappa with quadratic weights, or its plain kappa if the scores have no order."""
    if not len(tables.table):
        return Kappas(*np.full((3, tables.n_tables), np.nan))
    lowest, highest = min(tables.a.min(), tables.b.min()), max(tables.a.max(), tables.b.max())
    probes = probe_points(len(tables.values), int(lowest), int(highest))
    if is_nominal:
        return _plain(tables, probes)
    return _quadratic(tables, tables.values[tables.a], tables.values[tables.b], tables.values[probes])


def chance_of_match(tables: Crosstabs) -> Floats:
    """For each table, how often the two sides would be equal if each kept its habits and ignored the item."""
    return tables.mean(_share_at(tables, tables.b, tables.a))


def plain_kappa(exact: Floats, by_chance: Floats) -> Floats:
    """Cohen's kappa (1960). Undefined where chance alone would always agree."""
    return ratio(exact - by_chance, 1 - by_chance)


def _share_at(tables: Crosstabs, side: Ints, point: Ints) -> Floats:
    """For each entry, the share of its table's items on which `side` has `point`."""
    size = len(tables.values)
    base = tables.table.astype(np.int64) * size
    keys, slot = renumber(np.concatenate([base + side, base + point]), tables.n_tables * size)
    return np.bincount(slot[: len(side)], tables.count, len(keys))[slot[len(side) :]] / tables.n[tables.table]


def _plain(tables: Crosstabs, probes: Ints) -> Kappas:
    a, b = tables.a, tables.b
    a_from_b, b_from_a = 1 - _share_at(tables, b, a), 1 - _share_at(tables, a, b)
    to_a, to_b = (np.column_stack([tables.mean(side != probe) for probe in probes]) for side in (a, b))
    return _kappas(tables, (a != b).astype(float), a_from_b, b_from_a, 1 - np.eye(len(probes)), to_a, to_b)


def _quadratic(tables: Crosstabs, a: Floats, b: Floats, probes: Floats) -> Kappas:
    # Measured from one of its own scores, a table with no variation has distances of exactly 0.
    origin = tables.any_of(a)
    a, b = a - origin[tables.table], b - origin[tables.table]

    def distances(side: Floats, other: Floats) -> tuple[Floats, Floats]:
        """The mean squared distance to `side`'s scores from each of `other`'s, and from each probe."""
        mean = tables.mean(side)
        centre = mean[tables.table]
        variance = tables.mean((side - centre) ** 2)
        from_probes = (probes - (mean + origin)[:, None]) ** 2 + variance[:, None]
        return (other - centre) ** 2 + variance[tables.table], from_probes

    (b_from_a, to_a), (a_from_b, to_b) = distances(a, b), distances(b, a)
    return _kappas(tables, (a - b) ** 2, a_from_b, b_from_a, np.subtract.outer(probes, probes) ** 2, to_a, to_b)


def _kappas(
    tables: Crosstabs, observed: Floats, a_from_b: Floats, b_from_a: Floats, probes: Floats, to_a: Floats, to_b: Floats
) -> Kappas:
    """Kappa from distances: within each entry, from each side to the other's scores, and the same for the probes."""
    by_chance = tables.mean(a_from_b)
    expected = a_from_b + b_from_a - by_chance[tables.table]
    sums = np.array([tables.total(term) for term in products(observed, expected)])
    probe_expected = to_b[:, :, None] + to_a[:, None, :] - by_chance[:, None, None]
    return Kappas(1 - ratio(sums[0], sums[1]), *coefficient_limits(sums, probes, probe_expected))
