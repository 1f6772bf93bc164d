"""Swap rates: how often two points are given to the same item."""

from dataclasses import dataclass

import numpy as np

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.intervals import ratio, wilson
from rubric_pipeline.stats.pairs import pair_counts, point_counts
from rubric_pipeline.stats.sampling import sample_of_items

_LABELS_FOR_DESIGN_EFFECT = 20_000
_PRIOR_VARIANCE = 0.25


@dataclass(frozen=True)
class Swaps:
    """Symmetric arrays with a row and a column for each scale point. The diagonals mean nothing."""

    swaps: Ints
    """Pairs of labels on one item that are these two points."""
    pairs: Ints
    """Pairs of labels on one item that include either point."""
    rate: Floats
    low: Floats
    high: Floats


def swap_rates(ratings: Ratings) -> Swaps:
    """Each rate with Wilson's 95% interval on the effective number of pairs. NaN where no pair has either point."""
    swaps = pair_counts(ratings)
    with_point = swaps.sum(1)
    pairs = with_point[:, None] + with_point - swaps
    effect = _design_effect(sample_of_items(ratings, _LABELS_FOR_DESIGN_EFFECT, 0))
    return Swaps(swaps, pairs, ratio(swaps, pairs), *wilson(swaps / effect, pairs / effect))


def _design_effect(ratings: Ratings) -> Floats:
    """The rate's variance with items as the sample, over its variance if pairs were independent (Kish).

    Twenty labels on an item make 190 pairs, and far less than 190 pairs' worth of evidence. Where hardly a swap was
    seen, each item counts as one observation.
    """
    counts = point_counts(ratings)
    size = counts.sum(axis=1).repeat(np.diff(counts.indptr))
    with_point = counts.copy()
    with_point.data = counts.data * (2 * size - 1 - counts.data) / 2

    # On one item swaps = c_a c_b and pairs = w_a + w_b - swaps, so each sum over items is a product of two matrices.
    swaps, swaps_squared = (counts.T @ counts).toarray(), (counts.power(2).T @ counts.power(2)).toarray()
    total, products = with_point.sum(axis=0), (with_point.T @ with_point).toarray()
    pairs = total[:, None] + total - swaps
    either_squared = products.diagonal()[:, None] + products.diagonal() + 2 * products
    crossed = ((counts * with_point).T @ counts).toarray()
    crossed = crossed + crossed.T

    def squares(of_swaps: Floats | float, of_either: Floats | float) -> Floats:
        return of_swaps**2 * swaps_squared - 2 * of_swaps * of_either * crossed + of_either**2 * either_squared

    rate, pairs_an_item = ratio(swaps, pairs), ratio(squares(1, 1), pairs)
    clustered = squares(1 + rate, rate) + _PRIOR_VARIANCE * pairs_an_item
    return np.fmax(ratio(clustered, rate * (1 - rate) * pairs + _PRIOR_VARIANCE), 1)
