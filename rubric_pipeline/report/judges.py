"""A model judge's confidence, and the errors that it shares with other models."""

from collections.abc import Iterator

from rubric_pipeline.report import charts
from rubric_pipeline.report.document import (
    Block,
    Chart,
    Columns,
    Heading,
    Paragraph,
    Table,
    the_rest,
)
from rubric_pipeline.report.markup import soft
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, figure, names, number, percent, rate

_OVERLAPS = 15


def confidence(results: Results, summary: Row) -> Iterator[Block]:
    if not (bins := results["confidence_bins"]):
        return
    reading = (
        f"Marks below the diagonal are overconfident. Over {counted(summary.n_confidence, 'answer')}, confidence is "
        f"{rate(summary.calibration_error)} from accuracy on average (the calibration error), and the Brier score is "
        f"{figure(summary.brier_score)}, where 0 is perfect."
    )
    points = [(row.mean_confidence, charts.Estimate("", row.accuracy, row.low, row.high)) for row in bins]
    cells = [
        [
            f"{percent(row.confidence_from)} to {percent(row.confidence_to)}",
            rate(row.accuracy, row.low, row.high),
            number(row.n),
        ]
        for row in bins
    ]
    yield Heading("Does its confidence mean anything?")
    chart = Chart("Accuracy by stated confidence", reading, charts.reliability(points))
    yield Columns([chart, Table(("Confidence", "Right", "Answers"), cells, is_grid=True)])


def other_models(results: Results, summary: Row) -> Iterator[Block]:
    overlaps = results.frames["error_overlap"]
    if overlaps.empty:
        return
    yield Heading("Errors that models share")
    yield Paragraph("Where two models are both wrong more often than unrelated errors would give, a vote gains less.")
    cells = [
        [
            names((row.model_a, row.model_b)),
            f"{row.n:,} {soft(row.basis)}",
            f"{row.a_wrong:,} and {row.b_wrong:,}",
            f"{row.both_wrong:,} {soft(f'({row.expected_both_wrong:,.0f} if unrelated)')}",
            number(row.same_wrong_answer),
        ]
        for row in rows_of(overlaps.head(_OVERLAPS))
    ]
    yield Table(("Models", "n", "Each wrong", "Both wrong", "The same wrong answer"), cells)
    yield from the_rest(len(overlaps), len(cells), "pairs", "error_overlap")
    if summary.majority_accuracy is not None:
        accuracy = rate(summary.majority_accuracy, summary.majority_accuracy_low, summary.majority_accuracy_high)
        yield Paragraph(
            f"A majority vote of the {summary.n_voters:,} models' first answers would have been right on {accuracy} of "
            f"{counted(summary.n_majority_items, 'item')}. Ties ({summary.n_majority_ties:,}) do not count as right."
        )
