"""How near each grader's scores are to a reference."""

import numpy as np
from scipy.special import stdtrit

from rubric_pipeline.arrays import Flags, Floats
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import ratio, wilson
from rubric_pipeline.stats.kappa import kappas


def accuracy(tables: Crosstabs, ratings: Ratings) -> dict[str, Floats]:
    """Each table's figures by name, `a` being the reference. NaN for an empty table.

    Those that need a distance between scores are NaN on a nominal dimension. Within one means the next point of the
    scale, whatever the gap to it; on a continuous scale, a difference of at most 1.
    """
    is_nominal, n = ratings.metric == "nominal", tables.n
    kappa = kappas(tables, is_nominal=is_nominal)
    error = tables.b - tables.a
    apart = error if ratings.is_continuous else np.subtract(*np.searchsorted(tables.values, [tables.b, tables.a]))
    bias, squares = tables.mean(error), tables.total(tables.centred(error) ** 2)
    # One more error of the scale's finest step keeps the interval open where all those seen are equal.
    finest = 0 if ratings.is_continuous else np.diff(tables.values).min()
    distinct, position = np.unique(n, return_inverse=True)
    margin = stdtrit(distinct - 1, 0.975)[position] * np.sqrt(ratio(squares + finest**2, n * (n - 1)))
    ordered = {
        **_share("within_one", tables, np.abs(apart) <= 1 + 1e-9),
        "bias": bias,
        "bias_low": bias - margin,
        "bias_high": bias + margin,
        "residual_sd": np.sqrt(ratio(squares, n - 1)),
    }
    return {name: np.full(len(n), np.nan) if is_nominal else figure for name, figure in ordered.items()} | {
        **_share("exact", tables, error == 0),
        "weighted_kappa": kappa.value,
        "weighted_kappa_low": kappa.low,
        "weighted_kappa_high": kappa.high,
    }


def _share(name: str, tables: Crosstabs, is_near: Flags) -> dict[str, Floats]:
    low, high = wilson(tables.total(is_near), tables.n)
    return {name: tables.mean(is_near), f"{name}_low": low, f"{name}_high": high}
