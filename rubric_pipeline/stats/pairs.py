"""Counts over the pairs of labels that share an item."""

import numpy as np
from scipy.sparse import csr_array

from rubric_pipeline.ratings import Ints, Ratings


def by_item(item: Ints, column: Ints, n_columns: int) -> csr_array:
    """A row for each item with a label, and an entry of 1 for each label. `item` is sorted."""
    starts = np.flatnonzero(np.r_[len(item) > 0, item[1:] != item[:-1]])
    index = np.int32 if max(len(item), n_columns) < 2**31 else np.int64
    bounds = np.append(starts, len(item)).astype(index)
    return csr_array((np.ones(len(item)), column.astype(index), bounds), shape=(len(starts), n_columns))


def point_counts(ratings: Ratings) -> csr_array:
    """How often each item was given each point, for the items with a label."""
    counts = by_item(ratings.item, ratings.point, len(ratings.values))
    counts.sum_duplicates()
    return counts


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


def renumber(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct keys, ascending, and each key's position among them. Every key is below `size`."""
    if size > 4 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(size, dtype=bool)
    is_used[keys] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[keys]
