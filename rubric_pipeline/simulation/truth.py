"""Simulated items, and how a grader's eye errs on them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from rubric_pipeline.arrays import Floats, Ints

NoiseModel = Literal["slips", "rounded", "trait"]
USUAL_NOISE = 0.4
BELL = (0.07, 0.13, 0.27, 0.33, 0.20)
_USUAL_SLIP_RATE = 0.25
_USUAL_TRAIT_NOISE = 0.35
_LONGEST_SHORT_SCALE = 11
_FAR = 20.0


@dataclass(frozen=True)
class Truth:
    """One dimension of some items. A position counts scale points from 0, and may lie between them."""

    trait: Floats
    """Each item's quality, standard normal."""
    shares: Floats
    """The share of items at each scale point."""
    values: Floats
    noise_model: NoiseModel = "rounded"

    @property
    def unit(self) -> float:
        """What a grader's noise and bias are counted in: one point, or a quarter of a long scale."""
        return 1.0 if len(self.values) <= _LONGEST_SHORT_SCALE else (len(self.values) - 1) / 4

    @property
    def point(self) -> Ints:
        return np.searchsorted(np.cumsum(self.shares)[:-1], ndtr(self.trait))

    @property
    def score(self) -> Floats:
        return self.values[self.point]

    def perceived(self, noise: float, rng: np.random.Generator) -> Floats:
        """The position at which one grader sees each item.

        At the usual noise, `slips` is one point off a quarter of the time, `rounded` adds normal noise of 0.4 points,
        and `trait` adds 0.35 to the trait itself, so that a rare point is narrow and easily missed.
        """
        size, times = len(self.trait), noise / USUAL_NOISE
        edges = np.arange(len(self.values) + 1) - 0.5
        below = np.concatenate([[0], np.cumsum(self.shares)])
        if self.noise_model == "trait":
            cuts = ndtri(below[1:-1])
            seen = self.trait + rng.normal(0, _USUAL_TRAIT_NOISE * times, size)
            reach = _FAR * self.unit
            return np.interp(seen, [cuts[0] - _FAR, *cuts, cuts[-1] + _FAR], [-reach, *edges[1:-1], edges[-1] + reach])
        position = np.interp(ndtr(self.trait), below, edges)
        if self.noise_model == "slips":
            return position + self.unit * (rng.random(size) < _USUAL_SLIP_RATE * times) * rng.choice([-1, 1], size)
        return position + rng.normal(0, noise * self.unit, size)


def bell_shares(n_points: int) -> Floats:
    """The usual shape of ratings, most a little above the middle, stretched over `n_points`."""
    below = np.interp(np.linspace(0, 1, n_points + 1), np.linspace(0, 1, len(BELL) + 1), np.cumsum([0, *BELL]))
    return np.diff(below)
