"""Why a run is held, with one line for each rule however many places it fails in, and what would lift the hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rubric_pipeline.config.evaluator import is_floor
from rubric_pipeline.phrases import listed
from rubric_pipeline.report.document import Action
from rubric_pipeline.report.markup import code, message, strong
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import counted, decimal, figure, names, percent, short_of
from rubric_pipeline.tables.evidence import ALL


@dataclass(frozen=True)
class _Rule:
    """A rule in plain words. One on a figure has `measure`, a sentence for the figure and its n, and `goal`."""

    failure: str
    action: str
    measure: str = ""
    goal: str = ""
    write: Callable[..., str] = percent


# In the order in which they matter: a run that lacks its inputs fails the later rules because of that.
_RULES = {
    "awaiting_labels": _Rule("Awaiting labels", "Collect labels"),
    "lost_rows": _Rule("Rows that an earlier run had are gone", "Restore the missing rows"),
    "frozen_snapshot": _Rule("Grades come from a model that was not frozen", "Freeze the model that graded"),
    "ground_truth": _Rule("The scores are unchecked", "Check the scores against ground truth"),
    "counted_graders": _Rule("Gold shows no grader to be usable", "Find other graders"),
    "newest_labels": _Rule("The newest labels are worse than the earlier ones", "Review the newest labels"),
    "min_items": _Rule("Too few items have ground truth", "Add ground truth", "the count is {n}"),
    "min_kappa": _Rule(
        "Scores are too far from gold",
        "Bring the scores closer to gold",
        "kappa is {figure} over {n} item{s}",
        "scores match gold",
        decimal,
    ),
    "max_false_acceptance": _Rule(
        "Too many bad items are accepted",
        "Stop bad items from being accepted",
        "the evaluator accepts {figure} of {n} bad item{s}",
        "few bad items are accepted",
    ),
    "max_false_rejection": _Rule(
        "Too many good items are rejected",
        "Stop good items from being rejected",
        "the evaluator rejects {figure} of {n} good item{s}",
        "few good items are rejected",
    ),
    "min_alpha": _Rule(
        "Graders agree too little",
        "Raise the graders' agreement",
        "alpha is {figure} over {n} item{s}",
        "graders agree",
        decimal,
    ),
    "min_evaluator_accuracy": _Rule(
        "The evaluator's own answers are wrong too often",
        "Use a more accurate evaluator",
        "it is right on {figure} of {n} item{s}",
        "the evaluator's own answers are right",
    ),
    "max_error_given_generator_error": _Rule(
        "The evaluator shares too many of the generator's errors",
        "Use an evaluator with other blind spots",
        "it is wrong on {figure} of the generator's {n} error{s}",
        "the evaluator avoids the generator's errors",
    ),
    "max_missing_share": _Rule(
        "Too many items got no judgement", "Fill in the items that got no judgement", "that is {figure} of {n} item{s}"
    ),
    "max_unchecked_share": _Rule(
        "Too many labels come from unchecked graders", "Check every grader", "they gave {figure} of {n} label{s}"
    ),
}
_GROUNDS_FOR_RELEASE = ("max_false_acceptance", "max_false_rejection", "min_kappa")


@dataclass(frozen=True)
class Failure:
    """One rule's failed checks on one kind of ground truth."""

    rule: _Rule
    checks: list[Row]

    @property
    def worst(self) -> Row:
        """The check that speaks for the rest: an outright failure if any, overall if any, furthest from passing."""
        return min(self.checks, key=lambda c: (_is_unproven(c), c.slice != ALL, _margin(c)))

    @property
    def title(self) -> str:
        is_open = self.rule.goal and _is_unproven(self.worst)
        return f"Not yet shown that {self.rule.goal}" if is_open else self.rule.failure

    @property
    def reason(self) -> str:
        worst = self.worst
        if worst.rule in ("awaiting_labels", "counted_graders"):
            return f"{strong(self.title)} {_places(self.checks)}."
        others = [check for check in self.checks if check is not worst]
        also = f" It also fails {_places(others)}." if others else ""
        return f"{strong(self.title + '.')} {self._grounds(worst)}{also}"

    def _grounds(self, check: Row) -> str:
        if check.estimate is None or not self.rule.measure:
            return message(check.finding)
        limit = f"{check.threshold * 100:g}%" if check.rule != "min_items" and self.rule.write is percent else None
        side = "at least" if is_floor(check.rule) else "at most"
        what = (
            "the whole interval must be"
            if self.rule.goal
            else "the rule asks for"
            if check.rule == "min_items"
            else "the rule allows"
        )
        return f"{_measured(check)}; {what} {side} {limit or f'{check.threshold:g}'}."


def failures(results: Results) -> list[Failure]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for check in results.where("release_checks", passed=False):
        groups.setdefault((check.rule, check.basis), []).append(check)
    ordered = sorted(groups, key=lambda group: list(_RULES).index(group[0]))
    return [Failure(_RULES[rule], groups[rule, basis]) for rule, basis in ordered]


def why(results: Results) -> list[str]:
    """A line for each rule that fails. If none does, the figures that a release rests on, each at its weakest."""
    if failed := failures(results):
        return [failure.reason for failure in failed]
    passed = (results.where("release_checks", rule=rule, slice=ALL) for rule in _GROUNDS_FOR_RELEASE)
    return [
        _measured(min(checks, key=_margin))
        + (", the lowest of any dimension." if checks[0].subject and checks[1:] else ".")
        for checks in passed
        if checks
    ]


def missing_input_actions(results: Results) -> Iterator[Action]:
    for failure in _holds(results):
        worst, title = failure.worst, failure.rule.action
        if worst.rule == "awaiting_labels":
            detail = "Labels count only under the wording and the model that they were given under."
            if results.where("notices", kind="set_aside"):
                detail += " If the edit changed no meaning, carry the earlier ones over, with the command above."
            yield Action(f"{title} {_places(failure.checks)}", detail, "release")
        elif worst.rule == "counted_graders":
            detail = "Every grader there is guessing, reversed or constant, unless the gold itself is wrong: check it."
            yield Action(f"{title} for {names(check.subject for check in failure.checks)}", detail, "graders")
        elif not failure.rule.measure:
            yield Action(title, message(worst.remedy), "release")


def hold_actions(results: Results) -> Iterator[Action]:
    """What lifts the holds on figures that more of the same ground truth would not. One remedy is one action."""
    by_remedy: dict[str, list[Failure]] = {}
    for failure in _holds(results):
        if failure.rule.measure and (faults := [check for check in failure.checks if not _lacks_only_truth(check)]):
            outright = Failure(failure.rule, faults)
            by_remedy.setdefault(outright.worst.remedy, []).append(outright)
    for remedy, (first, *others) in by_remedy.items():
        title = "Bring the judgements closer to the ground truth" if others else first.rule.action
        if _is_unproven(first.worst):
            title = "Have more items graded twice" if first.worst.basis == "labels" else "Widen the ground truth"
        checks = [check for failure in (first, *others) for check in failure.checks]
        where = f" {_places(checks)}" if all(check.slice != ALL for check in checks) else ""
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


def _measured(check: Row) -> str:
    rule = _RULES[check.rule]
    shown = figure(check.estimate, check.low, check.high, short_of([check.threshold], rule.write))
    found = rule.measure.format(figure=shown, n=f"{check.n:,}", s="s" * (check.n != 1))
    if check.subject or check.slice != ALL:
        found = f"{_places([check])}, {found}"
    return found[0].upper() + found[1:]


def _margin(check: Row) -> float:
    """Lower is worse, among the checks of one rule."""
    return (check.estimate or 0) * (1 if is_floor(check.rule) else -1)


def _holds(results: Results) -> list[Failure]:
    return failures(results) if results.run.status == "held" else []


def _is_unproven(check: Row) -> bool:
    """Whether the figure is undefined, or passes but for the width of its interval."""
    return check.estimate is None or check.more_items is not None


def _lacks_only_truth(check: Row) -> bool:
    return check.more_items is not None and check.basis != "labels"


def _places(checks: list[Row]) -> str:
    """Such as "on clarity and tone" or "overall and in math"."""
    subjects = [check.subject for check in checks if check.subject]
    slices = [check.slice for check in checks if check.slice != ALL]
    is_overall = any(check.slice == ALL and not check.subject for check in checks)
    places = ["overall" * is_overall, f"on {names(subjects)}" * bool(subjects), f"in {names(slices)}" * bool(slices)]
    return listed(filter(None, places))
