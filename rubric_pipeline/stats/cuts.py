"""Whether graders put the cut between two points in different places, beyond being generous or harsh throughout.

Everything is in positions on the scale. Cut k lies between points k and k + 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chndtr

from rubric_pipeline.arrays import Floats, renumber, run_numbers
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.intervals import ratio

_LEAST_POINTS = 4
"""With fewer, moving one cut cannot be told from an offset and moving another."""
_LEVEL = 0.01
_TOLERATED_SPREAD = 0.15
_MOST_OFFSET = 0.5
_ERROR_OF_OFFSET = 0.7
_MOST_SLOPE = 0.2
_LEAST_SHARE_MOVED = 0.05
_LEAST_LABELS = 30
_LEAST_ERROR = 0.03


@dataclass(frozen=True)
class OpenCut:
    """A cut that graders place differently."""

    cut: int
    spread: float
    """Twice the standard deviation of where they put it: with two camps, how far apart the camps are."""


def find_open_cut(ratings: Ratings, n_families: int) -> OpenCut | None:
    """The cut on which graders differ most, if significantly more than by a standard deviation of 0.15 points.

    The test is Cochran's Q against a noncentral chi-square, Bonferroni-corrected over the cuts and over the run's
    `n_families` such calls. It needs four points, and two graders who share items and agree on the other cuts.
    """
    n_cuts = len(ratings.values) - 1
    if n_cuts + 1 < _LEAST_POINTS or not len(ratings):
        return None
    threshold, precision, typical = _thresholds(ratings)
    found = []
    for cut in range(n_cuts):
        weight = precision * (np.arange(n_cuts) != cut)
        total = weight.sum(1)
        offset = ratio((weight * threshold).sum(1), total)
        along = np.arange(n_cuts) - ratio(weight @ np.arange(n_cuts), total)[:, None]
        leverage = (weight * along**2).sum(1)
        slope = ratio((weight * along * threshold).sum(1), leverage)
        # A grader who keeps to the middle of the scale moves every cut, and says nothing about this one's text.
        is_compared = (np.abs(offset) < _MOST_OFFSET) & (np.abs(slope) < _MOST_SLOPE) & (precision[:, cut] > 0)
        if is_compared.sum() < 2:
            continue
        residual = threshold[:, cut] - offset
        # A shifted grader's cuts fall between the median grader's, where the items' distribution is only guessed at.
        variance = ratio(1, precision[:, cut]) + ratio(1, total) + (_ERROR_OF_OFFSET * offset) ** 2
        chance, spread = _heterogeneity(residual[is_compared], variance[is_compared])
        # Beside a point that is hardly used, a whole point's difference may move next to no items.
        moved = np.interp(cut + 1 + np.array([threshold[:, cut], offset])[:, is_compared], range(n_cuts + 2), typical)
        if chance < _LEVEL / (n_families * n_cuts) and np.ptp(moved[0] - moved[1]) >= _LEAST_SHARE_MOVED:
            found.append((chance, -spread, cut))
    return OpenCut(min(found)[2], -min(found)[1]) if found else None


def _thresholds(ratings: Ratings) -> tuple[Floats, Floats, Floats]:
    """How much more each grader demands at each cut than the median grader; its precision, 0 if it is unmeasured;
    and the median grader's share of labels below each point, and below none and all."""
    n_points, item = len(ratings.values), run_numbers(ratings.item)
    size = np.bincount(item)[item]
    is_shared = size > 1
    item, size, point = item[is_shared], size[is_shared], ratings.point[is_shared]
    present, grader = renumber(ratings.grader[is_shared], ratings.n_graders)
    is_measured = np.bincount(grader, minlength=len(present)) >= _LEAST_LABELS
    if is_measured.sum() < 2:
        return np.zeros((0, n_points - 1)), np.zeros((0, n_points - 1)), np.zeros(n_points + 1)

    # An item's mean includes the grader's own label, which hides 1/size of their difference from the rest.
    exposure = np.bincount(grader, 1 - 1 / size)[is_measured] / (1 - 1 / len(present))
    excess, error = np.empty((2, is_measured.sum(), n_points - 1))
    for cut in range(n_points - 1):
        is_above = point > cut
        difference = is_above - np.bincount(item, is_above)[item] / size
        excess[:, cut] = np.bincount(grader, difference)[is_measured] / exposure
        error[:, cut] = np.sqrt(np.bincount(grader, difference**2)[is_measured] + 0.5) / exposure

    below = np.bincount(point, minlength=n_points).cumsum()[:-1] / len(point) - excess
    typical = np.maximum.accumulate(np.clip([0, *np.median(below, axis=0), 1], 0, 1))
    edges = np.arange(n_points + 1) - 0.5
    low, place, high = (np.interp(below + errors * error, typical, edges) for errors in (-2, 0, 2))
    is_used = np.minimum(typical, 1 - typical)[1:-1] > 0
    return place - edges[1:-1], is_used * (high > low) / (((high - low) / 4) ** 2 + _LEAST_ERROR**2), typical


def _heterogeneity(residual: Floats, variance: Floats) -> tuple[float, float]:
    """The chance of residuals this far apart if their true spread is the tolerated one; and twice their spread."""
    weight = 1 / variance
    q = weight @ (residual - np.average(residual, weights=weight)) ** 2
    scale, freedom = weight.sum() - weight @ weight / weight.sum(), len(weight) - 1
    chance = 1 - chndtr(q, freedom, _TOLERATED_SPREAD**2 * scale)
    return float(chance), 2 * float(np.sqrt(max(q - freedom, 0) / weight.sum()))
