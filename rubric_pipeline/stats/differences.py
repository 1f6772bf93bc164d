"""The difference between two estimates, from the intervals that each has."""

from dataclasses import replace

import numpy as np

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.stats.intervals import Z_95, Estimate, ratio, share_of, wilson

_PRIOR_VARIANCE = 0.25


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """The second less the first, by the method of variance estimates recovery (Zou and Donner, 2008).

    Each limit is made from the two half-widths that face it, so lopsided intervals stay lopsided. For two proportions
    with Wilson's intervals this is Newcombe's. Undefined where either estimate is.
    """
    value = second.value - first.value
    if np.isnan(value):
        return Estimate(reason=first.reason or second.reason or "undefined")
    below = _margin(second.value - second.low, first.high - first.value, correlation)
    above = _margin(second.high - second.value, first.value - first.low, correlation)
    return Estimate(value, float(value - below), float(value + above))


def least_excess(some: Ints, n: Ints, other_some: Ints, other_n: Ints) -> Floats:
    """The lower limit of that interval, for how far each proportion exceeds another. NaN where either has no items."""
    share, other = ratio(some, n), ratio(other_some, other_n)
    return share - other - _margin(share - wilson(some, n)[0], wilson(other_some, other_n)[1] - other)


def _margin(one: Floats | float, other: Floats | float, correlation: float = 0.0) -> Floats:
    return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))


def z_of_difference(first: Estimate, second: Estimate) -> float:
    """How many standard errors the second lies above the first, if they are independent. NaN if either is undefined."""
    found = difference(first, second)
    margin = found.value - found.low if found.value > 0 else found.high - found.value
    return Z_95 * found.value / max(margin, 1e-12)


def jackknife_correlation(first: Floats, second: Floats) -> float:
    """The correlation of two estimates, from their values with each of the same groups of items left out in turn.

    0 where either never varies, or is undefined without some group: nothing is then known of their dependence.
    """
    one, other = first - first.mean(), second - second.mean()
    spread = np.sqrt((one @ one) * (other @ other))
    return float(one @ other / spread) if spread > 1e-20 else 0.0


def clustered_share(share: float, n_items: int, some: Floats, n: Floats) -> Estimate:
    """A share of things that come several to an item, with Wilson's interval on their effective number (Kish).

    `some` of `n` are each item's counts in a sample of the `n_items`. With no sample, an item is one observation.
    """
    effective = float(n_items)
    if total := n.sum():
        seen = some.sum() / total
        clustered = ((some - seen * n) ** 2).sum() + _PRIOR_VARIANCE * (n @ n) / total
        effective *= n.mean() / max(clustered / (seen * (1 - seen) * total + _PRIOR_VARIANCE), 1)
    return replace(share_of(share * effective, effective), value=share)
