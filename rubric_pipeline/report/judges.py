"""More about a model judge: its confidence, other models' errors, and how it compares with people."""

from collections.abc import Iterator

from rubric_pipeline.report import charts
from rubric_pipeline.report.document import (
    Aside,
    Block,
    Chart,
    Columns,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
    Terms,
    the_rest,
)
from rubric_pipeline.report.markup import bad, code, message, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, figure, names, number, percent, rate, sentence
from rubric_pipeline.tables.evidence import ALL

_OVERLAPS = 15
_VALIDITY_ROWS = 40
_QUANTITIES = {"acceptance_rate": "settled item", "evidence_acceptance_rate": "judged answer"}
_METHODS = {
    "prediction_powered": " (prediction-powered inference, for a random sample)",
    "rogan_gladen": " (the Rogan-Gladen correction, for a sample chosen by class)",
    "ground_truth": "",
}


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


def corrected_rates(results: Results, quantity: str) -> Iterator[Block]:
    for row in results.where("corrected_rates", quantity=quantity):
        if row.observed is None:
            continue
        among = counted(row.n_unchecked or row.n_checked, _QUANTITIES[quantity])
        observed = (
            f"The evaluator accepts {rate(row.observed)} of {among}{' without ground truth' * bool(row.n_unchecked)}."
        )
        if row.estimate is None:
            yield Aside(
                f"{observed} That share is not corrected for errors in grading. {message(sentence(row.reason))}"
            )
        else:
            yield Paragraph(
                f"{observed} Ground truth would accept {strong(rate(row.estimate, row.low, row.high))}, going by "
                f"{counted(row.n_checked, 'checked item')}{_METHODS[row.method]}."
            )


def validity_section(results: Results) -> Section | None:
    """The people's own agreement comes first: a judge cannot be measured against people who guess."""
    if not (rows := results["judge_validity"]):
        return None
    panels = {row.dimension: row for row in rows if row.dimension != ALL}.values()
    people = [
        [code(row.dimension), figure(row.people_alpha, row.people_alpha_low, row.people_alpha_high)] for row in panels
    ]
    overall = [row for row in rows if row.dimension == ALL][:_VALIDITY_ROWS]
    parts = [row for row in rows if row.dimension != ALL][:_VALIDITY_ROWS]
    columns = ("Judge", "Verdict", "Winning rate", "Advantage", "PRMSE", "n", "Grounds")
    blocks: list[Block] = [
        Paragraph(
            "Gold here is a panel of people. A judge can be measured against them only as far as they agree with each "
            "other, which alpha measures: 1 is perfect and 0 is chance."
        ),
        Table(("Dimension", "The people's own alpha"), people, is_grid=True),
        Terms(
            [
                (
                    "Winning rate",
                    "The share of the people that the judge is as good as, by the alternative annotator test.",
                ),
                ("Advantage", "How often the judge is at least as close to the other people as a person is."),
                ("PRMSE", "The share of the variation in true scores that the judge explains; 1 is all of it."),
            ]
        ),
        Table(columns, [_validity(row) for row in overall]),
        Fold("The judge against people, by dimension", [Table(columns, [_validity(row) for row in parts])]),
        *the_rest(len(rows), len(overall) + len(parts), "rows", "judge_validity"),
    ]
    return Section("validity", "Judges", "Can the judge stand in for a person?", blocks)


def _validity(row: Row) -> list[str]:
    constant = (
        "" if row.constant_advantage is None else f" {soft(f'(one fixed score: {figure(row.constant_advantage)})')}"
    )
    return [
        f"{code(row.grader_id)} {soft('on all dimensions' if row.dimension == ALL else f'on {row.dimension}')}",
        bad("fails") if row.verdict == "fails" else row.verdict or "no verdict",
        rate(row.winning_rate),
        figure(row.advantage) + constant,
        figure(row.prmse),
        f"{row.n_items:,} {soft('(' + counted(row.n_people, 'person', 'people') + ')')}",
        message(sentence(row.reason)),
    ]
