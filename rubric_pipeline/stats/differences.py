"""The difference between two estimates, from the intervals that each has."""

import numpy as np

from rubric_pipeline.arrays import Floats
from rubric_pipeline.stats.intervals import Z_95, Estimate, wilson

_PRIOR_VARIANCE = 0.25


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """The second less the first, by the method of variance estimates recovery (Zou and Donner, 2008).

    Each limit is made from the two half-widths that face it, so lopsided intervals stay lopsided. For two proportions
    with Wilson's intervals this is Newcombe's. Undefined where either estimate is.
    """
    value = second.value - first.value
    if np.isnan(value):
        return Estimate(reason=first.reason or second.reason or "undefined")

    def margin(one: float, other: float) -> float:
        return float(np.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0)))

    below = margin(second.value - second.low, first.high - first.value)
    above = margin(second.high - second.value, first.value - first.low)
    return Estimate(value, value - below, value + above)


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
    low, high = wilson(share * effective, effective)
    return Estimate(share, float(low), float(high))
