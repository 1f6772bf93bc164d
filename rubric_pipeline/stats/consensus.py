"""One score for each item from its graders' scores."""

import numpy as np

from rubric_pipeline.arrays import DECIMALS, Floats, Ints, look_up, run_numbers, run_starts
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.groups import grader_groups, median_by_group
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.pairs import commonest_column, point_counts
from rubric_pipeline.stats.panel import panel_of
from rubric_pipeline.stats.sampling import sample_for_fitting

_PASSES = 10
_PRIOR_LABELS = 10
_SIGNAL_OF_A_GUESSER = 0.25
"""Their scores are not only noisy: they move this much less with the item than the others' do."""


def consensus(ratings: Ratings, items: Ints | None = None) -> Floats:
    """Each item's mean score, with graders' offsets removed and weights by their precision. NaN with no label.

    It lies within the range of the item's scores, so one score, or a unanimous one, is its own consensus.
    On a nominal dimension it is the commonest point, the lowest on a tie. Given `items`, the others are left NaN.
    """
    result, own = np.full(ratings.n_items, np.nan), ratings if items is None else ratings.on_items(items)
    if not len(own):
        return result
    starts = run_starts(own.item)
    if ratings.metric == "nominal":
        result[own.item[starts]] = own.values[commonest_column(point_counts(own))]
    else:
        result[own.item[starts]] = _mean(own, starts, *offsets_and_weights(ratings))
    return result


def _mean(ratings: Ratings, starts: Ints, offset: Floats, weight: Floats) -> Floats:
    weighted = ratings.score
    weighted -= look_up(offset, ratings.grader)
    weights = look_up(weight, ratings.grader)
    weighted *= weights
    mean = np.add.reduceat(weighted, starts) / np.add.reduceat(weights, starts)
    lowest, highest = (look_up(ratings.values, end.reduceat(ratings.point, starts)) for end in (np.minimum, np.maximum))
    return np.clip(mean.round(DECIMALS), lowest, highest)


def offsets_and_weights(ratings: Ratings) -> tuple[Floats, Floats]:
    """What to subtract from each grader's scores, and how much each grader counts.

    Both are shrunk toward the typical grader's, so a grader with few labels is taken at their word. A grader who
    does not follow the rest gets no offset: a guesser drifts to the middle of the scale, which is not a bias.
    """
    sample = sample_for_fitting(ratings)
    offset, weight = np.zeros(ratings.n_graders), np.ones(ratings.n_graders)
    panel = panel_of(sample)
    if panel.is_weak:
        return offset, weight

    item, grader, score = run_numbers(sample.item), sample.grader.astype(np.intp), sample.score
    labels, is_corrected = sample.n_by_grader, panel.is_kept
    group = grader_groups(sample)[is_corrected]
    for _ in range(_PASSES):
        weights = weight[grader]
        weighted = weights * (score - offset[grader])
        others = (np.bincount(item, weighted)[item] - weighted) / (np.bincount(item, weights)[item] - weights)
        # Half a step: with a whole one, two graders would swap offsets for ever.
        moved = (offset + np.bincount(grader, score - others, len(offset)) / (labels + _PRIOR_LABELS)) / 2
        moved = moved[is_corrected]
        offset[is_corrected] = moved - median_by_group(moved, group, len(offset))[group]

        squares = np.bincount(grader, (score - offset[grader] - others) ** 2, len(offset))
        pooled = squares.sum() / len(score)
        if pooled < 1e-18:
            break
        variance = ratio(squares + _PRIOR_LABELS * pooled, labels + _PRIOR_LABELS) / pooled
        # About a third of the pooled variance is the others' noise and not the grader's own.
        weight = np.where(is_corrected | (labels == 0), 1, _SIGNAL_OF_A_GUESSER) / np.maximum(variance - 1 / 3, 1 / 4)
    return offset, weight
