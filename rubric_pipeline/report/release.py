"""Released or held: the reasons, grouped by rule, and what would lift them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rubric_pipeline.report.document import Action, Aside, Block, Fold, Heading, Paragraph, Section, Table, the_rest
from rubric_pipeline.report.markup import bad, code, message, soft, strong
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import counted, decimal, figure, listed, moment, names, number, percent, sentence
from rubric_pipeline.tables.evidence import ALL

_ROWS = 60


@dataclass(frozen=True)
class _Rule:
    """A rule in plain words: its failure, what to do about it, and how its figure is named and written."""

    failure: str
    action: str
    measure: str = ""
    write: Callable[[float], str] = percent


# In the order in which they matter: a run that lacks its inputs fails the later rules because of that.
_RULES = {
    "awaiting_labels": _Rule("Labels are missing under the present conditions", "Collect labels"),
    "lost_rows": _Rule("Rows that an earlier run had are gone", "Restore the missing rows"),
    "frozen_snapshot": _Rule("Grades come from a model that was not frozen", "Freeze the model that graded"),
    "ground_truth": _Rule("No score or verdict was checked against ground truth", "Add ground truth"),
    "counted_graders": _Rule("Gold shows no grader to be usable", "Find other graders"),
    "newest_labels": _Rule("The newest labels are worse than the earlier ones", "Review the newest labels"),
    "min_items": _Rule("Too few items have ground truth", "Add ground truth", "Items", "{:,.0f}".format),
    "min_kappa": _Rule("Scores may not match gold well enough", "Bring the scores closer to gold", "Kappa", decimal),
    "max_false_acceptance": _Rule("Too many bad items may be accepted", "Accept fewer bad items", "Accepted"),
    "max_false_rejection": _Rule("Too many good items may be rejected", "Reject fewer good items", "Rejected"),
    "min_alpha": _Rule("Graders may not agree well enough", "Raise the graders' agreement", "Alpha", decimal),
    "min_evaluator_accuracy": _Rule("Its own answers may be wrong too often", "Improve the evaluator", "Right"),
    "max_error_given_generator_error": _Rule(
        "It may share too many of the generator's errors", "Use an evaluator with other blind spots", "Shared"
    ),
    "max_missing_share": _Rule("Too many items got no judgement", "Get the missing judgements", "Missing"),
    "max_unchecked_share": _Rule(
        "Too many labels come from graders who saw little gold", "Give every grader gold items", "Unchecked"
    ),
}


def headline(results: Results) -> str:
    run = results.run
    if run.status == "held":
        return "These scores must not be used for training yet."
    if run.is_signed_off:
        signers = listed(row.signed_by for row in results.where("sign_offs", is_in_force=True))
        return f"Only because {signers or 'a person'} signed off on what follows."
    usable = f" {counted(run.n_gated, 'scored item')} may be used for training." if run.n_gated else ""
    return f"Checked against ground truth, and every release rule passes.{usable}"


def reasons(results: Results) -> list[str]:
    """One line for each rule that fails, however many places it fails in."""
    lines = []
    for rule, checks in _failures(results):
        worst = _worst(checks)
        if worst.estimate is None or worst.threshold is None or not rule.measure:
            grounds = "" if worst.rule == "ground_truth" else message(worst.finding)
        else:
            where = f" {_place(worst)}" if _place(worst) else ""
            size = f", n = {worst.n:,}" if worst.n is not None and worst.rule != "min_items" else ""
            grounds = f"{rule.measure}{where}: {_figure(worst)}{size}. {_limit(worst)}"
        others = [_place(check) or "overall" for check in checks if check is not worst]
        also = f" It also fails {listed(dict.fromkeys(others), 3)}." if others else ""
        lines.append(f"{strong(rule.failure + '.')} {grounds}{also}".strip())
    return lines


def missing_input_actions(results: Results) -> Iterator[Action]:
    for rule, checks in _holds(results):
        if not rule.measure:
            subjects = [check.subject for check in checks if check.rule == "awaiting_labels"]
            title = f"{rule.action} on {names(subjects, 3)}" if subjects else rule.action
            yield Action(title, message(checks[0].remedy), "release")


def hold_actions(results: Results) -> Iterator[Action]:
    """What lifts the holds on figures that more ground truth alone would not. Rules with one remedy share an action."""
    by_remedy: dict[str, list[_Rule]] = {}
    for rule, checks in _holds(results):
        if rule.measure and (faults := [check for check in checks if not _lacks_only_truth(check)]):
            by_remedy.setdefault(_worst(faults).remedy, []).append(rule)
    for remedy, rules in by_remedy.items():
        title = rules[0].action if len(rules) == 1 else "Bring its judgements closer to the ground truth"
        yield Action(title, message(remedy), "release")


def data_actions(results: Results) -> Iterator[Action]:
    """One request for ground truth, large enough for every hold that lacks only that."""
    failed = results.where("release_checks", passed=False)
    needs: dict[str, int] = {}
    for check in failed:
        if _lacks_only_truth(check):
            needs[check.slice] = max(needs.get(check.slice, 0), check.more_items)
    if results.run.status != "held" or not needs:
        return
    overall = needs.pop(ALL, 0)
    what = "gold item" if any(check.basis == "gold" for check in failed) else "item"
    suffix = "" if what == "gold item" else " with ground truth"
    slices = listed(f"{n:,} in {code(name)}" for name, n in needs.items())
    is_enough = all(map(_lacks_only_truth, failed))
    outcome = "lift the hold" if is_enough else "settle the rules that lack only data, though not the others"
    yield Action(
        f"Collect about {counted(max(overall, sum(needs.values())), f'more {what}')}{suffix}",
        (f"That includes {slices}. " if needs else "") + f"If the figures stay as they are, that would {outcome}.",
        "release",
    )


def release_section(results: Results) -> Section:
    failed = [check for _, checks in _failures(results) for check in checks]
    passed = results.where("release_checks", passed=True)
    blocks: list[Block] = [
        Paragraph(
            "Scores are released once they have been checked against ground truth, meaning answers known to be right, "
            "and every rule passes. A rule on a rate or a coefficient passes only if the unfavourable end of its "
            "interval does. Agreement alone never releases a run, because graders can share a mistake."
        )
    ]
    blocks += [Paragraph(message(notice.message)) for notice in results.where("notices", kind="looser_rule")]
    if failed:
        blocks += _checks(failed)
    if passed:
        blocks.append(Fold(f"Passed: {counted(len(passed), 'check')}", _checks(passed)))
    if results.run.status == "held":
        blocks.append(Aside(f"A named person can accept these reasons with {code('rubric-pipeline sign-off')}."))
    if results["sign_offs"]:
        blocks += [Heading("Sign-offs"), Table(("By", "When", "Reason", "Accepted", "Standing"), _sign_offs(results))]
    return Section("release", "Release", "Release rules", blocks)


def _failures(results: Results) -> list[tuple[_Rule, list[Row]]]:
    groups: dict[tuple[str, str], list[Row]] = {}
    for check in results.where("release_checks", passed=False):
        groups.setdefault((check.rule, check.basis), []).append(check)
    ordered = sorted(groups, key=lambda group: list(_RULES).index(group[0]))
    return [(_RULES[rule], groups[rule, basis]) for rule, basis in ordered]


def _holds(results: Results) -> list[tuple[_Rule, list[Row]]]:
    return _failures(results) if results.run.status == "held" else []


def _lacks_only_truth(check: Row) -> bool:
    return check.more_items is not None and check.basis != "labels"


def _worst(checks: list[Row]) -> Row:
    """The check that speaks for its group: one on the whole run if any, and of those the furthest from passing."""
    sign = 1 if checks[0].rule.startswith("min_") else -1
    return min(checks, key=lambda c: (c.slice != ALL, c.estimate is None, sign * (c.estimate or 0)))


def _place(check: Row) -> str:
    subject = f"on {code(check.subject)}" if check.subject else ""
    return subject if check.slice == ALL else f"{subject} in {code(check.slice)}".strip()


def _figure(check: Row) -> str:
    return figure(check.estimate, check.low, check.high, _RULES[check.rule].write)


def _limit(check: Row) -> str:
    side = "at least" if check.rule.startswith("min_") else "at most"
    is_observed = check.low is None or check.rule.endswith("_share")
    limit = f"{check.threshold:g}" if _RULES[check.rule].write is decimal else _RULES[check.rule].write(check.threshold)
    return f"{'It' if is_observed else 'The whole interval'} must be {side} {limit}."


def _checks(checks: list[Row]) -> list[Block]:
    is_failed = not checks[0].passed
    rows = [
        [
            f"{code(check.rule)} {soft(_place(check))}",
            bad("Fails") if is_failed else "Passes",
            number(check.n) if check.n is not None else "",
            message(check.finding),
            *([message(check.remedy or "")] if is_failed else []),
        ]
        for check in checks[:_ROWS]
    ]
    table = Table(("Rule", "Result", "n", "Finding", *(["What would lift it"] if is_failed else [])), rows)
    return [table, *the_rest(len(checks), len(rows), "checks", "release_checks")]


def _sign_offs(results: Results) -> list[list[str]]:
    return [
        [
            row.signed_by,
            moment(row.signed_at),
            row.reason,
            f"{counted(len(row.accepted), 'hold reason')} of run {code(row.signed_run_id)}",
            strong("In force") if row.is_in_force else f"Lapsed. {message(sentence(row.lapsed_because or ''))}",
        ]
        for row in results["sign_offs"]
    ]
