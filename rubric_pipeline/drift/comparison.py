"""Two published runs side by side. Nothing is pooled."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rubric_pipeline.drift.change import some_of
from rubric_pipeline.drift.published import Figure, Published, Subject
from rubric_pipeline.stats.differences import difference, jackknife_correlation
from rubric_pipeline.stats.intervals import Estimate
from rubric_pipeline.warehouse.database import reading

_HIGHER_IS_BETTER = ("alpha", "exact", "kappa", "step", "evaluator_accuracy")
_OF_A_RUN = ("evaluator", "config_key", "run_id", "status", "n_items", "n_labels", "n_graders", "n_gold_items")
_ON_ONE_SCALE = ("metric", "is_continuous", "scale_min", "scale_max")
_ABSENT = Figure(Estimate(reason="not measured"))
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Difference:
    subject: Subject
    a: Estimate
    b: Estimate
    difference: Estimate
    """B less A."""
    reading: str
    """`better`, `worse`, `no difference shown` or `not comparable`, of B."""


@dataclass(frozen=True)
class Comparison:
    a: dict[str, Any]
    b: dict[str, Any]
    n_shared_items: int
    differences: list[Difference]
    notes: list[str]


def compare_runs(first: Path, second: Path) -> Comparison:
    with reading(first) as one, reading(second) as other:
        a, b = Published(one), Published(other)
        items = a.items(), b.items()
        n_shared = len(np.intersect1d(*items, assume_unique=True))
        pairs = sorted({*a.confused, *b.confused})
        n_items, n_gold_items = (max(a.run[name], b.run[name]) for name in ("n_items", "n_gold_items"))
        of_a, of_b = (each.figures(pairs, n_items, n_gold_items) for each in (a, b))
        rescaled = [
            key
            for key, own in a.dimensions.items()
            if any(own[name] != b.dimensions.get(key, own)[name] for name in _ON_ONE_SCALE)
        ]
        differences = [
            _difference(
                each, of_a.get(each, _ABSENT), of_b.get(each, _ABSENT), n_shared > 0, each.dimension in rescaled
            )
            for each in of_a | of_b
        ]
    differences = [each for each in differences if not (each.a.reason and each.b.reason)]
    notes = _notes(a.run, b.run, n_shared, max(map(len, items)), differences)
    described = ({name: each.run[name] for name in _OF_A_RUN} for each in (a, b))
    return Comparison(next(described), next(described), n_shared, differences, notes)


def _difference(subject: Subject, a: Figure, b: Figure, is_paired: bool, is_rescaled: bool) -> Difference:
    reason = None
    if a.estimate.reason or b.estimate.reason:
        reason = f"A: {a.estimate.reason}" if a.estimate.reason else f"B: {b.estimate.reason}"
    elif is_rescaled:
        reason = "the scale or the metric differs"
    elif a.graders != b.graders:
        reason = f"A's is that of {some_of(a.graders) or 'the panel'}, B's of {some_of(b.graders) or 'the panel'}"
    if reason:
        return Difference(subject, a.estimate, b.estimate, Estimate(reason=reason), "not comparable")

    correlation = 0.0
    if is_paired and a.without_each_group and b.without_each_group:
        correlation = jackknife_correlation(a.without_each_group(), b.without_each_group())
    found = difference(a.estimate, b.estimate, correlation)
    if correlation > 1 - _ROUNDING and abs(found.value) < _ROUNDING:
        found = replace(found, value=0.0, low=0.0, high=0.0)
    is_better = (found.value > 0) == (subject.measure in _HIGHER_IS_BETTER)
    is_shown = found.low > _ROUNDING or found.high < -_ROUNDING
    words = ("better" if is_better else "worse") if is_shown else "no difference shown"
    return Difference(subject, a.estimate, b.estimate, found, words)


def _notes(
    a: dict[str, Any], b: dict[str, Any], n_shared: int, n_items: int, differences: list[Difference]
) -> list[str]:
    has_anchors = any(each.subject.anchors for each in differences)
    notes = []
    if n_shared:
        notes.append(f"The runs share {n_shared:,} items, and the intervals allow for that.")
        if has_anchors:
            notes[-1] += " Those of steps do not: they treat the runs as independent, and so tend to be too wide."
    if a["labels_digest"] and a["labels_digest"] == b["labels_digest"]:
        notes.append("Both read the same label files. Labels that count in both are no second opinion.")
    if n_shared < n_items:
        notes.append("They are not on all the same items, so a difference may come from the items.")
    if a["gold_digest"] != b["gold_digest"] and a["n_gold_items"] and b["n_gold_items"]:
        notes.append("Their gold files differ.")
    if len({a["acceptance_threshold"], b["acceptance_threshold"]} - {None}) > 1:
        notes.append("Their acceptance thresholds differ, and so does what gold accepts.")
    if has_anchors:
        notes.append("A pair is named for looking bad, so it tends to look a little better in any other run.")
    notes.append("Each interval is a 95% one: where nothing differs, up to one row in twenty may seem to.")
    return notes
