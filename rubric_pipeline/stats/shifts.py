"""Whether a grader's scores lie above a reference, below it, or nearer the middle of the scale."""

from dataclasses import dataclass

import numpy as np

from rubric_pipeline.arrays import Flags, Floats
from rubric_pipeline.stats.crosstabs import Crosstabs
from rubric_pipeline.stats.intervals import Z_90, ratio

_STEPS_IN_A_SCALE = (2, 6)
_ABOVE, _SURELY_ABOVE = 0.4, 0.2
_MIN_ITEMS_WITH_ROOM = 4
_MIN_ITEMS_A_SIDE = 3
_LEAST_BALANCE = 1 / 3
_NARROWER_THAN = 0.85
_NEAR_AN_END = 1 / 8


@dataclass(frozen=True)
class Shifts:
    """For each grader, at most one is true."""

    is_generous: Flags
    is_harsh: Flags
    is_central: Flags
    is_unshifted: Flags


@dataclass(frozen=True)
class _Shift:
    """A mean error in one direction, in steps of the scale, with its standard error."""

    size: Floats
    error: Floats

    def is_shown(self, caution: float) -> Flags:
        return (self.size > _ABOVE) & (self.size - caution * Z_90 * self.error > _SURELY_ABOVE)


def shifts(tables: Crosstabs, caution: float = 1) -> Shifts:
    """Judges each table's errors, score less reference. They mean little unless the grader follows the reference.

    Generosity is measured on the items that leave room for it, those below the top score; else a lenient grader of
    mostly excellent items would pass as unbiased. Harshness mirrors it. `caution` widens every interval.
    """
    bottom, top = tables.values[0], tables.values[-1]
    step = (top - bottom) / np.clip(len(tables.values) - 1, *_STEPS_IN_A_SCALE)
    error = (tables.b - tables.a) / step
    can_rise, can_fall = tables.a < top, tables.a > bottom
    up, down = _mean_shift(tables, error, can_rise), _mean_shift(tables, -error, can_fall)
    too_high, too_low, is_narrow = _errors_near_the_ends(tables, error)
    # On lopsided items a central grader has a mean error too, which is not to be called a bias.
    lesser, greater = np.minimum(too_high.size, too_low.size), np.maximum(too_high.size, too_low.size)
    may_be_central = is_narrow & (lesser > _SURELY_ABOVE) & (lesser > greater * _LEAST_BALANCE)
    is_central = may_be_central & too_high.is_shown(caution) & too_low.is_shown(caution)
    # Errors at an end of the scale can only go inward, so mere noise raises both shifts.
    rising, falling = (ratio(tables.total(error * room), tables.total(room)) for room in (can_rise, can_fall))
    is_generous = up.is_shown(caution) & ~(-falling > rising / 2) & ~may_be_central
    is_harsh = down.is_shown(caution) & ~(rising > -falling / 2) & ~may_be_central
    is_unshifted = ~(np.fmax(up.size, down.size) > _ABOVE) & ~may_be_central
    return Shifts(is_generous, is_harsh, is_central, is_unshifted)


def _mean_shift(tables: Crosstabs, error: Floats, has_room: Flags) -> _Shift:
    n = tables.total(has_room)
    mean = ratio(tables.total(error * has_room), n)
    # Half a squared step is added, so that a few equal errors do not pass for certainty.
    squares = tables.total(error**2 * has_room) - n * mean**2 + 0.5
    # An imperfect reference leaves room by its own errors. Those cancel over all items, and a true shift does not.
    size = np.minimum(mean, ratio(tables.total(error), n))
    return _Shift(size, np.where(n >= _MIN_ITEMS_WITH_ROOM, ratio(np.sqrt(squares), n), np.nan))


def _errors_near_the_ends(tables: Crosstabs, error: Floats) -> tuple[_Shift, _Shift, Flags]:
    """How far inward a line fitted to the errors lies near the bottom and near the top, and who uses less of the scale.

    The line lets every item count where one end has few. Against a noisy reference everyone's errors point inward,
    so a central grader's scores must also vary less than the reference does.
    """
    bottom, top = tables.values[0], tables.values[-1]
    reference, centred_error = tables.centred(tables.a), tables.centred(error)
    spread = tables.total(reference**2)
    slope = ratio(tables.total(reference * centred_error), spread)
    variance = ratio(tables.total(centred_error**2) - slope**2 * spread + 0.5, tables.n - 2)
    mean_reference, mean_error = tables.mean(tables.a), tables.mean(error)

    def inward(at: float, direction: int) -> _Shift:
        distance = at - mean_reference
        leverage = ratio(1, tables.n) + ratio(distance**2, spread)
        has_items = tables.total(direction * ((bottom + top) / 2 - tables.a) >= 0) >= _MIN_ITEMS_A_SIDE
        standard_error = np.where(has_items, np.sqrt(variance * leverage), np.nan)
        return _Shift(direction * (mean_error + slope * distance), standard_error)

    margin = (top - bottom) * _NEAR_AN_END
    is_narrow = tables.total(tables.centred(tables.b) ** 2) < _NARROWER_THAN**2 * spread
    return inward(bottom + margin, 1), inward(top - margin, -1), is_narrow & (len(tables.values) > 2)
