"""Which of a file's tables are read, and whose labels each holds."""

import re

from rubric_pipeline.phrases import listed_names
from rubric_pipeline.readers.cells import slug
from rubric_pipeline.readers.grid import Grid
from rubric_pipeline.readers.layout import Layout, NotATable, Planner
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.request import Request

_NOT_LABELS = ("gold", "decisions", "summary", "totals", "example", "examples", "template", "instructions")
_UNTITLED = re.compile(r"(sheet|tabelle|feuille|feuil|hoja|foglio|blad|planilha)_?\d*|labels|data|ratings|scores")


def plan_tables(names: Names, grids: list[Grid], are_sheets: bool) -> list[tuple[Grid, Layout]]:
    request = names.request
    planners, failures = [], []
    for grid in grids:
        planner = Planner(names, grid)
        try:
            planner.plan()
            planners.append(planner)
        except NotATable as failure:
            failures.append((names.likeness(list(grid.headers.values())), failure))
    if not planners:
        if not failures:
            raise request.refusal("the file holds no table or list of records.", "Check `path`, `format` and `sheet`.")
        raise max(failures, key=lambda failed: failed[0])[1]
    if len(planners) > 1:
        planners = _among_several(request, planners, are_sheets)
    read = [planner.grid.name for planner in planners]
    if left := [grid.name or "" for grid in grids if grid.name not in read and grid.headers]:
        request.note(
            f"These {'sheets' if are_sheets else 'lists'} were not read as {request.role}: {listed_names(left)}."
        )
    for planner in planners:
        if not planner.layout.has("grader_id") and (request.role == "labels" or request.source.grader_from):
            planner.name_grader(*_grader(request, planner.grid.name if are_sheets else None, len(planners)))
        if unread := planner.unread():
            request.note(f"These columns were not read: {listed_names(unread)}.")
    return [(planner.grid, planner.layout) for planner in planners]


def _among_several(request: Request, planners: list[Planner], are_sheets: bool) -> list[Planner]:
    titles = [slug(planner.grid.name or "") for planner in planners]
    if request.role in titles:
        return [planners[titles.index(request.role)]]
    if are_sheets and (request.role == "labels" or request.source.grader_from == "sheet"):
        kept = [planner for planner, title in zip(planners, titles, strict=True) if title not in _NOT_LABELS]
        # A sheet with a column for each grader, beside a sheet for each, would give every label twice.
        if len({planner.layout.has("grader_id") for planner in kept}) == 1:
            return kept
    found = listed_names(planner.grid.name or "" for planner in planners)
    raise request.refusal(f"{request.role} could be in any of {found}.", "Name one with the source's `sheet`.")


def _grader(request: Request, sheet: str | None, n_sheets: int) -> tuple[str, str]:
    """The name that stands for the grader, and what it is the name of."""
    source, stem = request.source, request.plain_path.stem
    if sheet is None or source.grader_from == "file" or request.dimensions.count(slug(sheet)):
        return stem, "file"
    if source.grader_from == "sheet" or sheet in request.known_graders:
        return sheet, "sheet"
    is_titled = not _UNTITLED.fullmatch(slug(sheet))
    if n_sheets > 1 and not is_titled:
        raise request.refusal(
            f"no column names the grader, and `{sheet}` does not look like a grader's name.",
            "Add `grader_from: sheet`, `grader_from: file` or a `grader_id` to the source.",
        )
    return (sheet, "sheet") if is_titled and (n_sheets > 1 or source.sheet) else (stem, "file")
