"""Labels' errors against a reference, scanned for a change on each dimension and on all together."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.scan import Scan, critical_z, scan

_MOST_POINTS, _STEPS_OF_A_LONG_SCALE = 11, 4
_LARGEST_ERROR = 3
"""In steps. One wild slip is no drift."""
_STRATA = _MOST_POINTS


def step_of(ratings: Ratings) -> float:
    """The unit of errors: one point, or a quarter of a continuous or very long scale."""
    is_long = ratings.is_continuous or len(ratings.values) > _MOST_POINTS
    return float(ratings.values[-1] - ratings.values[0]) / (
        _STEPS_OF_A_LONG_SCALE if is_long else len(ratings.values) - 1
    )


def common_unit(dimensions: list[Ratings]) -> tuple[float, str]:
    """What to multiply steps by, and what to call the result: the scales' own points, where they have one step."""
    steps = set(map(step_of, dimensions))
    return (steps.pop(), "points") if len(steps) == 1 else (1, "steps of the scales")


@dataclass(frozen=True)
class Errors:
    """Arrays with an entry for each label that has a reference."""

    error: Floats
    """Score less reference, in steps. On a nominal dimension, 1 where they differ."""
    grader: Ints
    item: Ints
    level: Ints
    """The reference's step. Errors can only go inward at the ends of a scale, so they follow the mix of levels."""
    band: Ints

    @classmethod
    def of(cls, ratings: Ratings, reference: Floats, band: Ints) -> "Errors":
        has = ~np.isnan(reference)
        ratings, reference, step = ratings.where(has), reference[has], step_of(ratings)
        error = ((ratings.score - reference) / step).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
        if ratings.metric == "nominal":
            error = (error != 0).astype(float)
        level = np.rint((reference - ratings.values[0]) / step).clip(0, _STRATA - 1).astype(np.int32)
        return cls(error, ratings.grader, ratings.item, level, band[has])


@dataclass(frozen=True)
class Scans:
    by_dimension: dict[str | None, Scan]
    """None stands for all dimensions together, where there are several."""
    is_signed: bool
    """Whether these are errors, which may move either way, or their sizes, of which only a rise matters."""

    def strengths(self, least_change: float, level: float) -> Floats:
        """|z| where it is more than chance and the change is large enough, else 0: (scans, groups, windows)."""
        found, n_dimensions = [], len(self.by_dimension) - 1
        for key, each in self.by_dimension.items():
            # Half of the level goes to all dimensions together, and the single dimensions share the rest.
            share = 1 / (2 * n_dimensions if key else 2) if n_dimensions else 1
            limit = critical_z(level * share, int((~np.isnan(each.z)).sum()) * (1 + self.is_signed))
            sign = np.sign(each.change) if self.is_signed else 1
            matters = np.minimum(sign * each.change, sign * (each.newest - each.earlier)) >= least_change
            found.append(np.where(matters & (sign * each.z > limit), np.abs(each.z), 0))
        return np.array(found)


def scan_errors(errors: dict[str, Errors], n_graders: int | None, n_windows: int, is_signed: bool) -> Scans:
    """Scans the errors, or their sizes: of each grader, or without `n_graders` of the panel as one."""
    scans = {}
    for key, each in _each_and_all(errors):
        group = np.zeros_like(each.grader) if n_graders is None else each.grader
        value = each.error if is_signed else np.abs(each.error)
        scans[key] = scan(value, group, each.item, each.level, each.band, (n_graders or 1, n_windows))
    return Scans(scans, is_signed)


def _each_and_all(errors: dict[str, Errors]) -> Iterator[tuple[str | None, Errors]]:
    yield from errors.items()
    if len(errors) > 1:
        joined = {f.name: np.concatenate([getattr(each, f.name) for each in errors.values()]) for f in fields(Errors)}
        joined["level"] += np.repeat(np.arange(len(errors)) * _STRATA, [len(each.item) for each in errors.values()])
        yield None, Errors(**joined)
