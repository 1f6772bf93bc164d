"""What became of the items, the top of the queue, and how to rule on it."""

from collections.abc import Iterator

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
from rubric_pipeline.report.judges import corrected_rates
from rubric_pipeline.report.markup import bad, code, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, listed, number, point, sentence, shortened
from rubric_pipeline.tables.scores import WORKLIST_SIZE

_ITEMS = 6
_DIMENSIONS = 6
_SCORES = 10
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
    return Section("queue", "Items", "Which items need a ruling?", blocks)


def queue_actions(results: Results) -> Iterator[Action]:
    run = results.run
    if run.n_disputed:
        yield Action(
            f"Rule on {counted(run.n_disputed, 'disputed item')}",
            f"Graders split over a gate or over acceptance, which keeps an item from training. Fill in the top of "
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
    return Table(("Status", "Items", "Meaning"), [[status, number(n), why] for status, n, why in rows], is_grid=True)


def _how_to_rule(run: Row) -> Iterator[Block]:
    yield Paragraph(
        f"{strong(counted(run.n_queued, 'item') + (' is' if run.n_queued == 1 else ' are') + ' queued')}, the disputed "
        f"first. An item is queued for a {strong('gap')}, when two scores lie far apart, or for a "
        f"{strong('gate flip')} ({run.n_gate_flips:,} here), when one grader's score is low enough to cap the overall "
        "score and another's is not."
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
        blocks: list[Block] = [Aside(f"{bad('Disputed. ') if item.is_disputed else ''}{sentence(item.reason)}")]
        if item.item_id in texts:
            blocks.append(Quotes([("Text", shortened(texts[item.item_id], _TEXT_LENGTH))]))
        yield Card(
            f"{item.rank}. {code(shortened(item.item_id, _ID_LENGTH))}", [*blocks, *_scores(item, own), *_notes(own)]
        )


def _scores(item: Row, labels: list[Row]) -> Iterator[Block]:
    by_dimension: dict[str, dict[float, list[Row]]] = {key: {} for key in item.dimensions}
    for label in labels:
        by_dimension.setdefault(label.dimension, {}).setdefault(label.score, []).append(label)
    rows = [
        [bad(key) if key in item.dimensions else key, _who_gave_what(by_score)]
        for key, by_score in list(by_dimension.items())[:_DIMENSIONS]
    ]
    yield Table(("Dimension", "Scores, and who gave them"), rows, is_grid=True)
    if len(by_dimension) > _DIMENSIONS:
        yield Aside(f"{code('queue.csv')} has the other dimensions.")


def _who_gave_what(by_score: dict[float, list[Row]]) -> str:
    parts = [f"{strong(point(score))}\u00a0{listed(map(_grader, by_score[score]), 4)}" for score in sorted(by_score)]
    if len(parts) > _SCORES:
        parts[_SCORES // 2 : -_SCORES // 2] = ["…"]
    return "; ".join(parts)


def _grader(label: Row) -> str:
    return shortened(label.grader_id, _ID_LENGTH) + ("" if label.is_counted else f" {soft('(not counted)')}")


def _notes(labels: list[Row]) -> Iterator[Block]:
    notes = list(dict.fromkeys((label.grader_id, label.note) for label in labels if label.note))
    if notes:
        yield Bullets([f"{code(grader)} noted: {shortened(note, _NOTE_LENGTH)}" for grader, note in notes[:_NOTES]])
    if len(notes) > _NOTES:
        yield Aside(f"{code('disputes.jsonl')} has all {len(notes):,} notes.")
