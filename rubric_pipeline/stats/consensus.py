"""One score for each item from its graders' scores."""

import numpy as np

from rubric_pipeline.ratings import Floats, Ints, Ratings
from rubric_pipeline.stats.groups import grader_groups, median_by_group
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.pairs import commonest_column, point_counts
from rubric_pipeline.stats.panel import item_runs, panel_reference, sample_of_items

_PASSES = 10
_PRIOR_LABELS = 10
_FITTED_LABELS = 40_000
_FITTED_LABELS_A_GRADER = 200
_SIGNAL_OF_A_GUESSER = 0.25
"""Their scores are not only noisy: they move this much less with the item than the others' do."""
_DECIMALS = 9


def consensus(ratings: Ratings) -> Floats:
    """Each item's mean score, with graders' offsets removed and weights by their precision. NaN with no label.

    It lies within the range of the item's scores, so one score, or a unanimous one, is its own consensus.
    On a nominal dimension it is the commonest point, the lowest on a tie.
    """
    result = np.full(ratings.n_items, np.nan)
    if not len(ratings):
        return result
    starts = np.flatnonzero(np.r_[True, ratings.item[1:] != ratings.item[:-1]])
    if ratings.metric == "nominal":
        result[ratings.item[starts]] = ratings.values[commonest_column(point_counts(ratings))]
    else:
        result[ratings.item[starts]] = _mean(ratings, starts)
    return result


def _mean(ratings: Ratings, starts: Ints) -> Floats:
    offset, weight = offsets_and_weights(ratings)
    weighted = ratings.score
    weighted -= offset[ratings.grader]
    weights = weight[ratings.grader]
    weighted *= weights
    mean = np.add.reduceat(weighted, starts) / np.add.reduceat(weights, starts)
    lowest, highest = (ratings.values[end.reduceat(ratings.point, starts)] for end in (np.minimum, np.maximum))
    # Rounded, so that the order of a sum, which follows graders' names, cannot tip an exact half.
    return np.clip(mean.round(_DECIMALS), lowest, highest)


def offsets_and_weights(ratings: Ratings) -> tuple[Floats, Floats]:
    """What to subtract from each grader's scores, and how much each grader counts.

    Both are shrunk toward the typical grader's, so a grader with few labels is taken at their word. A grader who
    does not follow the rest gets no offset: a guesser drifts to the middle of the scale, which is not a bias.
    """
    sample = ratings.where(sample_of_items(ratings, _FITTED_LABELS, _FITTED_LABELS_A_GRADER))
    item = item_runs(sample.item)
    sample = sample.where(np.bincount(item)[item] > 1)
    offset, weight = np.zeros(ratings.n_graders), np.ones(ratings.n_graders)
    panel = panel_reference(sample)
    if panel.is_weak:
        return offset, weight

    item, grader, score = item_runs(sample.item), sample.grader.astype(np.intp), sample.score
    labels = np.bincount(grader, minlength=ratings.n_graders)
    is_corrected = panel.is_kept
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
