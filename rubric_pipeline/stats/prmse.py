"""How much of the true scores a judge explains, when the people who stand for the truth are noisy too."""

import numpy as np

from rubric_pipeline.arrays import Floats
from rubric_pipeline.ratings import Ratings


def prmse(people: Ratings, judge: Floats) -> float:
    """The proportional reduction in mean squared error (Loukina and others, 2020).

    `judge` has a score for each item, or NaN. Undefined, as NaN, on a nominal scale, with fewer than two items, with no
    item that two people scored, or where true scores do not appear to vary. Being an estimate, it can exceed 1.
    """
    people = people.where(~np.isnan(judge[people.item]))
    items, item, size = np.unique(people.item, return_inverse=True, return_counts=True)
    n_items, n_labels, score = len(items), len(people), people.score
    if people.metric == "nominal" or n_items < 2 or n_labels == n_items or (score == score[0]).all():
        return np.nan
    mean = np.bincount(item, score) / size
    error_variance = ((score - mean[item]) ** 2).sum() / (n_labels - n_items)
    between = size @ (mean - score.mean()) ** 2
    true_variance = (between - (n_items - 1) * error_variance) / (n_labels - size @ size / n_labels)
    true_squared_error = (size @ (mean - judge[items]) ** 2 - n_items * error_variance) / n_labels
    return float(1 - true_squared_error / true_variance) if true_variance > 1e-12 * score.var() else np.nan
