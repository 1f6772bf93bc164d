"""The step test: which neighbouring points are not told apart, and by whom.

A step is judged as a share of the expected one: about 1 when healthy, and 0 when the choice between the two points
has nothing to do with the item. The thresholds were set on simulated panels; docs/methods/anchors.md has the rates.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.stats.intervals import Z_95, ratio
from rubric_pipeline.stats.steps import Steps

_LEVEL = 0.0125
_PRIOR_INFORMATION = 10
_LEAST_LABELS_A_SIDE = 5
_MOST_GRADERS = 0.6

# Shares of a healthy step.
_CONFUSED_SHARE = 0.35
_CONFUSED_SHARE_FOR_GRADER = 0.3
_CLEARING_SHARE = 0.9
_ALLOWANCE_AT_ENDS = 0.8

# Steps, in scale points.
_LONGEST_STEP_ASKED = 0.7
_LEAST_OTHER_STEPS = 0.3
_LEAST_EXPECTED_FOR_GRADER = 0.25
_CENTRAL_STEP = 1.4

# Stray clicks also flatten the step between two rare points, but they land on items from all over the scale.
_MOST_SCATTER = 1.5
_MOST_SCATTER_FOR_GRADER = 1.25
_MOST_SCATTER_IN_VARIANCES = 3


@dataclass(frozen=True)
class Pooled:
    """Sums over some graders' steps, from which they are regressed on the expected ones, through the origin."""

    product: Floats
    weight: Floats
    information: Floats

    @property
    def share(self) -> Floats:
        return ratio(self.product, self.information)

    @property
    def share_error(self) -> Floats:
        return np.sqrt(ratio(1, self.information))

    @property
    def shrunk_share(self) -> Floats:
        """Drawn toward 1 where there is little to go on, and never above it: a yardstick for another step."""
        return np.clip((self.product + _PRIOR_INFORMATION) / (self.information + _PRIOR_INFORMATION), 0, 1)

    @property
    def step(self) -> Floats:
        """The weighted mean step, in scale points."""
        return ratio(self.product, self.weight)

    @property
    def step_error(self) -> Floats:
        return ratio(np.sqrt(self.information), self.weight)

    def total(self) -> "Pooled":
        return Pooled(self.product.sum(0), self.weight.sum(0), self.information.sum(0))

    def others(self, axis: int) -> "Pooled":
        """For each entry, the sums over the other graders (axis 0) or the other steps (axis -1)."""
        return Pooled(*(each.sum(axis, keepdims=True) - each for each in (self.product, self.weight, self.information)))


@dataclass(frozen=True)
class Confusions:
    by_panel: Flags
    """For each step, whether the panel as a whole does not make it."""
    by_grader: Flags
    """For each grader and step, whether they do not make it though the rest do."""
    is_testable: Flags
    """For each step, whether there are labels enough that a confusion of the whole panel would be found more often
    than not."""


def pool(steps: Steps, graders: Ints | None = None) -> Pooled:
    """The steps of the whole panel, or of the graders with these numbers."""
    if graders is None:
        return _each_grader(steps, 1 / steps.clustering).total()
    return _each_grader(steps, np.isin(np.arange(len(steps.labels)), graders)[:, None].astype(float)).total()


def find_confusions(steps: Steps, n_families: int) -> Confusions:
    """Tests every step, with a Bonferroni correction over them and over the run's `n_families` such calls.

    Nothing is named on a two-point scale, or where the other steps are short too: no pair then stands out.
    """
    level = _LEVEL / (n_families * len(steps.clustering))
    each, panel = _each_grader(steps), pool(steps)
    # Where the other steps are short too the model fits less well, so less is asked.
    healthy = _healthy_share(panel) * np.sqrt(np.clip(np.nan_to_num(panel.others(-1).step, nan=1), 0, 1))
    scatter = ratio((steps.scatter * each.information).sum(0), each.information.sum(0))
    is_flat = _is_flat(panel, healthy, level, _CONFUSED_SHARE)
    is_flat &= scatter < max(_MOST_SCATTER, _MOST_SCATTER_IN_VARIANCES * steps.variance)

    rest, is_tried = each.others(0), _is_tried(steps, each)
    gap, gap_error = rest.share - each.share, np.hypot(rest.share_error, each.share_error)
    differs = is_tried & (rest.share > _CONFUSED_SHARE * healthy) & (gap > Z_95 * gap_error)
    # One busy grader can flatten the pooled step alone.
    is_culprit = is_flat & differs & (rest.share > _CLEARING_SHARE * healthy)
    alone = differs & _is_flat_alone(each, rest, level / max(is_tried.any(1).sum(), 1))
    # Where most graders look alike, those who pass the test are only the ones with the most labels.
    is_common = (is_tried & (each.share < _CONFUSED_SHARE * healthy)).sum(0) > _MOST_GRADERS * (
        steps.precision > 0
    ).sum(0)
    by_panel = (is_flat | (alone.any(0) & is_common)) & ~is_culprit.any(0)

    # A confused panel is a flat reference, also for the next step of a grader whose scores are shifted.
    is_near_panel = np.convolve(by_panel, np.ones(3))[1:-1] > 0
    return Confusions(by_panel, is_culprit | (alone & ~is_near_panel), healthy + ndtri(level) * panel.share_error > 0)


def _is_tried(steps: Steps, each: Pooled) -> Flags:
    """For each grader and step, whether a flat one could be put down to their confusing the two points."""
    is_tried = (
        (steps.precision > 0)
        & (np.minimum(steps.labels[:, :-1], steps.labels[:, 1:]) >= _LEAST_LABELS_A_SIDE)
        & (steps.expected > _LEAST_EXPECTED_FOR_GRADER)
        & (steps.scatter < max(_MOST_SCATTER_FOR_GRADER, _MOST_SCATTER_IN_VARIANCES * steps.variance))
    )
    # One who keeps to the middle of the scale has long steps there, and none left at its ends.
    is_tried[:, [0, -1]] &= ~(each.others(-1).step[:, [0, -1]] > _CENTRAL_STEP)
    return is_tried


def _is_flat_alone(each: Pooled, rest: Pooled, level: float) -> Flags:
    healthy = _healthy_share(each) * rest.shrunk_share
    # A step far below zero on a handful of labels is luck, and no better evidence of a coin flip.
    is_testable = healthy + ndtri(level) * each.share_error > -each.share_error
    return is_testable & _is_flat(each, healthy, level, _CONFUSED_SHARE_FOR_GRADER)


def _each_grader(steps: Steps, scale: Floats | float = 1.0) -> Pooled:
    weight = steps.expected * steps.precision * scale
    return Pooled(steps.observed * weight, weight, steps.expected * weight)


def _healthy_share(pooled: Pooled) -> Floats:
    """The share of each expected step that a healthy one reaches, going by the other steps.

    The model overstates long steps, and those at the scale's ends, when items pile up there.
    """
    allowance = np.fmin(_LONGEST_STEP_ASKED * ratio(pooled.weight, pooled.information), 1)
    allowance[..., [0, -1]] *= _ALLOWANCE_AT_ENDS
    return pooled.others(-1).shrunk_share * allowance


def _is_flat(pooled: Pooled, healthy: Floats, level: float, most: float) -> Flags:
    """Significantly below healthy, under the share `most` of it, and beside other steps that are real."""
    return (
        (pooled.share < healthy + ndtri(level) * pooled.share_error)
        & (pooled.share < most * healthy)
        & (pooled.others(-1).step > _LEAST_OTHER_STEPS)
    )
