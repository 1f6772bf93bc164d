"""An evaluator's answers and verdicts against ground truth, overall and by slice."""

from collections.abc import Iterator

from rubric_pipeline.config.evaluator import is_floor
from rubric_pipeline.report import charts
from rubric_pipeline.report.corrected import corrected_rates
from rubric_pipeline.report.document import (
    Action,
    Aside,
    Block,
    Bullets,
    Chart,
    Columns,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
    the_rest,
)
from rubric_pipeline.report.judges import confidence, other_models
from rubric_pipeline.report.markup import bad, code, message, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, number, percent, rate, sentence
from rubric_pipeline.tables.evidence import ALL

_SLICES = 16
_SHARED = "evaluator_error_given_generator_error"
_METRICS = {
    "false_acceptance_given_generator_error": ("Wrong answers that it accepted", "max_false_acceptance"),
    "false_rejection_given_generator_correct": ("Right answers that it rejected", "max_false_rejection"),
    "evaluator_accuracy": ("Its own answers that were right", "min_evaluator_accuracy"),
    _SHARED: ("Wrong where the generator is wrong", "max_error_given_generator_error"),
    "same_wrong_answer_given_both_wrong": ("The same answer where both are wrong", ""),
}
"""Each rate's name, and the rule on it."""
_COUNTS = {
    "both_correct": "Both right",
    "generator_wrong_evaluator_correct": "Only the generator wrong",
    "generator_correct_evaluator_wrong": "Only the evaluator wrong",
    "both_wrong": "Both wrong",
    "same_wrong_answer": "The same wrong answer",
    "generator_wrong_evaluator_accepts": "Wrong answer accepted",
    "abstentions_and_missing": "Abstained or missing",
}


def evidence_section(results: Results) -> Section | None:
    if not results["evidence_summary"]:
        return None
    (summary,) = results["evidence_summary"]
    judge = f"the evaluator, {code(summary.judge)}," if summary.judge else "the evaluator"
    blocks: list[Block] = [
        Paragraph(
            f"The {strong('generator')} wrote the answers that {judge} judges. Ground truth says which are right, on "
            f"{counted(summary.n_items, 'held-out item')} that are never given for training. The evaluator's "
            f"{strong('verdict')} accepts or rejects an answer. Its {strong('blind answer')} is its own first try, "
            "before it sees the generator's."
        )
    ]
    if summary.n_items:
        slices = _slices(results)
        blocks += [*_shared_errors(results), *_rates(results, slices), *_paired(results, slices)]
    blocks += corrected_rates(results, "evidence_acceptance_rate")
    blocks += [*confidence(results, summary), *other_models(results, summary)]
    blocks += [Heading("What this evidence rests on"), Bullets(list(_limits(results, summary)))]
    return Section("evidence", "Evidence", "Does the evaluator catch the generator's mistakes?", blocks)


def evidence_actions(results: Results) -> Iterator[Action]:
    is_held_for_it = results.where("release_checks", rule=_METRICS[_SHARED][1], passed=False)
    if not is_held_for_it and any(row.shares_errors for row in _of(results, "evidence_slices", [ALL])):
        yield Action("Do not rely on it alone to catch the generator's errors", _error_rates(results), "evidence")


def _of(results: Results, table: str, slices: list[str]) -> list[Row]:
    frame = results.frames[table]
    return sorted(rows_of(frame[frame["slice"].isin(slices)]), key=lambda row: (row.slice != ALL, row.slice))


def _slices(results: Results) -> list[str]:
    """The slices to show: the whole, those that fail a rule, and then the largest."""
    failed = [check.slice for check in results.where("release_checks", passed=False, basis="evidence")]
    largest = results.frames["evidence_slices"].nlargest(_SLICES, "n_items")["slice"].tolist()
    return list(dict.fromkeys([ALL, *failed, *largest]))[:_SLICES]


def _name(row: Row) -> str:
    return strong("All\u00a0items") if row.slice == ALL else row.slice


def _rate(row: Row) -> str:
    return f"{rate(row.estimate, row.low, row.high)} {soft(f'{row.numerator:,} of {row.denominator:,}')}"


def _error_rates(results: Results) -> str:
    (whole,) = _of(results, "evidence_slices", [ALL])
    metrics = {row.metric: row for row in _of(results, "evidence_metrics", [ALL])}
    given = metrics[_SHARED]
    return (
        f"Its own answer is wrong on {rate(given.estimate, given.low, given.high)} of the {given.denominator:,} items "
        f"that the generator got wrong, against {rate(whole.error_rate, whole.error_rate_low, whole.error_rate_high)} "
        f"of all {metrics['evaluator_accuracy'].denominator:,}."
    )


def _shared_errors(results: Results) -> Iterator[Block]:
    for whole in _of(results, "evidence_slices", [ALL]):
        if whole.shares_errors is not None:
            finding = "It shares the generator's errors." if whole.shares_errors else "No shared errors were shown."
            yield Paragraph(f"{strong(finding)} {_error_rates(results)}")


def _rates(results: Results, slices: list[str]) -> Iterator[Block]:
    rows = _of(results, "evidence_metrics", slices)
    measured = [name for name in _METRICS if any(row.metric == name and row.estimate is not None for row in rows)]
    if not measured:
        return
    failed = {(check.rule, check.slice) for check in results.where("release_checks", passed=False, basis="evidence")}
    errors = {row.slice: row.error_rate for row in _of(results, "evidence_slices", slices)}
    yield Columns(
        [
            _chart(results, [row for row in rows if row.metric == name], failed, errors)
            for name in measured
            if _METRICS[name][1]
        ]
    )
    cells: dict[str, list[str]] = {}
    for row in sorted((row for row in rows if row.metric in measured), key=lambda row: measured.index(row.metric)):
        fails = f" {bad('fails')}" if (_METRICS[row.metric][1], row.slice) in failed else ""
        cells.setdefault(row.slice, [_name(row)]).append(_rate(row) + fails)
    table = Table(("Slice", *(_METRICS[name][0] for name in measured)), list(cells.values()))
    yield Fold("The evaluator's rates, with counts and intervals", [table])


def _chart(results: Results, rows: list[Row], failed: set[tuple[str, str]], errors: dict[str, float]) -> Chart:
    whole = rows[0]
    title, rule = _METRICS[whole.metric]
    lines = [
        charts.Estimate(
            _name(row),
            *(row.estimate, row.low, row.high),
            is_flagged=(rule, row.slice) in failed,
            beside=errors[row.slice] if row.metric == _SHARED else None,
        )
        for row in rows
    ]
    reading = f"{rate(whole.estimate, whole.low, whole.high)} in all: {whole.numerator:,} of {whole.denominator:,}."
    limit = results.rules.get(rule)
    if any(line.is_flagged for line in lines):
        reading += " A diamond fails the release rule."
    if limit is not None and {row.slice for row in rows} - {ALL, *results.rules.get("slices", [])}:
        reading += f" The limit binds only all items and the slices in {code('release.slices')}."
    if whole.metric == _SHARED:
        reading += " The ring is its error rate on all items."
    limits = {} if limit is None else {limit: f"{'at least' if is_floor(rule) else 'at most'} {percent(limit)}"}
    return Chart(title, reading, charts.intervals(lines, "share, with its 95% interval", limits, percent))


def _paired(results: Results, slices: list[str]) -> Iterator[Block]:
    rows = _of(results, "paired_counts", slices)
    sizes = {row.slice: row.n_items for row in _of(results, "evidence_slices", slices)}
    known = [name for name in _COUNTS if any(getattr(row, name) is not None for row in rows)]
    yield Heading("The paired table")
    cells = [[_name(row), number(sizes[row.slice]), *(number(getattr(row, name)) for name in known)] for row in rows]
    yield Table(("Slice", "Items", *(_COUNTS[name] for name in known)), cells)
    yield from the_rest(len(results.frames["paired_counts"]) - 1, len(rows) - 1, "slices", "paired_counts")
    for reason in dict.fromkeys(row.reason for row in rows if row.reason):
        yield Aside(message(sentence(reason)))


def _limits(results: Results, summary: Row) -> Iterator[str]:
    if summary.oracle:
        yield f"The source of the truth: {summary.oracle.rstrip('.')}."
    else:
        yield f"The source of the truth is not named. Give it as {code('held_out.oracle')}."
    if summary.is_blinding_verified:
        yield "Blinding is verified: each answer that counts is timed before the generator's was revealed."
    elif summary.is_blinding_verified is not None:
        yield f"{strong('Blinding is not verified.')} Times are missing for {counted(summary.n_unverified, 'answer')}."
    counts = {
        "Answers given after the generator's was revealed, and left out as not blind": summary.n_not_blind,
        "Items on which the evaluator later changed its mind (its first answer counts)": summary.n_revised,
        "Development items, which were used for tuning and are left out": summary.n_development,
        "Held-out items with no ground truth": summary.n_held_out - summary.n_items,
        "Rows with cells given under other conditions": summary.n_other_conditions,
        "Rows set aside for a fault": summary.n_invalid,
    }
    yield from (f"{what}: {n:,}." for what, n in counts.items() if n)
    if summary.n_disagreements:
        yield (
            f"The evaluator and the generator differ on {counted(summary.n_disagreements, 'item')}, "
            f"{summary.n_unresolved:,} of them unresolved. The table {code('evidence_disagreements')} lists them."
        )
    abstentions = "count as wrong" if summary.abstentions == "count_as_wrong" else "are left out of the rates"
    yield f"Abstentions {abstentions}. The rule for when two answers are the same is {code(summary.equivalence)}."
