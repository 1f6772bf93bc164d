"""Graders whose labels are another's, and what they do to alpha."""

from typing import Any

import numpy as np
import pandas as pd

from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.stats.alpha import alpha, alpha_point
from rubric_pipeline.stats.copies import copies
from rubric_pipeline.stats.grader_pairs import grader_pairs
from rubric_pipeline.tables.calibration import COPIES
from rubric_pipeline.tables.declare import frame


def find_copies(labels: Labels) -> pd.DataFrame:
    """The table `copies`."""
    return frame(COPIES, [row for key in labels.rubric.keys for row in _rows(labels, key)])


def _rows(labels: Labels, key: str) -> list[dict[str, Any]]:
    ratings = labels.ratings[key]
    named = copies(ratings, labels.gold[key], len(labels.rubric.keys))
    if not len(named):
        return []
    pairs = grader_pairs(ratings)
    first, second = pairs.first[named], pairs.second[named]
    # Of each pair the one with fewer labels goes. Their scores settle a tie, so that their names do not.
    order = np.lexsort(
        [np.bincount(ratings.grader, each) for each in (ratings.item * (ratings.point + 1.0), ratings.point, None)]
    )
    rank = np.argsort(order)
    is_kept = np.ones(ratings.n_graders, dtype=bool)
    is_kept[np.where(rank[first] < rank[second], first, second)] = False
    with_both, without = alpha_point(ratings), alpha(ratings.by_graders(is_kept))
    shared = {"dimension": key, "alpha": with_both, "alpha_without": without.value, "reason": without.reason}
    columns = labels.graders[first], labels.graders[second], pairs.n[named], pairs.n_different[named]
    return [
        shared | {"grader_a": a, "grader_b": b, "n": int(n), "n_different": int(different)}
        for a, b, n, different in zip(*columns, strict=True)
    ]
