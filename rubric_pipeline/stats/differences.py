"""The difference between two estimates, from the intervals that each has."""

import numpy as np

from rubric_pipeline.stats.intervals import Z_95, Estimate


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
