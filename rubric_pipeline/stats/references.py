"""Each grader's scores beside a reference: gold, or the rest of the panel. In the tables, `a` is the reference."""

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints, look_up, renumber, run_numbers
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.groups import median_by_group
from rubric_pipeline.stats.pairs import point_counts
from rubric_pipeline.stats.panel import panel_of


def against_gold(ratings: Ratings, gold: Floats, gold_items: Flags | None = None) -> Crosstabs:
    """A table for each grader, over the items that have gold and, if it is given, that `gold_items` marks."""
    checked = ratings.with_gold(gold if gold_items is None else np.where(gold_items, gold, np.nan))
    return _tables(checked, gold[checked.item])


def against_panel(ratings: Ratings, group: Ints) -> Crosstabs:
    """A table for each grader, over the items that others scored too. `group` is each grader's.

    The reference is the others' weighted mean as the group's median grader would give it, at the nearest point of
    the scale. On a nominal dimension it is the others' commonest score, where there is one.
    """
    if ratings.metric == "nominal":
        reference = _others_commonest(ratings)
    else:
        panel = panel_of(ratings)
        typical_offset = median_by_group(panel.offset[panel.is_kept], group[panel.is_kept], ratings.n_graders)
        reference = panel.reference(ratings) + look_up(typical_offset[group], ratings.grader)
    has = ~np.isnan(reference)
    return _tables(ratings.where(has), reference[has])


def _tables(ratings: Ratings, reference: Floats) -> Crosstabs:
    values, size, grader = ratings.values, len(ratings.values), ratings.grader.astype(np.int64)
    if ratings.is_continuous:
        reference = reference.clip(values[0], values[-1])
        return Crosstabs(grader, reference, ratings.score, np.ones(len(grader)), values, ratings.n_graders)
    nearest = _nearest_point(values, reference, ratings.item)
    cells, cell = renumber((grader * size + nearest) * size + ratings.point, ratings.n_graders * size * size)
    count = np.bincount(cell, minlength=len(cells)).astype(float)
    a, b = values[cells // size % size], values[cells % size]
    return Crosstabs(cells // size**2, a, b, count, values, ratings.n_graders)


def _nearest_point(values: Floats, score: Floats, item: Ints) -> Ints:
    # A half goes up on every other item. Always going one way would make every grader look harsh, or generous.
    return np.searchsorted((values[1:] + values[:-1]) / 2, score + np.where(item & 1, 1e-9, -1e-9))


def _others_commonest(ratings: Ratings) -> Floats:
    """For each label, the score that the item's other labels give most often. NaN on a tie, or with no other."""
    if not len(ratings):
        return np.empty(0)
    counts = point_counts(ratings)
    distinct = np.diff(counts.indptr)
    order = np.lexsort((-counts.data, np.repeat(np.arange(len(distinct)), distinct)))
    # Taking one label away can only reorder an item's three commonest scores.
    ranks = np.arange(3)
    top = order[np.minimum(counts.indptr[:-1, None] + ranks, len(order) - 1)]
    item = run_numbers(ratings.item)
    point = counts.indices[top][item]
    votes = np.where(ranks < distinct[:, None], counts.data[top], 0).astype(np.int32)[item]
    votes -= point == ratings.point[:, None]
    is_best = votes == np.maximum(votes.max(axis=1, keepdims=True), 1)
    return np.where(is_best.sum(axis=1) == 1, ratings.values[(point * is_best).max(axis=1)], np.nan)
