"""Fixed samples of whole items, on which the costlier figures are fitted."""

import numpy as np

from rubric_pipeline.arrays import run_numbers, starts_run
from rubric_pipeline.ratings import Ratings

_FITTED_LABELS = 40_000
_FITTED_LABELS_A_GRADER = 200
_GOLDEN_RATIO_32 = np.uint32(2_654_435_769)


def sample_of_items(ratings: Ratings, labels_in_all: int, labels_a_grader: int) -> Ratings:
    """About so many labels, with more items where a grader would be left with too few."""
    if len(ratings) <= labels_in_all:
        return ratings
    labels = ratings.n_by_grader
    share = np.maximum(labels_in_all / len(ratings), labels_a_grader / np.maximum(labels, 1))
    limit = (np.minimum(share, 1) * np.iinfo(np.uint32).max).astype(np.uint32)
    # Fibonacci hashing spreads the sample evenly, and no period in a grading plan lines up with it.
    draw = np.arange(ratings.n_items, dtype=np.uint32) * _GOLDEN_RATIO_32
    near = ratings.on_items(np.flatnonzero(draw <= limit[labels > 0].max()))
    drawn = near.item[draw[near.item] <= limit[near.grader]]
    return near.on_items(drawn[starts_run(drawn)])


def shared(ratings: Ratings) -> Ratings:
    """The labels of the items that have two or more."""
    item = run_numbers(ratings.item)
    return ratings.where(np.bincount(item)[item] > 1)


def sample_for_fitting(ratings: Ratings) -> Ratings:
    """The labels from which graders' offsets and weights are estimated."""
    return shared(sample_of_items(ratings, _FITTED_LABELS, _FITTED_LABELS_A_GRADER))
