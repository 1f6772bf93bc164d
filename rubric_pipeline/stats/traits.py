"""What kind of grader each one is, from their scores beside a reference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rubric_pipeline.ratings import Flags, Floats, Ints
from rubric_pipeline.stats.association import Association, association
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.groups import median_by_group
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.shifts import shifts

MIN_ITEMS = 8
"""With fewer items that have a reference, nothing is found about a grader."""

_CONSTANT_SHARE, _CONSTANT_ITEMS, _TELLING_ITEMS = 0.98, 20, 4
_REVERSED_BELOW = -0.4
_NOISE_BELOW, _NOISE_SURELY_BELOW = 0.45, 0.6
_FOLLOWS_ABOVE, _FOLLOWS_SURELY_ABOVE = 0.6, 0.3
_GOOD_SURELY_ABOVE = 0.6
_SHARE_OF_TYPICAL = 0.6
_SPREAD_BETWEEN_DIMENSIONS = 0.1
_CONSISTENT_ERRORS = 2.5


@dataclass(frozen=True)
class Comparison:
    """One dimension's graders beside one kind of reference."""

    tables: Crosstabs
    is_nominal: bool
    association: Association
    is_constant: Flags
    can_tell: Flags
    """Whether the grader has enough items, on which the reference varies enough, to show that they follow it."""
    typical: Floats | None
    """Against the panel: the median strength of association in the grader's group."""

    @property
    def is_weak_panel(self) -> Flags:
        """Whether the others agree too little among themselves to be a reference."""
        return np.zeros_like(self.can_tell) if self.typical is None else ~(self.typical >= _NOISE_BELOW)


def compare(tables: Crosstabs, *, is_nominal: bool, group: Ints | None = None) -> Comparison:
    """Measures each table. `group` is each grader's, and says that the reference is the rest of that group."""
    strength = association(tables, is_nominal=is_nominal)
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
    return Comparison(tables, is_nominal, strength, is_constant, can_tell, typical)


def disqualifications(comparisons: Mapping[str, Comparison]) -> dict[str, dict[str, Flags]]:
    """For each dimension, the graders who are `constant`, `reversed` or `noise`. A grader is at most one of them."""
    is_reversed = {key: each.can_tell & (each.association.high < _REVERSED_BELOW) for key, each in comparisons.items()}
    evidence = {key: _evidence(each, is_reversed[key]) for key, each in comparisons.items()}
    in_all = sum(evidence.values())
    found = {}
    for key, each in comparisons.items():
        own = each.association
        is_noise = _is_noise(own) | _is_noise(_with_other_dimensions(own, in_all - evidence[key]))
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
        follows &= (strength.value > _FOLLOWS_ABOVE) & (strength.low > _FOLLOWS_SURELY_ABOVE)
        is_good = follows & (strength.low > _GOOD_SURELY_ABOVE)
        if not each.is_nominal:
            shift = shifts(each.tables)
            found[key] |= {
                "generous": follows & shift.is_generous,
                "harsh": follows & shift.is_harsh,
                "central": follows & shift.is_central,
            }
            is_good &= shift.is_unshifted
        found[key]["good"] = is_good
    return found


def _is_noise(strength: Association) -> Flags:
    return (strength.high < _NOISE_SURELY_BELOW) & (strength.value < _NOISE_BELOW) & (strength.low > -0.75)


def _evidence(comparison: Comparison, is_reversed: Flags) -> Floats:
    """The terms, for each grader, whose sums over dimensions give a mean z weighted by items, and its variance."""
    own = comparison.association
    is_usable = comparison.can_tell & ~is_reversed & ~comparison.is_weak_panel
    return np.where(is_usable, [own.n, own.n * own.z, (own.n * own.error) ** 2], 0)


def _with_other_dimensions(own: Association, elsewhere: Floats) -> Association:
    """The strength on one dimension, drawn toward the grader's others if those are noise and this one is like them.

    Forty items often cannot show alone that a grader guesses. Being good elsewhere excuses nobody, and a dimension
    on which a guesser is clearly better is judged by itself. NaN where the other dimensions have no say.
    """
    items, weighted, variance = elsewhere
    others = replace(own, z=ratio(weighted, items), error=ratio(np.sqrt(np.maximum(variance, 0)), items))
    prior = others.error**2 + _SPREAD_BETWEEN_DIMENSIONS**2
    both = prior + own.error**2
    applies = _is_noise(others) & (np.abs(own.z - others.z) < _CONSISTENT_ERRORS * np.sqrt(both))
    z = own.z + (others.z - own.z) * own.error**2 / both
    return replace(own, z=np.where(applies, z, np.nan), error=own.error * np.sqrt(prior / both))
