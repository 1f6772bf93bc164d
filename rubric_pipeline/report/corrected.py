"""The share of items that ground truth would accept."""

from collections.abc import Iterator

from rubric_pipeline.report.document import (
    Aside,
    Block,
    Paragraph,
)
from rubric_pipeline.report.markup import message, strong
from rubric_pipeline.report.results import Results
from rubric_pipeline.report.words import counted, rate, sentence

_QUANTITIES = {"acceptance_rate": "settled item", "evidence_acceptance_rate": "judged answer"}
_METHODS = {
    "prediction_powered": " (prediction-powered inference, for a random sample)",
    "rogan_gladen": " (the Rogan-Gladen correction, for a sample chosen by class)",
    "ground_truth": "",
}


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
