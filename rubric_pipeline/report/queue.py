"""What became of the items, the top of the queue, and how to rule on it."""

from collections.abc import Iterator

from rubric_pipeline.report.corrected import corrected_rates
from rubric_pipeline.report.document import (
    Action,
    Aside,
    Block,
    Bullets,
    Card,
    Columns,
    Command,
    Heading,
    Link,
    Paragraph,
    Quotes,
    Section,
    Table,
)
from rubric_pipeline.report.markup import bad, code, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, number, point, sentence, shortened
from rubric_pipeline.tables.scores import WORKLIST_SIZE

_ITEMS = 4
_DIMENSIONS = 4
_GRADERS = 8
_NOTES = 5
_TEXT_LENGTH, _NOTE_LENGTH, _ID_LENGTH = 700, 240, 80
_COPY = "data/decisions-1.csv"


def queue_section(results: Results) -> Section | None:
    run = results.run
    if not run.n_items:
        return None
    blocks: list[Block] = [_statuses(run), *corrected_rates(results, "acceptance_rate")]
    if n_rulings := len(results.frames["decisions"]):
        blocks.append(Aside(f"{counted(n_rulings, 'ruling')} read. Rulings never change agreement or calibration."))
    if not run.n_queued:
        blocks.append(Paragraph("No item needs a ruling."))
    else:
        blocks += [*_how_to_rule(run), Heading("The top of the queue"), Columns(list(_cards(results)))]
    return Section(
        "queue", "Items", "Which items need a ruling?" if run.n_queued else "What became of the items?", blocks
    )


def queue_actions(results: Results) -> Iterator[Action]:
    run = results.run
    if run.n_disputed:
        yield Action(
            f"Rule on {counted(run.n_disputed, 'disputed item')}",
            "An item is kept from training while its graders are split on whether it passes. Fill in the top of "
            f"{code('queue.csv')}, save a copy outside {code('warehouse/')}, and name it as {code('decisions')}.",
            "queue",
        )


def incomplete_actions(results: Results) -> Iterator[Action]:
    if n := results.run.n_incomplete:
        yield Action(
            f"Finish grading {counted(n, 'incomplete item')}",
            "An item has no overall score while a weighted or gated dimension lacks scores from counted graders.",
            "queue",
        )


def _statuses(run: Row) -> Table:
    threshold = "the threshold" if run.acceptance_threshold is None else point(run.acceptance_threshold)
    rows = [
        ("Accepted", run.n_accepted, f"The overall score, after any gate's cap, is {threshold} or more."),
        ("Rejected", run.n_rejected, f"The overall score, after any gate's cap, is below {threshold}."),
        (
            "Disputed",
            run.n_disputed,
            "Graders split over a gate or over acceptance. Kept from training until ruled on.",
        ),
        ("Incomplete", run.n_incomplete, "A dimension that the overall score needs has too few counted scores."),
    ]
    return Table(
        ("Status", "Items", "Meaning"), [[status, number(n), why] for status, n, why in rows if n], is_grid=True
    )


def _how_to_rule(run: Row) -> Iterator[Block]:
    queued = f"{counted(run.n_queued, 'item')} {'is' if run.n_queued == 1 else 'are'} queued"
    flips = (
        f", or for a {strong('gate flip')} ({run.n_gate_flips:,} of them), when one grader's score is low enough to "
        "cap the overall score and another's is not"
    )
    yield Paragraph(
        f"{strong(queued)}, the disputed first. An item is queued for a {strong('gap')}, when two of its scores lie "
        f"far apart{flips if run.n_gate_flips else ''}. Only the disputed ones wait for a ruling."
    )
    yield Paragraph(
        f"To rule, open {code('queue.csv')} in a spreadsheet and put a score in the empty column of each dimension "
        f"that it names under {code('why')}. Save a copy outside {code('warehouse/')}, such as {code(_COPY)}, where "
        f"nothing writes over it. Name that file, or a glob, as {code('decisions')} in the evaluator's file, and run "
        "again:"
    )
    yield Command("decisions: data/decisions-*.csv")
    if run.n_queued > WORKLIST_SIZE:
        yield Paragraph(
            f"{code('queue.csv')} and {code('disputes.jsonl')} hold only the first {WORKLIST_SIZE:,} of the "
            f"{run.n_queued:,} items. The next ones move up as these are ruled on, and the table "
            f"{code('adjudication_queue')} has them all."
        )
    yield Link("Open queue.csv, which is in this report's folder", "queue.csv")


def _cards(results: Results) -> Iterator[Card]:
    items = rows_of(results.frames["adjudication_queue"].head(_ITEMS))
    worklist = results.frames["worklist"]
    labels = rows_of(worklist.head(worklist["rank"].searchsorted(_ITEMS, side="right")))
    texts = results.item_texts([item.item_id for item in items])
    for item in items:
        own = [label for label in labels if label.rank == item.rank]
        blocks: list[Block] = [Aside(f"{bad('Disputed.') + ' ' if item.is_disputed else ''}{sentence(item.reason)}")]
        if item.item_id in texts:
            blocks.append(Quotes([("Text", shortened(texts[item.item_id], _TEXT_LENGTH))]))
        yield Card(
            f"{item.rank}. {code(shortened(item.item_id, _ID_LENGTH))}", [*blocks, *_scores(item, own), *_notes(own)]
        )


def _scores(item: Row, labels: list[Row]) -> Iterator[Block]:
    """A row for each grader and a column for each dimension, those to rule on first."""
    every_key = list(dict.fromkeys([*item.dimensions, *(label.dimension for label in labels)]))
    keys = every_key[:_DIMENSIONS]
    given = {(label.grader_id, label.dimension): label for label in labels}
    by_score = sorted((label for label in labels if label.dimension == keys[0]), key=lambda label: label.score)
    every_grader = list(dict.fromkeys(label.grader_id for label in [*by_score, *labels]))
    graders, left_out = every_grader, []
    if len(graders) > _GRADERS:
        ends = [*by_score[: _GRADERS // 2], *by_score[-_GRADERS // 2 :]]
        graders = list(dict.fromkeys(label.grader_id for label in ends))
        left_out.append(f"These are the lowest and the highest of {len(every_grader):,} graders.")
    if len(every_key) > len(keys):
        left_out.append(f"{len(keys)} of {len(every_key)} dimensions are shown.")
    rows = [[shortened(grader, _ID_LENGTH), *(_score(given.get((grader, key))) for key in keys)] for grader in graders]
    yield Table(("Grader", *(bad(key) if key in item.dimensions else key for key in keys)), rows, is_grid=True)
    if any(not given[grader, key].is_counted for grader in graders for key in keys if (grader, key) in given):
        left_out.insert(0, "A score in brackets is not counted.")
    if left_out:
        yield Aside(" ".join(left_out))


def _score(label: Row | None) -> str:
    if label is None:
        return ""
    return point(label.score) if label.is_counted else soft(f"({point(label.score)})")


def _notes(labels: list[Row]) -> Iterator[Block]:
    notes = list(dict.fromkeys((label.grader_id, label.note) for label in labels if label.note))
    if notes:
        yield Bullets([f"{code(grader)} noted: {shortened(note, _NOTE_LENGTH)}" for grader, note in notes[:_NOTES]])
    if len(notes) > _NOTES:
        yield Aside(f"{code('disputes.jsonl')} has all {len(notes):,} notes.")
