"""Steps: when a grader gives the next point up, how much better does the reference find the item?

Everything is in positions on the scale, so neighbouring points are 1 apart. Step k lies between points k and k + 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from rubric_pipeline.arrays import Floats, Ints, run_numbers
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.intervals import ratio

_PRIOR_LABELS_OF_POINT = 20
_PRIOR_LABELS_OF_DIMENSION = 100
_LEAST_VARIANCE = 0.02
_EXPECTED_RANGE = (0.05, 1.0)
_MARGIN = 0.2

# A standard normal cut into slices, and the chance of each slice of a second normal given the first's.
_EDGES = np.concatenate([[-np.inf], np.linspace(-3.2, 3.2, 65), [np.inf]])
_CENTRES = np.linspace(-3.25, 3.25, 66)
_BELOW = ndtr(_EDGES)
_CORRELATIONS = np.linspace(0.1, 0.98, 23)[:, None, None]
_KERNELS = np.diff(ndtr((_EDGES - _CORRELATIONS * _CENTRES[:, None]) / np.sqrt(1 - _CORRELATIONS**2)))


@dataclass(frozen=True)
class Steps:
    """Arrays with a row for each grader and a column for each step, unless said otherwise."""

    labels: Ints
    """How many labels each grader gave at each point."""
    observed: Floats
    """The mean reference at the higher point less that at the lower. 0 where `precision` is."""
    expected: Floats
    """What it would be if the grader's points, in the shares they use them, were cuts of one noisy judgement."""
    precision: Floats
    """One over the variance of `observed`. 0 where there is no step to measure."""
    scatter: Floats
    """The mean squared distance from the grader's cut to the reference, on items that they gave either point."""
    clustering: Floats
    """For each step, the factor by which labels on one item widen the variance of the panel's pooled step."""
    variance: float
    """Of the reference, among the items that one grader gave one point."""
    slope: float
    """Of the reference on the score, within graders: the typical step. NaN if no grader gave two scores."""
    slope_error: float


def measure_steps(ratings: Ratings, reference: Floats, offset: Floats) -> Steps:
    """The steps of one or more labels, given each label's reference and each grader's offset from it."""
    n_points = len(ratings.values)
    cell = ratings.grader.astype(np.intp) * n_points + ratings.point
    labels = np.bincount(cell, minlength=ratings.n_graders * n_points).reshape(-1, n_points)
    mean = np.bincount(cell, reference, labels.size).reshape(labels.shape) / np.maximum(labels, 1)
    residual = reference - mean.ravel()[cell]
    squares = np.bincount(cell, residual**2, labels.size).reshape(labels.shape).astype(float)
    freedom = np.maximum(labels - 1, 0)
    variance = max(squares.sum() / max(freedom.sum(), 1), _LEAST_VARIANCE)
    variance_of_mean = _shrunk_variance(squares, freedom, variance) / np.maximum(labels, 1)

    # A generous grader's lowest cut falls among items that everyone else gives the lowest score. No step shows there.
    cut = np.arange(n_points - 1) + 0.5 - offset[:, None]
    is_measured = (labels[:, :-1] > 0) & (labels[:, 1:] > 0) & (cut > _MARGIN) & (cut < n_points - 1 - _MARGIN)
    precision = is_measured / (variance_of_mean[:, :-1] + variance_of_mean[:, 1:])
    centred = np.arange(n_points) - (labels @ np.arange(n_points) / np.maximum(labels.sum(1), 1))[:, None]
    covariance, spread = (labels * centred * mean).sum(), (labels * centred**2).sum()
    expected = np.clip(np.diff(_expected_means(labels, covariance, reference)), *_EXPECTED_RANGE)
    from_cut = sum(squares[:, side] + labels[:, side] * (mean[:, side] - cut) ** 2 for side in np.s_[:-1, 1:])
    return Steps(
        labels=labels,
        observed=np.diff(mean) * is_measured,
        expected=expected,
        precision=precision,
        scatter=from_cut / np.maximum(labels[:, :-1] + labels[:, 1:], 1),
        clustering=_clustering(run_numbers(ratings.item), cell, residual, labels, expected, precision),
        variance=variance,
        slope=float(ratio(covariance, spread)),
        slope_error=float(np.sqrt(ratio(max(variance, reference.var()), spread))),
    )


def _shrunk_variance(squares: Floats, freedom: Ints, overall: float) -> Floats:
    of_point = (squares.sum(0) + _PRIOR_LABELS_OF_DIMENSION * overall) / (freedom.sum(0) + _PRIOR_LABELS_OF_DIMENSION)
    return (squares + _PRIOR_LABELS_OF_POINT * of_point) / (freedom + _PRIOR_LABELS_OF_POINT)


def _expected_means(labels: Ints, covariance: float, reference: Floats) -> Floats:
    """The mean reference in each cell under a Gaussian copula (the polychoric model) with the panel's covariance.

    A healthy step is not always near 1. It shortens with noise, and most beside a point that holds most of the items,
    since many who give the rarer point have merely slipped.
    """
    quantiles = np.sort(reference)[(ndtr(_CENTRES) * len(reference)).astype(int)]
    integrals = np.pad(np.cumsum(_KERNELS @ quantiles * np.diff(_BELOW), axis=1), ((0, 0), (1, 0)))
    given = labels.sum(1, keepdims=True)
    below = np.pad(labels.cumsum(1), ((0, 0), (1, 0))) / np.maximum(given, 1)

    # The covariance of a label with the reference is a sum over its cuts, and rises with the correlation.
    cuts, weights = below[:, 1:-1].ravel(), given.repeat(labels.shape[1] - 1)
    at = np.interp(cuts, _BELOW, np.arange(len(_BELOW)))
    slice_, part = np.minimum(at.astype(int), len(_BELOW) - 2), at % 1
    cuts_at_edge = np.bincount(slice_, weights * (1 - part), len(_BELOW))
    cuts_at_edge += np.bincount(slice_ + 1, weights * part, len(_BELOW))
    covariances = (integrals[:, -1:] * _BELOW - integrals) @ cuts_at_edge
    integral = integrals[np.argmin(np.abs(covariances - covariance))]
    return np.diff(np.interp(below, _BELOW, integral)) / np.maximum(np.diff(below), 1e-12)


def _clustering(item: Ints, cell: Ints, residual: Floats, labels: Ints, expected: Floats, precision: Floats) -> Floats:
    """The pooled step's variance clustered by item, over its variance with independent labels; at least 1."""
    n_points = labels.shape[1]
    place = item * n_points + cell % n_points

    def by_item(padding: tuple[int, int]) -> Floats:
        weight = np.pad(expected * precision, ((0, 0), padding)) / np.maximum(labels, 1)
        sums = np.bincount(place, weight.ravel()[cell] * residual, (item[-1] + 1) * n_points)
        return np.asarray(sums, dtype=float).reshape(-1, n_points)

    influence = by_item((1, 0))[:, 1:] - by_item((0, 1))[:, :-1]
    return np.fmax(ratio((influence**2).sum(0), (expected**2 * precision).sum(0)), 1)
