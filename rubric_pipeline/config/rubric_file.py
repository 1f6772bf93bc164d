"""Loads a rubric, with the checks that span its fields."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.config.rubric import Range, Rubric, Scale, points_of
from rubric_pipeline.config.yaml_file import Fault, Place, load_yaml

MAX_POINTS_ALL_ANCHORED = 11
"""A longer scale, such as every whole number to 100, needs anchors at its ends only."""
_FIELDS_OF_A_RULING = ("item_id", "item_ref", "grader_id", "decided_by", "note")


def load_rubric(path: Path, shown: str | None = None) -> Rubric:
    """The rubric at `path`, or an error that lists every problem with its line."""
    return load_yaml(path, shown or str(path), Rubric, _faults)


def _faults(rubric: dict[str, Any]) -> Iterator[Fault]:
    by_key: dict[str, dict[str, Any]] = {}
    dimensions = _entries(rubric, "dimensions")
    for place, dimension in dimensions:
        if isinstance(key := dimension.get("key"), str):
            if key.strip().casefold() in map(str.casefold, by_key):
                yield (*place, "key"), f"two dimensions have the key `{key}`.", "Rename or remove one."
            if key.strip().casefold() in _FIELDS_OF_A_RULING:
                yield (*place, "key"), f"`{key}` is the name of a column that files have for another use.", "Rename it."
            by_key.setdefault(key.strip(), dimension)
        yield from _metric_faults(place, dimension)
        yield from _anchor_faults(place, dimension)
    weights = [_number(each.get("weight", 0 if each.get("metric") == "nominal" else 1)) for _, each in dimensions]
    if weights and all(weight == 0 for weight in weights):
        yield ("dimensions",), "every weight is 0, so there is no overall score.", "Give a dimension a weight above 0."
    for place, gate in _entries(rubric, "gates"):
        yield from _gate_faults(place, gate, by_key, _scale(rubric.get("overall_scale")))


def _metric_faults(place: Place, dimension: dict[str, Any]) -> Iterator[Fault]:
    metric = dimension.get("metric")
    if metric == "nominal" and _number(dimension.get("weight")):
        yield (*place, "weight"), "a nominal dimension cannot be averaged.", "Set its `weight` to 0."
    if isinstance(dimension.get("scale"), dict) and metric in ("nominal", "ordinal"):
        yield (*place, "metric"), f"a continuous scale cannot be {metric}.", "Remove `metric`, or set it to interval."


def _anchor_faults(place: Place, dimension: dict[str, Any]) -> Iterator[Fault]:
    scale, anchors, key = _scale(dimension.get("scale")), dimension.get("anchors"), dimension.get("key")
    if scale is None or not isinstance(anchors, dict):
        return
    written: dict[float, str] = {}
    for name in anchors:
        if (point := _number(name)) is None:
            continue
        if point in written:
            yield (*place, "anchors", name), f"`{key}` has the anchor {point:g} twice.", "Keep one."
        elif not _is_on(scale, point):
            remedy = "Remove it, or add the point to `scale`."
            yield (*place, "anchors", name), f"the anchor {name} is off the scale of `{key}`.", remedy
        written[point] = name
    points = points_of(scale)
    for point in points if len(points) <= MAX_POINTS_ALL_ANCHORED else (points[0], points[-1]):
        if point not in written or str(anchors[written[point]]).strip() == "":
            message = f"point {point:g} of `{key}` has no anchor text."
            yield (*place, "anchors", written.get(point, "")), message, "Say what earns that score."


def _gate_faults(
    place: Place, gate: dict[str, Any], dimensions: dict[str, dict[str, Any]], overall: list[int] | Range | None
) -> Iterator[Fault]:
    key, cap = gate.get("dimension"), _number(gate.get("caps_overall_at"))
    if overall and cap is not None and not _is_on(overall, cap):
        yield (*place, "caps_overall_at"), f"the cap {cap:g} is off `overall_scale`.", "Use one of its points."
    if not isinstance(key, str) or not dimensions:
        return
    if (dimension := dimensions.get(key.strip())) is None:
        yield (*place, "dimension"), f"the gate is on `{key}`, which is not a dimension.", suggestion(key, dimensions)
        return
    if dimension.get("metric") == "nominal":
        yield (*place, "dimension"), f"`{key}` is nominal, so no score on it is low.", "Remove the gate."
    scale, threshold = _scale(dimension.get("scale")), _number(gate.get("at_or_below"))
    if scale and threshold is not None and not _is_on(scale, threshold):
        yield (*place, "at_or_below"), f"the threshold {threshold:g} is off the scale of `{key}`.", "Use a score on it."


def _entries(rubric: dict[str, Any], name: str) -> list[tuple[Place, dict[str, Any]]]:
    given = rubric.get(name)
    listed = given if isinstance(given, list) else []
    return [((name, index), entry) for index, entry in enumerate(listed) if isinstance(entry, dict)]


def _is_on(scale: list[int] | Range, score: float) -> bool:
    return scale.min <= score <= scale.max if isinstance(scale, Range) else score in scale


def _number(given: Any) -> float | None:
    return _valid(float, given)


def _scale(given: Any) -> list[int] | Range | None:
    return _valid(Scale, given)


def _valid(kind: Any, given: Any) -> Any:
    """None for a bad value, which pydantic reports when it validates the whole file."""
    try:
        return _adapter(kind).validate_python(given)
    except ValidationError:
        return None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
