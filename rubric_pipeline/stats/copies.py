"""Two graders whose labels match more often than the rest of the panel makes credible."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtr

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.grader_pairs import GraderPairs, grader_pairs
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.panel import panel_of

_MIN_ITEMS = 30
_MOST_DIFFERENT = 1 / 6
_SHARE_OF_CREDIBLE = 1 / 3
_SHARE_OF_CHANCE_UNWITNESSED = 1 / 8
_SIMILAR_MEAN = 1 / 16
"""As a share of the scale's range: a quarter of a point on 1-5."""
_FALSE_ALARMS = 0.01
_MIN_GOLD_TO_CLEAR = 20


def copies(ratings: Ratings, gold: Floats, n_dimensions: int) -> Ints:
    """The positions, in `grader_pairs(ratings)`, of the pairs that look like one set of labels given twice.

    Honest graders disagree about as often as their peers do on the same items, so a pair is named when it differs
    on at most a third as many items, and a binomial test over all pairs and dimensions rules out luck. Two graders
    who are both far more accurate than their peers look the same; gold clears them, since a copy repeats mistakes.
    """
    pairs = grader_pairs(ratings)
    is_close = (pairs.n >= _MIN_ITEMS) & (pairs.n_different <= pairs.n * _MOST_DIFFERENT)
    level = _FALSE_ALARMS / (n_dimensions * max(is_close.sum(), 1))
    suspects = np.flatnonzero(is_close)
    suspects = suspects[_is_too_close(pairs, suspects, _with_everyone_else(pairs, ratings.n_graders)[suspects], level)]
    if not len(suspects):
        return suspects
    shared = _SharedItems(ratings, pairs.first[suspects], pairs.second[suspects])
    n, different = pairs.n[suspects], pairs.n_different[suspects]
    credible = shared.witnesses_disagreement(n, different)
    unwitnessed = np.where(different == 0, pairs.different_by_chance[suspects] * _SHARE_OF_CHANCE_UNWITNESSED, 0)
    is_named = _is_too_close(pairs, suspects, np.where(np.isnan(credible), unwitnessed, credible), level)
    n_gold, same_mistakes = shared.mistakes(gold)
    is_cleared = (n_gold >= _MIN_GOLD_TO_CLEAR) & (same_mistakes <= n_gold * different / n)
    return suspects[is_named & ~is_cleared]


def _is_too_close(pairs: GraderPairs, which: Ints, credible: Floats, level: float) -> Flags:
    n, different = pairs.n[which].astype(np.int64), pairs.n_different[which]
    rate = np.fmin(credible, pairs.different_by_chance[which]).clip(0, 1)
    return (different <= n * rate * _SHARE_OF_CREDIBLE) & (bdtr(different, n, rate) < level)


def _with_everyone_else(pairs: GraderPairs, n_graders: int) -> Floats:
    """How often each pair differs from all other graders, or NaN. A cheap first sieve: witnesses come closer."""

    def elsewhere(of: Floats) -> Floats:
        total = np.bincount(pairs.first, of, n_graders) + np.bincount(pairs.second, of, n_graders)
        return total[pairs.first] + total[pairs.second] - 2 * of

    return ratio(elsewhere(pairs.n_different), elsewhere(pairs.n))


class _SharedItems:
    """The labels of some pairs of graders on the items that each pair shares."""

    def __init__(self, ratings: Ratings, first: Ints, second: Ints) -> None:
        self._ratings, self._members = ratings, (first, second)
        # A label's number is kept from 1, because a sparse matrix drops zeros.
        number = self._by_grader(np.arange(1.0, len(ratings) + 1))
        ones = [number[first].multiply(number[second] > 0), number[second].multiply(number[first] > 0)]
        for each in ones:
            each.sort_indices()
        self._pair = np.repeat(np.arange(len(first)), np.diff(ones[0].indptr))
        self._labels = [each.data.astype(np.int64) - 1 for each in ones]

    def mistakes(self, gold: Floats) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the shared items with gold, and those on which both gave the same wrong score."""
        truth = gold[self._ratings.item[self._labels[0]]]
        one, other = (self._ratings.values[self._ratings.point[labels]] for labels in self._labels)
        has_gold = ~np.isnan(truth)
        return np.bincount(self._pair, has_gold), np.bincount(self._pair, has_gold & (one == other) & (one != truth))

    def witnesses_disagreement(self, n: Floats, different: Floats) -> Floats:
        """How often comparable graders differ from each pair on its items. NaN where they gave too few labels.

        It is the lower of their pooled rate and the rate of the closest one who labelled half of the items.
        """
        ratings = self._ratings
        item = ratings.item.astype(np.int64)
        _, answer = np.unique(item * len(ratings.values) + ratings.point, return_inverse=True)
        labels, matches = (self._meetings(column, np.ones(len(item))) for column in (item, answer))
        is_witness = labels > 0
        for member in self._members:
            is_witness[np.arange(len(n)), member] = False
        if ratings.metric != "nominal":
            score = ratings.score
            gap = self._meetings(item, score) - self._meetings(item, np.ones(len(item)), own=score)
            is_similar = np.abs(gap) <= labels * _SIMILAR_MEAN * np.ptp(ratings.values)
            is_witness &= is_similar & panel_of(ratings).is_kept
        # A third copy of the same labels vouches for nobody, unless the whole panel is of one mind.
        is_twin = (different == 0)[:, None] & (labels >= _MIN_ITEMS) & (matches == labels)
        is_witness &= ~is_twin | ~(is_witness & ~is_twin).any(axis=1, keepdims=True)

        witnessed = (labels * is_witness).sum(axis=1)
        pooled = 1 - ratio((matches * is_witness).sum(axis=1), witnessed)
        closest = np.where(is_witness & (labels >= n[:, None] / 2), 1 - ratio(matches, labels), 1).min(axis=1)
        return np.where(witnessed >= n / 2, np.minimum(pooled, closest), np.nan)

    def _by_grader(self, value: Floats, column: Ints | None = None) -> csr_array:
        column = self._ratings.item if column is None else column
        return csr_array((value, (self._ratings.grader, column)), shape=(self._ratings.n_graders, column.max() + 1))

    def _meetings(self, column: Ints, value: Floats, own: Floats | None = None) -> Floats:
        """For each pair and grader, the sum of `value` over the grader's labels that share a `column` with the pair's.

        Each of the pair's two labels counts for half, times its `own` value if given.
        """
        labels, pair = np.concatenate(self._labels), np.tile(self._pair, 2)
        halves = np.full(len(labels), 0.5) if own is None else own[labels] / 2
        theirs = csr_array((halves, (pair, column[labels])), shape=(len(self._members[0]), column.max() + 1))
        return (theirs @ self._by_grader(value, column).T).toarray()
