"""What was read, and what was left out and why."""

from collections.abc import Iterator

from rubric_pipeline.report.document import Action, Block, Command, Fold, Paragraph, Section, Table, the_rest
from rubric_pipeline.report.markup import bad, code, message, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, number, shortened

_FILES = 20
_REASONS = {
    "off_scale": "The score is not on the scale",
    "unknown_dimension": "The rubric has no such dimension",
    "unreadable": "The row or its value cannot be read",
    "missing_id": "An id is missing",
    "conflict": "Two rows disagree, and neither is later",
    "blank": "The cell is empty",
    "not_applicable": "Marked not applicable",
    "no_grade": "Skipped, refused, truncated or failed",
    "duplicate": "It repeats another row",
    "superseded": "A later row corrects it",
    "excluded_grader": "The evaluator's file excludes this grader",
    "other_conditions": "Given under another wording or model",
    "development": "The item was used for tuning",
}
_TO_DO = {
    "unmatched_ids": "Fix the ids that match nothing",
    "similar_ids": "Check the ids that look alike",
    "decisions": "Fix the rulings that settle nothing",
}


def set_aside_warning(results: Results) -> Iterator[Block]:
    for notice in results.where("notices", kind="set_aside"):
        yield from _notice(notice, strong("Set aside.") + " ")


def input_actions(results: Results) -> Iterator[Action]:
    for kind, title in _TO_DO.items():
        if notices := results.where("notices", kind=kind):
            yield Action(title, " ".join(message(notice.message) for notice in notices[:2]), "inputs")


def invalid_actions(results: Results) -> Iterator[Action]:
    if faults := [row for row in results["exclusions"] if row.is_invalid and row.input != "decisions"]:
        commonest = max(faults, key=lambda row: row.n)
        yield Action(
            f"Correct {counted(sum(row.n for row in faults), 'invalid row')}",
            f"Invalid rows are left out. For example, {_first(commonest)}. {_REASONS[commonest.reason]}.",
            "inputs",
        )


def inputs_section(results: Results) -> Section:
    blocks: list[Block] = []
    if exclusions := results["exclusions"]:
        cells = [
            [
                f"{_REASONS[row.reason]} {soft(code(row.reason))}" + (f" {bad('invalid')}" if row.is_invalid else ""),
                row.input,
                number(row.n),
                _first(row),
            ]
            for row in exclusions
        ]
        blocks += [
            Paragraph(
                f"Left out: {counted(results.run.n_excluded, 'row')}. No score is ever rounded or repaired. The table "
                f"{code('excluded_labels')} has each row with its file and line."
            ),
            Table(("Why", "Input", "Rows", "The first"), cells),
        ]
    else:
        blocks.append(Paragraph("Every row that was read counts."))
    for notice in results["notices"]:
        if notice.kind not in ("set_aside", "awaiting_labels", "looser_rule"):
            blocks += _notice(notice)
    files = results.frames["inputs"]
    cells = [
        [code(row.file), row.input, number(row.n_rows), f"{row.format}: {row.layout}", code(row.digest[:12])]
        for row in rows_of(files.head(_FILES))
    ]
    table = Table(("File", "Read as", "Rows", "Layout", "Digest"), cells)
    blocks.append(
        Fold(f"{counted(len(files), 'file')} read", [table, *the_rest(len(files), len(cells), "files", "inputs")])
    )
    return Section("inputs", "Inputs", "What was left out?", blocks)


def _notice(notice: Row, lead: str = "") -> Iterator[Block]:
    yield Paragraph(lead + message(notice.message))
    if notice.command:
        yield Command(notice.command)


def _first(exclusion: Row) -> str:
    value = f": {code(shortened(exclusion.value, 60))}" if exclusion.value else ""
    return f"{code(exclusion.file)}, line {exclusion.line}{value}"
