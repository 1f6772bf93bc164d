"""Krippendorff's alpha, and exact agreement, from each item's counts of scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rubric_pipeline.arrays import Floats
from rubric_pipeline.ratings import Metric, Ratings
from rubric_pipeline.stats.intervals import Estimate, coefficient_limits, probe_points, products, ratio, wilson
from rubric_pipeline.stats.pairs import point_counts


@dataclass(frozen=True)
class _Disagreement:
    observed: Floats
    """For each item, the distance between its labels, summed over ordered pairs and divided by labels less one."""
    from_pool: Floats
    """For each point of the scale, its mean distance from another label drawn from all items."""
    position: Floats | None
    """Where the metric puts each point. None if it is nominal."""


class Coincidences:
    """The labels of the items that have two or more, counted once for every figure of agreement.

    No matrix of points by points is built: every metric's distances have a closed form, so a continuous scale with
    a million distinct scores costs no more than its labels.
    """

    def __init__(self, ratings: Ratings) -> None:
        self._ratings = ratings
        counts = point_counts(ratings)
        self._ones = np.ones(len(ratings.values))
        sizes = counts @ self._ones
        self._counts = counts if (sizes > 1).all() else counts[sizes > 1]
        self._sizes = sizes[sizes > 1]
        self._pool = self._counts.sum(axis=0)
        self.n_items, self.n_paired_items = len(sizes), len(self._sizes)

    @cached_property
    def reason(self) -> str | None:
        """Why alpha is undefined, if it is."""
        if not len(self._ratings):
            return "awaiting labels"
        if not self.n_paired_items:
            return "one grader" if np.count_nonzero(self._ratings.n_by_grader) == 1 else "no overlap"
        return "no variation" if np.count_nonzero(self._pool) == 1 else None

    @property
    def exact(self) -> float:
        """The share of pairs of labels on one item that are equal. Undefined with no such pair."""
        return float(1 - ratio(self._unequal_pairs.sum(), self._sizes @ (self._sizes - 1)))

    @property
    def exact_limits(self) -> tuple[Floats, Floats]:
        """Wilson's interval, for as many independent pairs as would give the variance seen between items.

        One more item, off by a half, keeps it open where every item agrees alike.
        """
        exact, pairs = self.exact, self._sizes * (self._sizes - 1)
        if not self.n_paired_items:
            return wilson(0, 0)
        squares = ((pairs - self._unequal_pairs - exact * pairs) ** 2).sum() + (pairs.mean() / 2) ** 2
        n = np.clip(
            exact * (1 - exact) * pairs.sum() ** 2 / squares, pairs.sum() ** 2 / (pairs**2.0).sum(), pairs.sum() / 2
        )
        return wilson(exact * n, n)

    @property
    def exact_by_chance(self) -> float:
        """The share that would be equal if the labels were dealt to the items at random."""
        n = self._pool.sum()
        return float(ratio(self._pool @ (self._pool - 1), n * (n - 1)))

    def alpha_point(self, metric: Metric) -> float:
        """1 - observed disagreement / expected disagreement."""
        if self.reason:
            return np.nan
        disagreement = self._disagreement(metric)
        return float(1 - disagreement.observed.sum() / (self._pool @ disagreement.from_pool))

    def alpha(self, metric: Metric) -> Estimate:
        """Alpha with its interval, which treats the items as the sample and the graders as given."""
        if self.reason:
            return Estimate(reason=self.reason)
        disagreement = self._disagreement(metric)
        from_pool, position = disagreement.from_pool, disagreement.position
        by_chance = self._pool @ from_pool / self._pool.sum()
        expected = 2 * (self._counts @ from_pool) - self._sizes * by_chance
        sums = np.array([[term.sum()] for term in products(disagreement.observed, expected)])

        used = np.flatnonzero(self._pool)
        probes = probe_points(len(self._pool), used[0], used[-1])
        distance = 1 - np.eye(len(probes)) if position is None else np.subtract.outer(*[position[probes]] * 2) ** 2
        probe_expected = np.add.outer(from_pool[probes], from_pool[probes]) - by_chance
        low, high = coefficient_limits(sums, 2 * distance[None], 2 * probe_expected[None], self._sizes.mean() / 2)
        return Estimate(float(1 - sums[0, 0] / sums[1, 0]), float(low[0]), float(high[0]))

    @cached_property
    def _unequal_pairs(self) -> Floats:
        return self._sizes**2 - self._counts.power(2) @ self._ones

    def _disagreement(self, metric: Metric) -> _Disagreement:
        pool, sizes, n = self._pool, self._sizes, self._pool.sum()
        if metric == "nominal":
            return _Disagreement(self._unequal_pairs / (sizes - 1), (n - pool) / (n - 1), None)
        # Krippendorff's ordinal distance is the squared difference of mid-ranks.
        position = np.cumsum(pool) - pool / 2 if metric == "ordinal" else self._ratings.values
        position = position - pool @ position / n
        squares = position**2
        spread = sizes * (self._counts @ squares) - (self._counts @ position) ** 2
        spread[self._unequal_pairs == 0] = 0  # exactly, whatever the rounding
        return _Disagreement(2 * spread / (sizes - 1), (n * squares + pool @ squares) / (n - 1), position)


def alpha(ratings: Ratings) -> Estimate:
    """Krippendorff's alpha under the ratings' metric, with its 95% interval.

    Undefined with no labels, one grader, no item that two graders share, or no variation among shared items' scores.
    """
    return Coincidences(ratings).alpha(ratings.metric)


def alpha_point(ratings: Ratings) -> float:
    """Alpha without its interval. NaN where it is undefined."""
    return Coincidences(ratings).alpha_point(ratings.metric)
