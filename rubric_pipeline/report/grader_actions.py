"""What to do about graders: one action for each kind of finding, however many graders have it."""

import json
from collections.abc import Iterator

import pandas as pd

from rubric_pipeline.report.document import Action, Command
from rubric_pipeline.report.markup import code
from rubric_pipeline.report.results import Results, rows_of
from rubric_pipeline.report.words import counted, figure, names, rate, signed
from rubric_pipeline.tables.calibration import DISQUALIFYING

_NAMED = 3
_FAILURES_WORTH_FIXING = 0.05
_SCORES_ARE = {
    "noise": "close to guesses",
    "reversed": "in reverse order",
    "constant": "nearly all the same",
    "generous": "too high",
    "harsh": "too low",
    "central": "too near the middle of the scale",
}


def uncounted_actions(results: Results) -> Iterator[Action]:
    """Graders whose scores say nothing of the items. Only gold can take them out of the count."""
    found = results.findings
    if (dropped := found[found["finding"].isin(DISQUALIFYING) & ~found["is_counted"]]).empty:
        return
    graders, calibration = _graders(dropped), results.frames["calibration"]
    partly = set(calibration.loc[calibration["is_counted"], "grader_id"].unique())
    wholly = [grader for grader in graders if grader not in partly]
    entries = [f"  {json.dumps(grader, ensure_ascii=False)}: {{exclude: true}}" for grader in wholly[:_NAMED]]
    remedy = "Retrain them, or give them other work."
    if wholly:
        who = "them" if wholly == graders else _who(wholly)
        remedy = f"To take them out of alpha and the queue too, exclude {who} in the evaluator's file."
    yield Action(
        f"Stop counting {_who(graders)}" + ("" if wholly else f" on {_dimensions(results, dropped)}"),
        f"Against gold, {_what(results, dropped)}. The consensus already leaves those scores out. {remedy}",
        "graders",
        [Command("\n".join(["graders:", *entries]))] if entries else [],
    )


def suspect_actions(results: Results) -> Iterator[Action]:
    found = results.findings
    if len(suspected := found[found["finding"].isin(DISQUALIFYING) & (found["reference"] == "panel")]):
        yield Action(
            f"Check {_who(_graders(suspected))} against gold",
            f"Relative to the panel, {_what(results, suspected)}. They are still counted, because the panel may be "
            "the one that is wrong.",
            "graders",
        )


def shift_actions(results: Results) -> Iterator[Action]:
    shifted = results.findings[results.findings["finding"].isin(("generous", "harsh", "central"))]
    for reference, against in (("gold", "Against gold"), ("panel", "Relative to the panel")):
        if (found := shifted[shifted["reference"] == reference]).empty:
            continue
        graders, size = _graders(found), ""
        if len(graders) == 1 and len(biased := found[found["finding"] != "central"]):
            (row,) = rows_of(biased.iloc[[biased["bias"].abs().argmax()]])
            bias = figure(row.bias, row.bias_low, row.bias_high, signed)
            size = f" Their bias on {code(row.dimension)} is {bias} points, over {counted(row.n, 'item')}."
        one = len(graders) == 1
        kinds = (" and " if one else " or ").join(found["finding"].drop_duplicates().sort_values())
        how = f"{'is' if one else 'are'} {kinds}" + (" relative to the panel" if reference == "panel" else "")
        remedy = "Put scored examples in the prompt." if results.are_models(graders) else "Show them scored examples."
        detail = f"{against}, {_what(results, found)}.{size} {remedy}"
        yield Action(f"Recalibrate {_who(graders)}, who {how}", detail, "graders")


def copy_actions(results: Results) -> Iterator[Action]:
    pairs = list(dict.fromkeys((copy.grader_a, copy.grader_b) for copy in results["copies"]))
    if pairs:
        who = names(pairs[0]) if len(pairs) == 1 else f"{len(pairs):,} pairs of graders"
        yield Action(
            f"Find out why the labels of {who} match so closely",
            f"If one grader has two ids, merge them with {code('same_as')}. Two unusually accurate graders can look "
            "the same way, which gold would show.",
            "graders",
        )


def failure_actions(results: Results) -> Iterator[Action]:
    graders = results.frames["graders"]
    failing = graders[graders["failure_rate_low"] > _FAILURES_WORTH_FIXING].sort_values("n_failed", ascending=False)
    for row in rows_of(failing.head(1)):
        share = rate(row.failure_rate, row.failure_rate_low, row.failure_rate_high)
        yield Action(
            f"Find out why grades from {_who(failing['grader_id'].tolist())} fail",
            f"{code(row.grader_id)} gave no score {row.n_failed:,} times in {row.n_failed + row.n_labels:,}: {share}.",
            "graders",
        )


def _graders(found: pd.DataFrame) -> list[str]:
    """Those with most labels first, since they matter most."""
    return found.sort_values("n_labels", ascending=False, kind="stable")["grader_id"].unique().tolist()


def _who(graders: list[str]) -> str:
    return names(graders) if len(graders) <= _NAMED else counted(len(graders), "grader")


def _dimensions(results: Results, found: pd.DataFrame) -> str:
    keys = found["dimension"].unique().tolist()
    return f"all {len(keys)} dimensions" if len(keys) == len(results["dimensions"]) > 2 else names(keys, 3)


def _what(results: Results, found: pd.DataFrame) -> str:
    """Such as "their scores are too high on clarity", or, where findings differ, whose are what."""
    kinds = {str(kind): rows for kind, rows in found.groupby("finding", observed=True)}
    if found["grader_id"].nunique() == 1:
        clauses = [f"{_SCORES_ARE[kind]} on {_dimensions(results, rows)}" for kind, rows in kinds.items()]
        return f"their scores are {', and '.join(clauses)}"
    somewhere = ", on one dimension or more" if len(results["dimensions"]) > 1 else ""
    if len(kinds) == 1:
        return f"their scores are {_SCORES_ARE[next(iter(kinds))]}{somewhere}"
    clauses = [f"of {_who(_graders(rows))} are {_SCORES_ARE[kind]}" for kind, rows in kinds.items()]
    return f"the scores {'; those '.join(clauses)}{somewhere}"
