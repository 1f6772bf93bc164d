"""The order of the report: what it opens with, which actions come first, and which sections follow."""

from collections.abc import Iterator

from rubric_pipeline.report import release
from rubric_pipeline.report.document import Action, Block, Command, Document, Link, Paragraph
from rubric_pipeline.report.markup import code, message, strong
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.words import moment, number


def outline(results: Results) -> Document:
    run = results.run
    previous = f"../../{run.previous_key}/{run.previous_run_id}/report.html"
    rubric = f"Rubric {run.rubric_name}, version {run.rubric_version}. " if run.rubric_name else ""
    return Document(
        evaluator=run.evaluator,
        status=run.status,
        byline=f"{rubric}Run on {moment(run.created_at)} as {code(results.key)}.",
        warnings=list(_set_aside(results)),
        headline=release.headline(results),
        why=release.reasons(results),
        counts=_counts(results),
        actions=list(_actions(results)),
        previous=Link("Previous report", previous) if run.previous_run_id else None,
        sections=[release.release_section(results)],
    )


def _actions(results: Results) -> Iterator[Action]:
    yield from release.hold_actions(results)
    yield from release.data_actions(results)


def _set_aside(results: Results) -> Iterator[Block]:
    for notice in results.where("notices", kind="set_aside"):
        yield Paragraph(f"{strong('Set aside.')} {message(notice.message)}")
        if notice.command:
            yield Command(notice.command)


def _counts(results: Results) -> list[tuple[str, str]]:
    run = results.run
    return [(number(run.n_items), "items")]
