"""What would lift a hold."""

from collections.abc import Iterator

from rubric_pipeline.phrases import listed
from rubric_pipeline.report.document import Action
from rubric_pipeline.report.holds import Failure, failures, is_unproven, places
from rubric_pipeline.report.markup import code, message
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import counted, names
from rubric_pipeline.tables.evidence import ALL


def missing_input_actions(results: Results) -> Iterator[Action]:
    for failure in _holds(results):
        worst, title = failure.worst, failure.rule.action
        if worst.rule == "awaiting_labels":
            detail = "Labels count only under the wording and the model that they were given under."
            if results.where("notices", kind="set_aside"):
                detail += " If the edit changed no meaning, carry the earlier ones over, with the command above."
            yield Action(f"{title} {places(failure.checks)}", detail, "release")
        elif worst.rule == "counted_graders":
            detail = "Every grader there is guessing, reversed or constant, unless the gold itself is wrong: check it."
            yield Action(f"{title} for {names(check.subject for check in failure.checks)}", detail, "graders")
        elif not failure.rule.measure:
            yield Action(title, message(worst.remedy), "release")


def figure_actions(results: Results) -> Iterator[Action]:
    """What lifts the holds on figures that more of the same ground truth would not. One remedy is one action."""
    by_remedy: dict[str, list[Failure]] = {}
    for failure in _holds(results):
        if failure.rule.measure and (faults := [check for check in failure.checks if not _lacks_only_truth(check)]):
            outright = Failure(failure.rule, faults)
            by_remedy.setdefault(outright.worst.remedy, []).append(outright)
    for remedy, (first, *others) in by_remedy.items():
        title = "Bring the judgements closer to the ground truth" if others else first.rule.action
        if is_unproven(first.worst):
            title = "Have more items graded twice" if first.worst.basis == "labels" else "Widen the ground truth"
        checks = [check for failure in (first, *others) for check in failure.checks]
        where = f" {places(checks)}" if all(check.slice != ALL for check in checks) else ""
        yield Action(title + where, message(remedy), "release")


def data_actions(results: Results) -> Iterator[Action]:
    """One request for each kind of ground truth, large enough for every hold that lacks only that."""
    failed = [check for failure in _holds(results) for check in failure.checks]
    outcome = (
        "lift the hold"
        if all(map(_lacks_only_truth, failed))
        else "settle the rules that lack only data, but not the others"
    )
    for basis, what in (("gold", "more gold item"), ("evidence", "more held-out item")):
        needs: dict[str, int] = {}
        for check in failed:
            if check.basis == basis and _lacks_only_truth(check):
                needs[check.slice] = max(needs.get(check.slice, 0), check.more_items)
        if needs:
            total = max(needs.pop(ALL, 0), sum(needs.values()))
            slices = f"That includes {listed(f'{n:,} in {code(name)}' for name, n in needs.items())}. " if needs else ""
            detail = f"{slices}If the figures stay as they are, that would {outcome}."
            yield Action(f"Collect about {counted(total, what)}", detail, "release")


def _holds(results: Results) -> list[Failure]:
    return failures(results) if results.run.status == "held" else []


def _lacks_only_truth(check: Row) -> bool:
    return check.more_items is not None and check.basis != "labels"
