"""What the readers of other tools' exports share: each turns a record into grades, and these become a table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rubric_pipeline.phrases import listed_names
from rubric_pipeline.readers.cells import Scores
from rubric_pipeline.readers.grid import WHOLE, Batch, Grid
from rubric_pipeline.readers.json_table import text_column
from rubric_pipeline.readers.json_text import Record, as_text, dig
from rubric_pipeline.readers.layout import Layout
from rubric_pipeline.readers.names import Names

_FIELDS = ("item_id", "grader_id", "dimension", "score", "time", "model")


@dataclass(frozen=True, slots=True)
class Grade:
    """What one grader made of one item."""

    item: str | None
    grader: str | None
    scores: dict[str, str | None]
    """Cells, under the tool's names for the dimensions."""
    otherwise: str | None = None
    """The cell for each dimension that was asked for and is not in `scores`: a `failure`."""
    time: str | None = None
    model: str | None = None
    attempt: str = ""
    """Tells apart the responses that were generated for one id."""
    is_gold: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    recognises: Callable[[dict[str, Any]], bool]
    grades: Callable[[Names, dict[str, Any]], Iterable[Grade]]
    origins: dict[str, str]
    item_paths: tuple[str, ...]
    """Where a record has its item's id, unless `columns` says. The first that is there is taken."""
    meanings: dict[str, float | str] = field(default_factory=dict)


def item_of(names: Names, record: dict[str, Any], paths: tuple[str, ...]) -> str | None:
    """The item's id. The user's own name for it may lie beside the first of `paths`, or be a whole path."""
    if chosen := names.chosen_fields.get("item_id"):
        paths = (f"{paths[0].rpartition('.')[0]}.{chosen}", chosen)
    return next((as_text(found) for path in paths if (found := dig(record, path)) is not None), None)


def failure(cause: str) -> str:
    """The cell for a grade that was not given. It is worded so that no entry in `scores` can make it a score."""
    return f"no grade: {cause}"


def judged(scores: Scores, value: Any) -> str:
    """A judge's answer as a cell. Anything but a score is a failure, so that none of its reasoning is kept."""
    text = as_text(value) or ""
    read = scores.of_cell(text)
    if scores.names(text):
        return text
    if isinstance(read, float):
        return repr(read).removesuffix(".0")
    return "N/A" if read == "not_applicable" else failure("unparsed")


def table_of_grades(names: Names, tool: Tool, records: Iterator[Record]) -> tuple[Grid, Layout]:
    request = names.request
    if not request.has_scores:
        raise request.refusal(f"an export of {tool.name} holds scores, not {request.role}.", "Give a table instead.")
    for name, theirs in names.chosen_fields.items():
        is_allowed = (name == "item_id" and "custom_id" not in tool.item_paths) if theirs else name in ("time", "model")
        if not is_allowed:
            raise request.refusal(f"{tool.name} has its own place for `{name}`.", "Take it out of `columns`.")
    grades: list[tuple[int, Grade | None]] = []
    for line, record in records:
        if record is None or not tool.recognises(record):
            grades.append((line, None))
        else:
            grades += [(line, grade) for grade in tool.grades(names, record)]
    grades = _chosen(names, tool, grades)
    whole = [grade for _, grade in grades if grade]
    keys = _dimension_keys(names, whole)
    asked = _asked(names, whole, keys)
    has_attempts = len({(grade.item, grade.attempt) for grade in whole}) > len({grade.item for grade in whole})
    if has_attempts:
        example = f"{whole[0].item}{whole[0].attempt}"
        request.note(f"One id has several generated responses. Each is an item of its own, such as `{example}`.")
    rows: list[tuple[Any, ...]] = []
    for line, found in grades:
        if found is None:
            rows.append((*[None] * len(_FIELDS), line, 0))
            continue
        item = found.item + found.attempt if has_attempts and found.item else found.item
        # A sample that failed before it was graded names no grader, and is missing for them all.
        for grader in [found.grader] if found.grader in asked else asked:
            cells = [(keys[name], cell) for name, cell in found.scores.items() if name in keys]
            if found.otherwise:
                cells += [(key, found.otherwise) for key in asked[grader] if key not in dict(cells)]
            grader_id = request.source.grader_id or grader or request.plain_path.stem
            rows += [(item, grader_id, key, cell, found.time, found.model, line, WHOLE) for key, cell in cells]
    if None in asked and not request.source.grader_id:
        request.note(f"Where the file names no grader, it is the file's name, `{request.plain_path.stem}`.")
    return _as_grid(names, tool, rows)


def _chosen(names: Names, tool: Tool, grades: list[tuple[int, Grade | None]]) -> list[tuple[int, Grade | None]]:
    request, whole = names.request, [grade for _, grade in grades if grade]
    if grades and not whole:
        raise request.refusal(
            f"no record has the shape of {tool.name}'s.", "Check the source's `format`.", grades[0][0]
        )
    if whole and not any(grade.item for grade in whole):
        option = "custom_id" if request.source.custom_id else "columns"
        raise request.refusal(f"the source's `{option}` finds an item in no record.", "Correct it.", grades[0][0])
    if request.role == "gold" and any(grade.is_gold for grade in whole):
        request.note("Only the annotations that are marked as ground truth were read.")
        grades = [(line, grade) for line, grade in grades if grade is None or grade.is_gold]
    if (chosen := request.source.graders) is not None:
        stem = request.plain_path.stem
        grades = [(line, grade) for line, grade in grades if grade is None or (grade.grader or stem) in chosen]
    return grades


def _dimension_keys(names: Names, grades: list[Grade]) -> dict[str, str]:
    """The rubric's key for each of the tool's names that has one."""
    request = names.request
    pairs = dict.fromkeys((grade.grader, name) for grade in grades for name in grade.scores)
    found = list(dict.fromkeys(name for _, name in pairs))
    keys = {name: dimension[0] for name in found if (dimension := names.dimension(name))}
    if found and not keys:
        if request.sole_dimension is None or len(pairs) > len({grader for grader, _ in pairs}):
            raise request.refusal(
                f"its scores are called {listed_names(found)}, "
                f"and the rubric's dimensions {listed_names(request.dimensions)}.",
                "Say which is which in the source, as `columns: {<key>: <its name in the file>}`.",
            )
        keys = dict.fromkeys(found, request.sole_dimension)
        request.note(f"The scores called {listed_names(found)} were read as `{request.sole_dimension}`.")
    if unread := [name for name in found if name not in keys]:
        request.note(f"These scores name no dimension of the rubric, and were not read: {listed_names(unread)}.")
    return keys


def _asked(names: Names, grades: list[Grade], keys: dict[str, str]) -> dict[str | None, list[str]]:
    """The dimensions on which each grader's failures count: those that it scored, or if it never did, all."""
    request = names.request
    scored: dict[str | None, dict[str, None]] = {}
    for grade in grades:
        if grade.grader or grade.scores or not grade.item:
            scored.setdefault(grade.grader, {}).update(dict.fromkeys(grade.scores))
    every = list(keys.values()) or ([request.sole_dimension] if request.sole_dimension else request.dimensions)
    return {
        grader: list(dict.fromkeys([keys[name] for name in given if name in keys] if given else every))
        for grader, given in (scored or {None: {}}).items()
    }


def _as_grid(names: Names, tool: Tool, rows: list[tuple[Any, ...]]) -> tuple[Grid, Layout]:
    *columns, lines, reach = zip(*rows, strict=True) if rows else [()] * (len(_FIELDS) + 2)
    origins = tool.origins | {"item_id": names.chosen_fields.get("item_id") or " or ".join(tool.item_paths)}
    if names.request.source.grader_id:
        origins["grader_id"] = f"`{names.request.source.grader_id}`, from the source"
    positions = {name: at for at, name in enumerate(_FIELDS) if name in origins and names.chosen_fields.get(name) != ""}
    cells = {at: text_column(list(columns[at])) for at in positions.values()}
    grid = Grid(dict(enumerate(_FIELDS)), [Batch(cells, np.array(lines, np.int32), np.array(reach, np.int32))])
    return grid, Layout(positions=positions, origins={name: origins[name] for name in positions})


def with_tool_options(names: Names, tool: Tool) -> Names:
    """For reading the table of grades: with the tool's own words for scores, and `graders` already applied."""
    source = names.request.source
    source = source.model_copy(update={"scores": tool.meanings | source.scores, "graders": None})
    return Names(replace(names.request, source=source))
