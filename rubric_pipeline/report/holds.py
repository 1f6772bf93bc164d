"""Why a run is held or released, with one line for each rule however many places it fails in."""

from dataclasses import dataclass

from rubric_pipeline.config.evaluator import is_floor
from rubric_pipeline.phrases import listed
from rubric_pipeline.report.markup import message, strong
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.rules import RULES, Rule
from rubric_pipeline.report.words import figure, names, percent, short_of
from rubric_pipeline.tables.evidence import ALL

_GROUNDS_FOR_RELEASE = ("max_false_acceptance", "max_false_rejection", "min_kappa")


@dataclass(frozen=True)
class Failure:
    """One rule's failed checks on one kind of ground truth."""

    rule: Rule
    checks: list[Row]

    @property
    def worst(self) -> Row:
        """The check that speaks for the rest: an outright failure if any, overall if any, furthest from passing."""
        return min(self.checks, key=lambda c: (is_unproven(c), c.slice != ALL, _margin(c)))

    @property
    def title(self) -> str:
        is_open = self.rule.goal and is_unproven(self.worst)
        return f"Not yet shown that {self.rule.goal}" if is_open else self.rule.failure

    @property
    def reason(self) -> str:
        worst = self.worst
        if worst.rule in ("awaiting_labels", "counted_graders"):
            return f"{strong(self.title)} {places(self.checks)}."
        others = [check for check in self.checks if check is not worst]
        also = f" It also fails {places(others)}." if others else ""
        return f"{strong(self.title + '.')} {self._grounds(worst)}{also}"

    def _grounds(self, check: Row) -> str:
        if check.estimate is None or not self.rule.measure:
            return message(check.finding)
        limit = f"{check.threshold * 100:g}%" if check.rule != "min_items" and self.rule.write is percent else None
        side = "at least" if is_floor(check.rule) else "at most"
        what = "the rule asks for" if check.rule == "min_items" else "the rule allows"
        what = "the whole interval must be" if self.rule.goal else what
        return f"{_measured(check)}; {what} {side} {limit or f'{check.threshold:g}'}."


def failures(results: Results) -> list[Failure]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for check in results.where("release_checks", passed=False):
        groups.setdefault((check.rule, check.basis), []).append(check)
    ordered = sorted(groups, key=lambda group: list(RULES).index(group[0]))
    return [Failure(RULES[rule], groups[rule, basis]) for rule, basis in ordered]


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


def _measured(check: Row) -> str:
    rule = RULES[check.rule]
    shown = figure(check.estimate, check.low, check.high, short_of([check.threshold], rule.write))
    found = rule.measure.format(figure=shown, n=f"{check.n:,}", s="s" * (check.n != 1))
    if check.subject or check.slice != ALL:
        found = f"{places([check])}, {found}"
    return found[0].upper() + found[1:]


def _margin(check: Row) -> float:
    """Lower is worse, among the checks of one rule."""
    return (check.estimate or 0) * (1 if is_floor(check.rule) else -1)


def is_unproven(check: Row) -> bool:
    """Whether the figure is undefined, or passes but for the width of its interval."""
    return check.estimate is None or check.more_items is not None


def places(checks: list[Row]) -> str:
    """Such as "on clarity and tone" or "overall and in math"."""
    subjects = [check.subject for check in checks if check.subject]
    slices = [check.slice for check in checks if check.slice != ALL]
    is_overall = any(check.slice == ALL and not check.subject for check in checks)
    places = ["overall" * is_overall, f"on {names(subjects)}" * bool(subjects), f"in {names(slices)}" * bool(slices)]
    return listed(filter(None, places))
