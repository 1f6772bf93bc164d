"""A simulated panel's labels for a whole rubric, in the long form that label files have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Floats
from rubric_pipeline.config.rubric import Dimension, Rubric
from rubric_pipeline.simulation.graders import SimulatedGrader, assign, grade
from rubric_pipeline.simulation.truth import Truth, bell_shares

__all__ = ["SimulatedGrader", "simulate_labels"]

_CORRELATION_OF_DIMENSIONS = 0.6
_CONTINUOUS_POINTS = 1001


def simulate_labels(
    rubric: Rubric,
    graders: Sequence[SimulatedGrader],
    n_items: int,
    seed: int,
    gold_items: int,
    graders_per_item: int | None = None,
    groups: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Labels (item_id, grader_id, dimension, score) and gold (item_id, dimension, score).

    An item's dimensions are correlated through its overall quality. Items are drawn independently, so gold, which
    holds the true scores of the first `gold_items`, is a random sample. For one seed and number of items the true
    scores are the same whoever grades them. Scores are integers unless a dimension is continuous.
    """
    items_rng, rng = np.random.default_rng(seed).spawn(2)
    overall = items_rng.normal(size=n_items) * np.sqrt(_CORRELATION_OF_DIMENSIONS)
    item, grader = np.nonzero(assign(n_items, len(graders), graders_per_item, rng, groups))
    given, true = [], []
    for dimension in rubric.dimensions:
        values = _values(dimension)
        trait = overall + items_rng.normal(size=n_items) * np.sqrt(1 - _CORRELATION_OF_DIMENSIONS)
        truth = Truth(trait, bell_shares(len(values)), values)
        given.append(values[grade(truth, graders, dimension.key, rng)[item, grader]])
        true.append(truth.score[:gold_items])

    ids = pd.Index([f"sim-{number:0{len(str(n_items))}d}" for number in range(1, n_items + 1)])
    names = pd.Index([each.name for each in graders])
    return _long(rubric, given, item_id=ids[item], grader_id=names[grader]), _long(
        rubric, true, item_id=ids[:gold_items]
    )


def _values(dimension: Dimension) -> Floats:
    if not dimension.is_continuous:
        return np.array(dimension.points)
    low, high = dimension.points
    decimals = 4 - int(np.floor(np.log10(high - low)))
    return np.linspace(low, high, _CONTINUOUS_POINTS).round(decimals).clip(low, high)


def _long(rubric: Rubric, scores: list[Floats], **ids: pd.Index) -> pd.DataFrame:
    score = np.column_stack(scores).ravel()
    is_whole = not any(dimension.is_continuous for dimension in rubric.dimensions)
    return pd.DataFrame(
        {name: each.repeat(len(scores)) for name, each in ids.items()}
        | {
            "dimension": pd.Index(rubric.keys)[np.tile(np.arange(len(scores)), len(scores[0]))],
            "score": score.astype(np.int64) if is_whole else score,
        }
    )
