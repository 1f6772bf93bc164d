"""How an evaluator's present configuration differs from that of its last run, in words."""

from collections.abc import Iterator

from rubric_pipeline.config.conditions import Conditions, FrozenModel
from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.drift.change import some_of
from rubric_pipeline.warehouse.database import Connection


def edited_conditions(old: Conditions, new: Conditions) -> Iterator[str]:
    """What records/ can tell: the changes that bear on which labels count."""
    for key in old.wording | new.wording:
        if key not in old.wording or key not in new.wording:
            yield f"The dimension {key} is {'new' if key in new.wording else 'gone'}."
        elif old.wording[key] != new.wording[key]:
            yield f"The wording of {key} changed."
    for name in old.models | new.models:
        yield from _edited_model(f"The model {name}", old.models.get(name), new.models.get(name))
    yield from _edited_model("The generator", old.generator, new.generator)
    if old.rubric_name and new.rubric_name:
        for what, before, now in (
            ("name", old.rubric_name, new.rubric_name),
            ("version", old.rubric_version, new.rubric_version),
        ):
            if before != now:
                yield f"The rubric's {what} goes from {before} to {now}."


def _edited_model(name: str, old: FrozenModel | None, new: FrozenModel | None) -> Iterator[str]:
    if old and new and old != new:
        yield f"{name} has a new {some_of([field for field, value in new if value != getattr(old, field)])}."
    elif old != new:
        yield f"{name} is {'new' if new else 'gone'}."


def edited_details(configuration: Configuration, connection: Connection) -> Iterator[str]:
    """What the last run's tables can tell: texts, weights, gates and the threshold."""
    ((threshold,),) = connection.execute("SELECT acceptance_threshold FROM run").fetchall()
    if configuration.rubric is None or threshold is None:
        return
    yield from _edited_dimensions(configuration.rubric, connection)
    old = set(connection.execute("SELECT dimension, at_or_below, caps_overall_at FROM gates").fetchall())
    new = {(gate.dimension, gate.at_or_below, gate.caps_overall_at) for gate in configuration.rubric.gates}
    for gates, fate in ((old - new, "gone"), (new - old, "new")):
        for key, at_or_below, cap in sorted(gates):
            yield f"A gate is {fate}: {key} at or below {at_or_below:g} caps the overall score at {cap:g}."
    if threshold != configuration.acceptance_threshold:
        yield f"The acceptance threshold goes from {threshold:g} to {configuration.acceptance_threshold:g}."


def _edited_dimensions(rubric: Rubric, connection: Connection) -> Iterator[str]:
    rows = connection.execute("SELECT dimension, question, metric, weight FROM dimensions").fetchall()
    old = {key: rest for key, *rest in rows}
    for each in (each for each in rubric.dimensions if each.key in old):
        question, metric, weight = old[each.key]
        anchors = dict(connection.execute("SELECT score, text FROM anchors WHERE dimension = ?", [each.key]).fetchall())
        points = [
            f"{point:g}" for point in sorted(anchors | each.anchors) if anchors.get(point) != each.anchors.get(point)
        ]
        if question != each.question:
            yield f"On {each.key}, the question differs."
        if points:
            yield f"On {each.key}, the anchor differs at {some_of(points)}."
        if metric != each.metric:
            yield f"The metric of {each.key} goes from {metric} to {each.metric}."
        if weight != each.weight:
            yield f"The weight of {each.key} goes from {weight:g} to {each.weight:g}."
