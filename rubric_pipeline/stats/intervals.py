"""95% intervals, all in closed form, so that they cost nothing and need no random numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from rubric_pipeline.arrays import Floats

Z_90 = 1.6448536269514722
Z_95 = 1.959963984540054
_TAIL = 0.025
_PROBES = 5


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. All three are NaN where it is undefined, and `reason` says why."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    reason: str | None = None


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, or NaN where the denominator is not positive."""
    below = np.asarray(denominator, dtype=float)
    return np.asarray(numerator) / np.where(below > 0, below, np.nan)


def wilson(numerator: ArrayLike, denominator: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's score interval for a proportion (1927). Undefined, as NaN, where the denominator is 0."""
    share, pull = ratio(numerator, denominator), ratio(Z_95**2, denominator)

    def lower(p: Floats) -> Floats:
        # The smaller root, written so that it is exactly 0 at p = 0.
        return p * p / (p + pull / 2 + np.sqrt(pull * (p * (1 - p) + pull / 4)))

    return lower(share), 1 - lower(1 - share)


def share_of(some: float, n: float) -> Estimate:
    """One proportion, with Wilson's interval."""
    low, high = wilson(some, n)
    return Estimate(float(some / n), float(low), float(high)) if n else Estimate(reason="0 of 0 items")


def probe_points(n_points: int, lowest: int, highest: int) -> np.ndarray:
    """A few positions on the scale, for the pseudo-items: evenly over those used and one more on either side.

    The whole scale would make intervals needlessly wide where a 0-100 scale is only used from 70 to 90.
    """
    lowest, highest = max(lowest - 1, 0), min(highest + 1, n_points - 1)
    return np.rint(np.linspace(lowest, highest, min(_PROBES, highest - lowest + 1))).astype(np.intp)


def products(observed: Floats, expected: Floats) -> list[Floats]:
    """The five terms whose sums over items are all that `coefficient_limits` needs."""
    return [observed, expected, observed * observed, observed * expected, expected * expected]


def coefficient_limits(sums: Floats, observed: Floats, expected: Floats, unanimous: float = 1) -> tuple[Floats, Floats]:
    """Limits for coefficients of the form 1 - observed disagreement / expected disagreement, many at once.

    `sums` is (5, coefficients): the sums of `products` over items, each item's expected disagreement being its
    first-order share of the total. `observed` and `expected` are (coefficients, P, P): the same two quantities for
    a pseudo-item with each pair of P probe scores.

    As in Clopper and Pearson's interval, each limit first adds one item that speaks against it: two random scores
    for the lower, two equal ones for the upper. That keeps the interval honest where no disagreement has been seen.
    The second counts `unanimous` times, where an item has that many times two labels.
    """
    at_random = np.array([term.mean(axis=(1, 2)) for term in products(*np.broadcast_arrays(observed, expected))])
    equal = unanimous * expected.diagonal(axis1=1, axis2=2)
    in_agreement = np.array([term.mean(axis=1) for term in products(0 * equal, equal)])
    value = 1 - ratio(sums[0], sums[1])
    low = 1 - _ratio_quantile(sums + at_random, 1 - _TAIL)
    high = 1 - _ratio_quantile(sums + in_agreement, _TAIL)
    return np.minimum(low, value), np.maximum(high, value)


def _ratio_quantile(sums: Floats, share: float) -> Floats:
    """A quantile of the ratio of two sums, which lies from 0 to 2, from its delta-method variance."""
    observed, expected, observed_squared, crossed, expected_squared = sums
    value = ratio(observed, expected)
    variance = ratio(observed_squared - 2 * value * crossed + value**2 * expected_squared, expected**2)
    return 2 * beta_quantile(value / 2, variance / 4, share)


def beta_quantile(mean: Floats, variance: Floats, share: float) -> Floats:
    """A quantile of the beta distribution with this mean and variance."""
    mean = np.clip(mean, 1e-12, 1 - 1e-12)
    size = np.clip(mean * (1 - mean) / np.maximum(variance, 1e-300) - 1, 1, 1e10)
    limit = betaincinv(mean * size, (1 - mean) * size, share)
    return np.where(limit < 1e-9, 0, limit)
