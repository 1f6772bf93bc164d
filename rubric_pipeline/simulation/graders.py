"""Simulated graders, and the defects that can be planted in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.simulation.truth import USUAL_NOISE, Truth

CUT_SHIFT = 0.4
"""How far each of two camps moves a cut that the anchors leave open."""
_CENTRAL_SPREAD = 0.5


@dataclass(frozen=True)
class SimulatedGrader:
    """A careful grader unless told otherwise. Sizes are in scale points, or quarters of a scale of over 11 points."""

    name: str
    noise: float = USUAL_NOISE
    bias: float = 0.0
    """Positive is generous, negative harsh."""
    guess_rate: float = 0.0
    """The share of their scores that are drawn evenly from the scale."""
    confuses: tuple[str, float] | None = None
    """A dimension and a point. Between that point and the next they flip a coin."""
    moves_cut: tuple[str, float, float] | None = None
    """A dimension, a point, and how much more they demand of an item before giving the next point."""
    never_gives: tuple[str, float] | None = None
    """A dimension and a point, in whose place they give the nearer neighbour."""
    is_central: bool = False
    """They see every item half as far from the middle as it is."""
    is_reversed: bool = False
    is_constant: bool = False
    """They give every item the most common true score."""
    copies: str | None = None
    """The name of a grader, earlier in the panel, whose scores they hand in."""
    copies_on: str | None = None
    """The one dimension that they copy. None is all."""
    own_share: float = 0.0
    """The share of items that a copier grades for themselves."""


def grade(truth: Truth, graders: Sequence[SimulatedGrader], dimension: str, rng: np.random.Generator) -> Ints:
    """The position on the scale that each grader gives each item, with a row for each item."""
    given: dict[str, Ints] = {}
    for grader in graders:
        point = _own_points(truth, grader, dimension, rng)
        if grader.copies is not None and grader.copies_on in (None, dimension):
            point = np.where(rng.random(len(point)) < grader.own_share, point, given[grader.copies])
        given[grader.name] = point.astype(np.int16)
    return np.column_stack(list(given.values()))


def assign(
    n_items: int, n_graders: int, graders_per_item: int | Ints | None, rng: np.random.Generator, groups: int = 1
) -> Flags:
    """Who grades what, with a row for each item: everyone in the item's group, or so many of them drawn at random.

    Items and graders are dealt to the groups in turn.
    """
    is_asked = np.zeros((n_items, n_graders), dtype=bool)
    wanted = np.broadcast_to(n_graders if graders_per_item is None else graders_per_item, n_items)
    for group in range(groups):
        block = is_asked[group::groups, group::groups]
        block[:] = np.arange(block.shape[1]) < wanted[group::groups, None]
        if graders_per_item is not None:
            rng.permuted(block, axis=1, out=block)
    return is_asked


def _own_points(truth: Truth, grader: SimulatedGrader, dimension: str, rng: np.random.Generator) -> Ints:
    size, top = len(truth.trait), len(truth.values) - 1
    if grader.is_constant:
        return np.full(size, np.argmax(truth.shares))
    seen = truth.perceived(grader.noise, rng)
    if grader.is_central:
        seen = top / 2 + (seen - top / 2) * _CENTRAL_SPREAD
    cuts = np.arange(top) + 0.5
    if grader.moves_cut is not None and grader.moves_cut[0] == dimension:
        cuts[np.searchsorted(truth.values, grader.moves_cut[1])] += grader.moves_cut[2] * truth.unit
    point = np.searchsorted(np.sort(cuts), seen + grader.bias * truth.unit)
    if grader.confuses is not None and grader.confuses[0] == dimension:
        low = np.searchsorted(truth.values, grader.confuses[1])
        point = np.where((point == low) | (point == low + 1), low + rng.integers(2, size=size), point)
    if grader.is_reversed:
        point = top - point
    point = np.where(rng.random(size) < grader.guess_rate, rng.integers(top + 1, size=size), point)
    if grader.never_gives is not None and grader.never_gives[0] == dimension:
        shunned = np.searchsorted(truth.values, grader.never_gives[1])
        goes_up = (shunned == 0) | ((seen > shunned) & (shunned < top))
        point = np.where(point == shunned, np.where(goes_up, shunned + 1, shunned - 1), point)
    return point
