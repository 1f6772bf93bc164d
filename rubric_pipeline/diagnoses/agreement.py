"""How well graders agree on each dimension, as a panel and two by two."""

from typing import Any

import numpy as np
import pandas as pd

from rubric_pipeline.diagnoses.columns import stacked
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Metric, Ratings
from rubric_pipeline.stats.alpha import Coincidences
from rubric_pipeline.stats.grader_pairs import grader_pairs
from rubric_pipeline.stats.intervals import Estimate
from rubric_pipeline.tables.agreement import AGREEMENT, GRADER_PAIRS
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.threads import for_each

_SOLID, _TENTATIVE, _WEAK = 0.8, 0.667, 0.4
_NEARLY_ALL = 0.85
_FAR_BELOW_CHANCE = -0.2


def measure_agreement(labels: Labels) -> Tables:
    """The tables `agreement` and `grader_pairs`, over all graders. Dimensions are never pooled."""
    rows = [{"dimension": key, **row} for key, row in for_each(_panel_agreement, labels.ratings).items()]
    pairs = stacked(for_each(_pair_columns, labels.ratings))
    for name in ("grader_a", "grader_b"):
        pairs[name] = pd.Categorical.from_codes(pairs[name], labels.graders)
    pairs["reason"] = pd.Categorical.from_codes(np.isnan(pairs["kappa"]).astype(int) - 1, ["no variation"])
    return {"agreement": frame(AGREEMENT, rows), "grader_pairs": frame(GRADER_PAIRS, pairs)}


def reading(alpha: Estimate, commonest_share: float) -> str:
    """Alpha in a word. The bounds of 0.8 and 0.667 are Krippendorff's."""
    if alpha.reason:
        return alpha.reason
    if alpha.value >= _TENTATIVE:
        return "solid" if alpha.value >= _SOLID else "tentative"
    if commonest_share >= _NEARLY_ALL:
        return "skewed"
    if alpha.high < 0 or alpha.value <= _FAR_BELOW_CHANCE:
        return "worse than chance"
    return "weak" if alpha.value >= _WEAK else "broken"


def _panel_agreement(ratings: Ratings) -> dict[str, Any]:
    coincidences = Coincidences(ratings)
    alpha = coincidences.alpha(ratings.metric)
    given = ratings.n_by_point
    commonest_share = given.max() / len(ratings) if len(ratings) else np.nan
    metrics: list[Metric] = [] if ratings.is_continuous else ["nominal"]
    if ratings.metric != "nominal":
        metrics += ["ordinal", "interval"]
    return {
        "metric": ratings.metric,
        "n_items": coincidences.n_items,
        "n_paired_items": coincidences.n_paired_items,
        "n_labels": len(ratings),
        "n_graders": np.count_nonzero(ratings.n_by_grader),
        "alpha": alpha.value,
        "alpha_low": alpha.low,
        "alpha_high": alpha.high,
        **{
            f"alpha_{each}": alpha.value if each == ratings.metric else coincidences.alpha_point(each)
            for each in metrics
        },
        "exact": coincidences.exact,
        **dict(zip(("exact_low", "exact_high"), map(float, coincidences.exact_limits), strict=True)),
        "exact_by_chance": coincidences.exact_by_chance,
        "commonest_score": ratings.values[given.argmax()] if len(ratings) else np.nan,
        "commonest_share": commonest_share,
        "reading": reading(alpha, commonest_share),
        "reason": alpha.reason,
    }


def _pair_columns(ratings: Ratings) -> dict[str, np.ndarray]:
    pairs = grader_pairs(ratings)
    return {
        "grader_a": pairs.first,
        "grader_b": pairs.second,
        "n": pairs.n.astype(np.int64),
        "exact": 1 - pairs.n_different / pairs.n,
        "kappa": pairs.kappa,
        "weighted_kappa": pairs.weighted.value,
        "weighted_kappa_low": pairs.weighted.low,
        "weighted_kappa_high": pairs.weighted.high,
    }
