"""What each two graders gave the items that they share."""

from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add
from weakref import WeakKeyDictionary

import numpy as np

from rubric_pipeline.arrays import BLOCK, Floats, Ints, narrowest, renumber
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.kappa import Kappas, kappas, mismatch_by_chance
from rubric_pipeline.stats.pairs import by_item

MIN_SHARED_ITEMS = 5
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class GraderPairs:
    """An entry for each two graders with five or more items in common, ordered by `first` and then `second`."""

    first: Ints
    second: Ints
    n: Floats
    n_different: Floats
    different_by_chance: Floats
    """The share of items on which they would differ if each kept their habits and ignored the item."""
    weighted: Kappas

    @property
    def kappa(self) -> Floats:
        """Cohen's kappa (1960). Undefined where chance alone would always agree."""
        return 1 - ratio(self.n_different, self.n * self.different_by_chance)


_PAIRS: WeakKeyDictionary[Ratings, GraderPairs] = WeakKeyDictionary()


def grader_pairs(ratings: Ratings) -> GraderPairs:
    """Every two graders' agreement. Computed once for each `Ratings` object: do not write to its arrays."""
    if ratings not in _PAIRS:
        first, second, n, different, by_chance, *weighted = map(np.concatenate, zip(*_blocks(ratings), strict=True))
        _PAIRS[ratings] = GraderPairs(first, second, n, different, by_chance, Kappas(*weighted))
    return _PAIRS[ratings]


def _blocks(ratings: Ratings) -> list[tuple[np.ndarray, ...]]:
    """The figures of `GraderPairs`, for a few first graders at a time so that memory stays bounded.

    With a column for each grader and point, the product of the items' matrix with itself holds every two graders'
    table, and only the cells that occur.
    """
    size, n_graders = len(ratings.values), ratings.n_graders
    n_keys = max(n_graders, 1) * size
    keys, column = renumber(ratings.grader.astype(narrowest(n_keys)) * size + ratings.point, n_keys)
    grader, score = keys.astype(np.int64) // size, ratings.values[keys % size]
    # A product jumps about among its items, so it is quickest on a few at a time, if adding up the parts costs less.
    cuts = np.searchsorted(ratings.item, ratings.item[:: max(BLOCK, len(keys) ** 2)])
    rows = [slice(*each) for each in pairwise([0, *cuts[1:], len(ratings)])]
    parts = [(labels := by_item(ratings.item[each], column[each], len(keys)), labels.T.tocsr()) for each in rows]
    cells_at_most = np.minimum(sum(columns @ np.diff(labels.indptr) for labels, columns in parts), len(keys))
    block = np.cumsum(np.bincount(grader, cells_at_most))[grader] // _CELLS_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(block)) + 1), len(keys)]
    found: list[tuple[np.ndarray, ...]] = []
    for start, end in pairwise(edges):
        cells = reduce(add, (columns[start:end] @ labels for labels, columns in parts)).tocoo()
        is_ordered = grader[start:end][cells.row] < grader[cells.col]
        one, other, count = cells.row[is_ordered] + start, cells.col[is_ordered], cells.data[is_ordered]
        pairs, pair = renumber(grader[one] * n_graders + grader[other], n_graders**2)
        is_shown = np.bincount(pair, count, len(pairs)) >= MIN_SHARED_ITEMS
        number = np.cumsum(is_shown) - 1
        tables = Crosstabs(number[pair], score[one], score[other], count, ratings.values, int(is_shown.sum()))
        tables = tables.where(is_shown[pair])
        weighted = kappas(tables, is_nominal=ratings.metric == "nominal")
        found.append(
            (
                *np.divmod(pairs[is_shown], max(n_graders, 1)),
                tables.n,
                tables.total(tables.a != tables.b),
                mismatch_by_chance(tables, tables.a, tables.b),
                weighted.value,
                weighted.low,
                weighted.high,
            )
        )
    return found
