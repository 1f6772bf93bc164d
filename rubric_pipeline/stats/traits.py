"""What kind of grader each one is, from their scores beside a reference."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.stats.association import MIN_ITEMS, Association, Strength, association, steadiness
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.groups import median_by_group
from rubric_pipeline.stats.intervals import Z_90, ratio
from rubric_pipeline.stats.shifts import shifts

_CONSTANT_SHARE, _CONSTANT_ITEMS, _TELLING_ITEMS = 0.98, 20, 4
_REVERSED_BELOW = -0.4
_NOISE_BELOW, _NOISE_SURELY_BELOW = 0.45, 0.6
_MAY_BE_REVERSED_BELOW = -0.8
_NEVER_NOISE_ABOVE = 0.75
_FOLLOWS_SURELY_ABOVE = 0.4
_GOOD_SURELY_ABOVE = 0.6
_SHARE_OF_TYPICAL = 0.6
_SMALL_PANEL = 8
_SPREAD_BETWEEN_DIMENSIONS = 0.05
_CONSISTENT_ERRORS = 3
_CORRELATION_OF_ERRORS = 0.2
"""Between dimensions: they are scored on the same items, often from one impression."""


@dataclass(frozen=True)
class Comparison:
    """One dimension's graders beside one kind of reference."""

    tables: Crosstabs
    is_nominal: bool
    association: Association
    steadiness: Strength
    is_constant: Flags
    can_tell: Flags
    """Whether the grader has enough items, on which the reference varies enough, to show that they follow it."""
    typical: Floats | None
    """Against the panel: the median strength of association in the grader's group."""
    caution: float
    """How many times as wide as usual the intervals behind findings are."""

    @property
    def is_weak_panel(self) -> Flags:
        """Whether the others agree too little among themselves to be a reference."""
        return np.zeros_like(self.can_tell) if self.typical is None else ~(self.typical >= _NOISE_BELOW)


def compare(tables: Crosstabs, *, is_nominal: bool, group: Ints | None = None) -> Comparison:
    """Measures each table. `group` is each grader's, and says that the reference is the rest of that group."""
    caution = 1 if group is None else _caution(int((tables.n >= MIN_ITEMS).sum()))
    strength = association(tables, is_nominal=is_nominal).widened(caution)
    usual_score, usual_reference = (tables.commonest(side)[tables.table] for side in (tables.b, tables.a))
    # A perfect grader of items that are nearly all alike gives nearly one score too, but not where they differ.
    is_telling = tables.a != usual_score
    telling = tables.total(is_telling)
    is_constant = (
        (tables.n >= _CONSTANT_ITEMS)
        & (tables.mean(tables.b == usual_score) >= _CONSTANT_SHARE)
        & (telling >= _TELLING_ITEMS)
        & (tables.total(is_telling & (tables.b == usual_score)) > telling / 2)
    )
    can_tell = (tables.n >= MIN_ITEMS) & (tables.total(tables.a != usual_reference) >= 2) & ~is_constant
    typical = None
    if group is not None:
        is_peer = can_tell & (strength.high >= _REVERSED_BELOW)
        typical = median_by_group(strength.value[is_peer], group[is_peer], len(group))[group]
    steady = steadiness(tables, is_nominal=is_nominal).widened(caution)
    return Comparison(tables, is_nominal, strength, steady, is_constant, can_tell, typical, caution)


def _caution(n_graders: int) -> float:
    """Some of a crowd stand out from the rest by luck. Bonferroni's correction allows as few as in a small panel."""
    return float(ndtri(1 - 0.05 * _SMALL_PANEL / max(n_graders, _SMALL_PANEL)) / ndtri(0.95))


def disqualifications(comparisons: Mapping[str, Comparison]) -> dict[str, dict[str, Flags]]:
    """For each dimension, the graders who are `constant`, `reversed` or `noise`. A grader is at most one of them."""
    is_reversed = {key: each.can_tell & (each.association.high < _REVERSED_BELOW) for key, each in comparisons.items()}
    items = {
        key: each.tables.n * (each.can_tell & ~is_reversed[key] & ~each.is_weak_panel)
        for key, each in comparisons.items()
    }
    is_disordered = _shown_low({key: each.association for key, each in comparisons.items()}, items)
    is_wild = _shown_low({key: each.steadiness for key, each in comparisons.items()}, items)
    found = {}
    for key, each in comparisons.items():
        own = each.association
        # Large errors are not noise in a grader who has the items in order, or may have them in reverse.
        is_noise = is_disordered[key] | (
            is_wild[key] & (own.low < _FOLLOWS_SURELY_ABOVE) & (own.value < _NOISE_SURELY_BELOW)
        )
        is_noise &= (own.value < _NEVER_NOISE_ABOVE) & (own.low > _MAY_BE_REVERSED_BELOW)
        if each.typical is not None:
            is_noise &= ~each.is_weak_panel & (own.value < _SHARE_OF_TYPICAL * each.typical)
        is_noise &= each.can_tell & ~is_reversed[key]
        found[key] = {"constant": each.is_constant, "reversed": is_reversed[key], "noise": is_noise}
    return found


def traits(comparisons: Mapping[str, Comparison]) -> dict[str, dict[str, Flags]]:
    """For each dimension and finding, the graders of whom it holds. A grader has at most one.

    Noise is judged first: a guesser drifts to the middle of the scale, and that is no bias to report or correct.
    """
    found = disqualifications(comparisons)
    for key, each in comparisons.items():
        strength = each.association
        follows = each.can_tell & ~each.is_weak_panel & ~found[key]["noise"]
        follows &= strength.low > _FOLLOWS_SURELY_ABOVE
        is_good = follows & (strength.low > _GOOD_SURELY_ABOVE)
        if not each.is_nominal:
            shift = shifts(each.tables, each.caution)
            found[key] |= {
                "generous": follows & shift.is_generous,
                "harsh": follows & shift.is_harsh,
                "central": follows & shift.is_central,
            }
            is_good &= shift.is_unshifted
        found[key]["good"] = is_good
    return found


def _shown_low(strengths: Mapping[str, Strength], items: Mapping[str, Floats]) -> dict[str, Flags]:
    """Whose strength is shown to be low on each dimension. `items` is how much a dimension says about the others."""
    # Summed over dimensions, these give a mean z weighted by items, and its variance.
    terms = {}
    for key, own in strengths.items():
        n = items[key]
        terms[key] = np.where((n > 0) & ~np.isnan(own.z), [n, n * own.z, n * own.error, (n * own.error) ** 2], 0)
    in_all = sum(terms.values())
    return {
        key: _is_low(own) | _is_low(_with_other_dimensions(own, in_all - terms[key])) for key, own in strengths.items()
    }


def _is_low(strength: Strength) -> Flags:
    return (strength.high < _NOISE_SURELY_BELOW) & (strength.value < _NOISE_BELOW)


def _with_other_dimensions(own: Strength, elsewhere: Floats) -> Strength:
    """The strength on one dimension, drawn toward the grader's others if this one is like them.

    Forty items often cannot show alone that a grader guesses. Being good elsewhere excuses nobody, and a dimension
    on which a guesser is clearly better is judged by itself. NaN where the other dimensions have no say.
    """
    z, mean_error, variance = ratio(elsewhere[1:], elsewhere[0] ** np.array([[1], [1], [2]]))
    rho = _CORRELATION_OF_ERRORS
    variance = (1 - rho) * variance + rho * mean_error**2 + _SPREAD_BETWEEN_DIMENSIONS**2
    covariance = rho * own.error * mean_error
    variance_of_gap = own.error**2 + variance - 2 * covariance
    pull = np.clip(ratio(own.error**2 - covariance, variance_of_gap), 0, 1)
    error = np.sqrt((1 - pull) ** 2 * own.error**2 + pull**2 * variance + 2 * pull * (1 - pull) * covariance)
    applies = np.abs(own.z - z) < _CONSISTENT_ERRORS * np.sqrt(variance_of_gap)
    drawn = np.where(applies, own.z + pull * (z - own.z), np.nan)
    return Strength(*np.tanh([drawn, drawn - Z_90 * error, drawn + Z_90 * error]))
