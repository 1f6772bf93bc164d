"""The alternative annotator test (Calderon, Reichart and Dror, 2025): could the judge stand in for a person?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.ratings import Ratings

MIN_UNITS = 30
_FALSE_DISCOVERY_RATE = 0.05


class Contest:
    """Each person's label against the judge's score, both measured by the other people on that item."""

    def __init__(self, people: Ratings, judge: Floats) -> None:
        """`judge` has a score for each item, or NaN."""
        people = people.where(~np.isnan(judge[people.item]))
        self.people = people = people.where(np.bincount(people.item)[people.item] > 1)
        items, self._item, size = np.unique(people.item, return_inverse=True, return_counts=True)
        self.n_units, score, judged = len(items), people.score, judge[people.item]
        if people.metric == "nominal":
            cell = self._item * len(people.values) + people.point
            _, cell, alike = np.unique(cell, return_inverse=True, return_counts=True)
            self._matches = alike[cell] - 1
            margin = self._others_that(score == judged) - self._matches
        else:
            # Of two scores, the one nearer the others' mean has the lower RMSE against them.
            self._mean = (np.bincount(self._item, score)[self._item] - score) / (size[self._item] - 1)
            self._slack = 1e-9 * np.ptp(people.values)
            margin = np.abs(score - self._mean) - np.abs(judged - self._mean)
            margin[np.abs(margin) <= self._slack] = 0
        self.outcome: Ints = np.sign(margin).astype(np.int8)
        """For each label: 1 where the judge is nearer, -1 where the person is, 0 for a tie."""

    def _others_that(self, agree: Flags) -> np.ndarray:
        return np.bincount(self._item, agree)[self._item] - agree

    def best_constant(self, weight: Floats) -> float:
        """The greatest weight of labels against which one fixed score is at least as good. `weight` is by person."""
        people, weight = self.people, weight[self.people.grader]
        if people.metric == "nominal":
            wins = (self._others_that(people.point == point) >= self._matches for point in np.unique(people.point))
            return max((float(weight @ each) for each in wins), default=0.0)
        reach, n_points = np.abs(people.score - self._mean) + self._slack, len(people.values)
        first = np.searchsorted(people.values, self._mean - reach)
        beyond = np.searchsorted(people.values, self._mean + reach, side="right")
        return float(
            np.cumsum(np.bincount(first, weight, n_points + 1) - np.bincount(beyond, weight, n_points + 1)).max()
        )


@dataclass(frozen=True)
class AltTest:
    n_units: int
    n_people: int
    winning_rate: float = np.nan
    advantage: float = np.nan
    constant_advantage: float = np.nan
    """The advantage of the best judge that gives one score in each contest."""


def alt_test(contests: Sequence[Contest], epsilon: float) -> AltTest:
    """The test over the units of all `contests`, which share their numbering of people.

    The judge beats a person if the person's lead is significantly under `epsilon`. The figures are undefined, as NaN,
    unless someone has MIN_UNITS units in common with the judge and another person.
    """
    n_graders, n_units = contests[0].people.n_graders, sum(each.n_units for each in contests)
    cells = np.concatenate([each.people.grader.astype(np.intp) * 3 + each.outcome + 1 for each in contests])
    outcomes = np.bincount(cells, minlength=3 * n_graders).reshape(n_graders, 3)
    is_tested = outcomes.sum(axis=1) >= MIN_UNITS
    if not (n_people := int(is_tested.sum())):
        return AltTest(n_units, 0)
    lost, tied, won = outcomes[is_tested].T
    n = lost + tied + won
    lead = (lost - won) / n
    standard_error = np.sqrt(np.maximum((lost + won) / n - lead**2, 0) / (n - 1))
    p_values = stdtr(n - 1, (lead - epsilon) / np.maximum(standard_error, 1e-100))
    weight = np.zeros(n_graders)
    weight[is_tested] = 1 / (n * n_people)
    return AltTest(
        n_units,
        n_people,
        winning_rate=_n_discoveries(p_values) / n_people,
        advantage=float(np.mean((won + tied) / n)),
        constant_advantage=min(sum(each.best_constant(weight) for each in contests), 1.0),
    )


def _n_discoveries(p_values: Floats) -> int:
    """Benjamini and Yekutieli's procedure (2001), which allows for the tests sharing their items."""
    rank = np.arange(1, len(p_values) + 1)
    is_below = np.sort(p_values) <= rank / len(rank) * _FALSE_DISCOVERY_RATE / (1 / rank).sum()
    return int(rank[is_below].max(initial=0))
