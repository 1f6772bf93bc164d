"""Graders whose newest labels differ from their own earlier ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.drift.change import LEVEL, LEVEL_OF_SHIFTS, Change, some_of
from rubric_pipeline.drift.errors import Errors, Scans, common_unit, scan_errors
from rubric_pipeline.drift.timeline import Sample, Timeline
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.stats.panel import MIN_PANEL, panel_of

_LEAST_SHIFT, _LEAST_RISE = 0.3, 0.2
"""In steps. With enough labels any change is more than chance, and a smaller one than this alters no decision."""
_ROUNDS_AGAINST_THE_PANEL = 3
_MOST_ROWS = 50


@dataclass(frozen=True)
class _Drift:
    grader: int
    strength: float
    direction: int
    """Up, down, or 0 for larger errors in no one direction."""
    scans: Scans
    key: str | None
    window: int


def drifting_graders(timeline: Timeline) -> list[Change]:
    """Against gold first. The rest are then set against each other, without those already named."""
    labels, sample = timeline.labels, timeline.of_gold
    errors = {k: Errors.of(r, labels.gold[k][r.item], sample.band[k]) for k, r in sample.ratings.items() if len(r)}
    found = [(each, sample, "gold") for each in _drifts(labels, errors, sample, LEVEL_OF_SHIFTS)]
    is_left, sample = np.ones(len(labels.graders), bool), timeline.of_all
    for _ in range(_ROUNDS_AGAINST_THE_PANEL):
        is_left[[each.grader for each, _, _ in found]] = False
        drifts = [each for each in _drifts(labels, _against_panel(sample, is_left), sample, LEVEL) if _has_peers(each)]
        if not drifts:
            break
        # One who moves makes the others seem to move the other way, or to err more. That ends when they are left out.
        alike = [each for each in drifts[1:] if each.direction == drifts[0].direction != 0]
        found += [(each, sample, "the rest of the panel") for each in (drifts[0], *alike)]
    changes = [_described(timeline, *each) for each in found[:_MOST_ROWS]]
    if others := [labels.graders[each.grader] for each, _, _ in found[_MOST_ROWS:]]:
        remedy = "So many at once point to a common cause: check the instructions, the tool and the newest gold."
        changes.append(Change("grader", f"{len(others):,} more graders drifted: {some_of(others)}.", remedy))
    return changes


def _against_panel(sample: Sample, is_left: Flags) -> dict[str, Errors]:
    errors = {}
    for key, everyone in sample.ratings.items():
        ratings = everyone.by_graders(is_left)
        if ratings.metric != "nominal" and len(ratings) and len(sample.starts):
            panel = panel_of(ratings)
            if not panel.is_weak and panel.is_kept.sum() >= MIN_PANEL:
                errors[key] = Errors.of(ratings, panel.reference(ratings), sample.band[key][is_left[everyone.grader]])
    return errors


def _has_peers(drift: _Drift) -> bool:
    """Of two graders who part, nothing says which one moved."""
    found = drift.scans.by_dimension[drift.key]
    return bool(np.count_nonzero(found.n_newest[:, drift.window]) >= MIN_PANEL)


def _drifts(labels: Labels, errors: dict[str, Errors], sample: Sample, level_of_shifts: float) -> list[_Drift]:
    """Each grader's clearest change, the strongest first. A shift makes errors larger too, and is what is named."""
    drifts: dict[int, _Drift] = {}
    ordered = {key: each for key, each in errors.items() if labels.ratings[key].metric != "nominal"}
    tests = (False, errors, _LEAST_RISE, LEVEL), (True, ordered, _LEAST_SHIFT, level_of_shifts)
    for is_signed, tested, least, level in tests:
        if not tested or not len(sample.starts):
            continue
        scans = scan_errors(tested, len(labels.graders), len(sample.starts), is_signed)
        strengths, keys = scans.strengths(least, level), list(scans.by_dimension)
        for grader in np.flatnonzero(strengths.any(axis=(0, 2))).tolist():
            own = strengths[:, grader]
            row, window = map(int, np.unravel_index(own.argmax(), own.shape))
            direction = int(np.sign(scans.by_dimension[keys[row]].change[grader, window])) * is_signed
            strength = max(own.max(), drifts[grader].strength if grader in drifts else 0)
            drifts[grader] = _Drift(grader, strength, direction, scans, keys[row], window)
    return sorted(drifts.values(), key=lambda each: -each.strength)


def _dimensions(drift: _Drift) -> list[str]:
    """The dimensions that moved at least half as far as the clearest finding."""
    at, sign, scans = (drift.grader, drift.window), drift.direction or 1, drift.scans.by_dimension
    moves = {key: sign * each.change[at] for key, each in scans.items() if key and not np.isnan(each.change[at])}
    least = min(sign * scans[drift.key].change[at] / 2, max(moves.values()))
    return [key for key, move in moves.items() if move >= least]


def _described(timeline: Timeline, drift: _Drift, sample: Sample, reference: str) -> Change:
    labels, at, start = timeline.labels, (drift.grader, drift.window), sample.starts[drift.window]
    name, keys, scans = labels.graders[drift.grader], _dimensions(drift), drift.scans.by_dimension
    dimension = keys[0] if len(keys) == 1 else None
    found = scans[dimension]
    step, unit = common_unit([labels.ratings[key] for key in scans if key and dimension in (key, None)])
    earlier, newest = found.earlier[at] * step, found.newest[at] * step
    n_earlier, n_newest = int(found.n_earlier[at]), int(found.n_newest[at])

    became = {1: "more generous", -1: "harsher", 0: "less accurate"}[drift.direction]
    measure, sign = (
        (f"mean score less {reference}", "+") if drift.direction else (f"mean distance from {reference}", "")
    )
    finding = (
        f"{name} has become {became} on {some_of(keys)} {timeline.since_in_words(start)}. "
        f"Their {measure}{'' if dimension else ', over all dimensions,'} went from {earlier:{sign}z.2f} {unit} on "
        f"{n_earlier:,} items to {newest:{sign}z.2f} on {n_newest:,}."
    )
    if drift.direction and abs(newest) < abs(earlier):
        finding += f" That is nearer to {reference} than before."
        remedy = "Their scores are corrected by one offset for all time, so consider having the earlier ones redone."
    elif name in labels.models:
        remedy = "Check whether the model, its prompt or its settings changed. If so, give the new entry in `models`."
    else:
        remedy = f"Go over some of these items with {name}. Have them redone, or take them out of the label files."
    if reference != "gold":
        remedy += " This is relative to the others: gold would show whether it is they who moved."
    since = timeline.since(start)
    return Change(
        "grader", finding, remedy, True, measure, dimension, name, since, n_earlier, n_newest, earlier, newest
    )


def rescoring_graders(labels: Labels, rescored: Ints) -> Iterator[Change]:
    """Graders who scored the same items again, and moved mostly one way: the sign test, on each dimension."""
    is_ordered = np.array([each.metric != "nominal" for each in labels.ratings.values()])
    lower, higher = rescored * is_ordered[:, None]
    n_moved = lower + higher
    chance = np.ones(n_moved.shape)
    chance[n_moved > 0] = 2 * bdtr(np.minimum(lower, higher)[n_moved > 0], n_moved[n_moved > 0], 0.5)
    is_named = (chance * np.count_nonzero(n_moved) < LEVEL) & (n_moved > 0)
    is_named &= np.maximum(lower, higher) >= 2 * np.minimum(lower, higher)
    named = np.flatnonzero(is_named.any(axis=0))
    for grader in named[np.argsort(chance.min(axis=0)[named], kind="stable")][:_MOST_ROWS]:
        name, rows = labels.graders[grader], np.flatnonzero(is_named[:, grader])
        keys = [labels.rubric.keys[row] for row in rows]
        finding = (
            f"{name} scores the same items differently than in the previous run, on {some_of(keys)}: "
            f"{higher[rows, grader].sum():,} scores went up and {lower[rows, grader].sum():,} went down."
        )
        remedy = "If these are not corrections, find out what changed for this grader between the two rounds."
        yield Change("grader", finding, remedy, dimension=keys[0] if len(keys) == 1 else None, subject=name)
