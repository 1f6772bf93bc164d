"""Counts over the pairs of labels that share an item."""

import numpy as np
from scipy.sparse import csr_array

from rubric_pipeline.arrays import Floats, Ints, narrowest, run_starts
from rubric_pipeline.ratings import Ratings


def by_item(item: Ints, column: Ints, n_columns: int, count: Floats | None = None) -> csr_array:
    """A row for each item with a label, and an entry of 1, or of `count`, for each label. `item` is sorted."""
    starts = run_starts(item)
    index = np.int32 if max(len(item), n_columns) < 2**31 else np.int64
    bounds, count = np.append(starts, len(item)).astype(index), np.ones(len(item)) if count is None else count
    return csr_array((count, column.astype(index, copy=False), bounds), shape=(len(starts), n_columns))


def point_counts(ratings: Ratings) -> csr_array:
    """How often each item was given each point, for the items with a label."""
    bits = len(ratings.values).bit_length()
    cells = ratings.item.astype(narrowest((ratings.n_items + 1) << bits))
    cells <<= bits
    cells |= ratings.point
    cells.sort()
    starts = run_starts(cells)
    cells, count = cells.take(starts), np.diff(starts, append=len(cells)).astype(float)
    return by_item(cells >> bits, cells & ((1 << bits) - 1), len(ratings.values), count)


def commonest_column(counts: csr_array) -> Ints:
    """The column with the largest count in each row, the first on a tie; -1 for an empty row."""
    last, is_filled = counts.shape[1] - 1, np.diff(counts.indptr) > 0
    ranked = counts.data.astype(np.int64) * (last + 1) + (last - counts.indices)
    column = np.full(len(is_filled), -1)
    column[is_filled] = last - np.maximum.reduceat(ranked, counts.indptr[:-1][is_filled]) % (last + 1)
    return column


def pair_counts(ratings: Ratings) -> Ints:
    """How many unordered pairs of labels on one item are {a, b}, for a scale of K points.

    The result is (K, K) and symmetric: [a, b] and [b, a] each hold the whole count, so the upper triangle with the
    diagonal sums to the number of pairs.
    """
    counts = point_counts(ratings)
    pairs = (counts.T @ counts).toarray()
    np.fill_diagonal(pairs, (pairs.diagonal() - counts.sum(axis=0)) / 2)
    return pairs.astype(np.int64)
