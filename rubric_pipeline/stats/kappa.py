"""Cohen's kappa, plain and with quadratic weights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rubric_pipeline.arrays import Floats
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import Estimate, coefficient_limits, probe_points, products, ratio


@dataclass(frozen=True)
class Kappas:
    """Kappa and its 95% limits for each table. NaN where it is empty, or both sides always give one same score."""

    value: Floats
    low: Floats
    high: Floats


def weighted_kappa(a: ArrayLike, b: ArrayLike, values: ArrayLike, *, is_nominal: bool = False) -> Estimate:
    """Cohen's weighted kappa (1968) of scores paired by item, a disagreement costing its squared difference.

    The cost is on the scores' values, so unused points keep their distance and a score may lie between points.
    An item where either is NaN is left out. Undefined with no item, or when all the scores are the same.
    """
    one, other, scale = (np.asarray(each, dtype=float) for each in (a, b, values))
    table = Crosstabs(np.zeros(len(one), np.intp), one, other, np.ones(len(one)), scale, 1)
    table = table.where(~np.isnan(one + other))
    found = kappas(table, is_nominal=is_nominal)
    if np.isnan(found.value[0]):
        return Estimate(reason="no variation" if table.n[0] else "no overlap")
    return Estimate(float(found.value[0]), float(found.low[0]), float(found.high[0]))


def kappas(tables: Crosstabs, *, is_nominal: bool) -> Kappas:
    """Each table's kappa with quadratic weights, or its plain kappa if the scores have no order."""
    a, b, values = tables.a, tables.b, tables.values
    if not len(a):
        return Kappas(*np.full((3, tables.n_tables), np.nan))
    lowest, highest = np.searchsorted(values, [min(a.min(), b.min()), max(a.max(), b.max())])
    probes = values[probe_points(len(values), lowest, highest)]
    distance, distances_to = (np.not_equal, _mismatches) if is_nominal else (_squared_difference, _squared_distances)

    (a_from_b, probes_from_b), (b_from_a, probes_from_a) = (
        distances_to(tables, side, other, probes) for side, other in ((b, a), (a, b))
    )
    by_chance = tables.mean(a_from_b)
    expected = a_from_b + b_from_a - by_chance[tables.table]
    sums = np.array([tables.total(term) for term in products(distance(a, b), expected)])
    probe_expected = probes_from_b[:, :, None] + probes_from_a[:, None, :] - by_chance[:, None, None]
    limits = coefficient_limits(sums, distance(probes[:, None], probes), probe_expected)
    return Kappas(1 - ratio(sums[0], sums[1]), *limits)


def mismatch_by_chance(tables: Crosstabs, side: Floats, other: Floats) -> Floats:
    """For each table, how often two scores would differ if each was drawn from its side with no regard to the item."""
    return tables.mean(1 - _share_at(tables, side, other))


def _share_at(tables: Crosstabs, side: Floats, score: Floats) -> Floats:
    """For each entry, the share of its table's items on which `side` has that entry's `score`."""
    point, distinct = pd.factorize(np.concatenate([side, score]))
    slot, keys = pd.factorize(np.tile(tables.table.astype(np.int64), 2) * len(distinct) + point)
    return np.bincount(slot[: len(side)], tables.count, len(keys))[slot[len(side) :]] / tables.n[tables.table]


def _mismatches(tables: Crosstabs, side: Floats, other: Floats, probes: Floats) -> tuple[Floats, Floats]:
    """The share of `side`'s scores that differ from each of `other`'s, and from each probe."""
    return 1 - _share_at(tables, side, other), np.column_stack([tables.mean(side != probe) for probe in probes])


def _squared_difference(one: Floats, other: Floats) -> Floats:
    return (one - other) ** 2


def _squared_distances(tables: Crosstabs, side: Floats, other: Floats, probes: Floats) -> tuple[Floats, Floats]:
    """The mean squared distance to `side`'s scores from each of `other`'s, and from each probe."""
    centred = tables.centred(side)
    variance = tables.mean(centred**2)
    from_probes = (probes - tables.mean(side)[:, None]) ** 2 + variance[:, None]
    return (other - side + centred) ** 2 + variance[tables.table], from_probes
