"""A rubric's arithmetic, on matrices with a row for each dimension and NaN for no score."""

import numpy as np

from rubric_pipeline.arrays import DECIMALS, Flags, Floats
from rubric_pipeline.config.rubric import Rubric


class Formula:
    def __init__(self, rubric: Rubric) -> None:
        dimensions = rubric.dimensions
        self.gates = [(rubric.keys.index(gate.dimension), gate) for gate in rubric.gates]
        self.gated_rows = np.array([row for row, _ in self.gates], np.intp)
        is_gated = np.isin(np.arange(len(dimensions)), self.gated_rows)
        self.is_needed = is_gated | np.array([each.weight > 0 for each in dimensions])
        self.may_not_apply = ~is_gated | np.array([each.allow_not_applicable for each in dimensions])
        self._dimensions = dimensions
        self._scale = np.array(rubric.overall_scale, float)

    def raw(self, score: Floats) -> Floats:
        """The weighted mean of the scores given, each mapped linearly onto the overall scale."""
        total, weight = np.zeros(score.shape[1]), np.zeros(score.shape[1])
        for dimension, row in zip(self._dimensions, score, strict=True):
            if dimension.weight:
                low, high = dimension.points[0], dimension.points[-1]
                total += np.fmax((row - low) * (dimension.weight / (high - low)), 0)
                weight += ~np.isnan(row) * dimension.weight
        share = total / np.where(weight > 0, weight, np.nan)
        return (self._scale[0] + share * (self._scale[-1] - self._scale[0])).round(DECIMALS + 3)

    def overall(self, raw: Floats, cap: Floats) -> Floats:
        """The nearest point, a half going up, lowered to the cap."""
        halves = (self._scale[1:] + self._scale[:-1]) / 2
        nearest = self._scale[np.searchsorted(halves, raw.round(DECIMALS), side="right")]
        return np.where(np.isnan(raw), np.nan, np.minimum(nearest, cap))

    def trips(self, score: Floats) -> Flags:
        """A row for each gate."""
        rows = [score[row] <= gate.at_or_below for row, gate in self.gates]
        return np.array(rows, bool).reshape(len(rows), score.shape[1])

    def cap(self, gates: Flags) -> Floats:
        """The lowest cap of the gates marked, or infinity."""
        cap = np.full(gates.shape[1], np.inf)
        for marked, (_, gate) in zip(gates, self.gates, strict=True):
            cap = np.minimum(cap, np.take([np.inf, gate.caps_overall_at], marked))
        return cap

    def by_dimension(self, gates: Flags) -> Flags:
        """From a row for each gate to a row for each dimension."""
        marked = np.zeros((len(self._dimensions), gates.shape[1]), bool)
        for each, (row, _) in zip(gates, self.gates, strict=True):
            marked[row] |= each
        return marked
