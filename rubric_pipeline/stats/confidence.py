"""Whether a model's stated confidence matches how often it is right."""

from dataclasses import dataclass

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.stats.intervals import ratio

N_BINS = 10


@dataclass(frozen=True)
class Reliability:
    """The arrays describe the bins that hold an answer."""

    edge_below: Floats
    edge_above: Floats
    n: Ints
    n_correct: Ints
    mean_confidence: Floats
    brier_score: float
    calibration_error: float


def reliability(levels: Floats, level: Ints, is_correct: Flags) -> Reliability:
    """The reliability table, Brier's score (1950) and the expected calibration error over ten bins of equal width.

    Each answer's confidence is `levels[level]`. Both figures are undefined, as NaN, without answers.
    """
    # Sums run over the sorted levels, so that not even their rounding depends on the order of the answers.
    order = np.argsort(levels)
    given = np.bincount(level, minlength=len(levels))[order]
    right = np.bincount(level[is_correct], minlength=len(levels))[order]
    levels, given, right = levels[order][given > 0], given[given > 0], right[given > 0]
    edges = np.arange(N_BINS + 1) / N_BINS
    bin_of = np.searchsorted(edges[1:-1], levels, side="right")
    n, n_correct, stated = (np.bincount(bin_of, each, N_BINS) for each in (given, right, given * levels))
    squared_error = right @ (1 - levels) ** 2 + (given - right) @ levels**2
    used = np.flatnonzero(n)
    return Reliability(
        edge_below=edges[used],
        edge_above=edges[used + 1],
        n=n[used].astype(np.int64),
        n_correct=n_correct[used].astype(np.int64),
        mean_confidence=stated[used] / n[used],
        brier_score=float(ratio(squared_error, len(level))),
        calibration_error=float(ratio(np.abs(stated - n_correct).sum(), len(level))),
    )
