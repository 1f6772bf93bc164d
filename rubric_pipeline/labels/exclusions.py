"""Rows set aside, in sum."""

import pandas as pd

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.config.configuration import Configuration
from rubric_pipeline.config.rubric import Dimension
from rubric_pipeline.errors import InputError, Problem
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.labels import EXCLUSIONS, INVALID_REASONS

_POINTS_SHOWN = 11
_PROBLEMS_SHOWN = 5
"""For each reason."""
_OF_EVIDENCE = {
    "off_scale": ("the confidence {value} is out of range.", "Use a number from 0 to 1."),
    "unreadable": (
        "{value} cannot be read.",
        "A verdict is accept, reject or abstain, a mark is true or false, a confidence is a number, "
        "and a time is written 2026-03-01T09:30.",
    ),
    "missing_id": ("the row has no item id.", "Fill it in."),
    "conflict": (
        "item {item} has {value} here, and something else in another row.",
        "An item has one truth, one slice and one answer of the generator. To put a model's answers in order, give "
        "`answered_at`, or set `repeats: last` if later rows came later. If the rows are several models', give "
        "`grader_id` and `held_out.evaluator`.",
    ),
}


def summarise_exclusions(excluded: pd.DataFrame) -> pd.DataFrame:
    groups = excluded.groupby(["input", "reason"], observed=True, sort=False)
    first, sizes = groups.head(1), groups.size()
    columns = {name: first[name].astype("str") for name in ("input", "reason", "file", "value")}
    columns |= {"line": first["line"], "n": sizes.to_numpy(), "is_invalid": first["reason"].isin(INVALID_REASONS)}
    return frame(EXCLUSIONS, columns).sort_values(["input", "reason"], ignore_index=True)


def invalid_rows(configuration: Configuration, excluded: pd.DataFrame) -> list[Problem]:
    """The first few faults of each kind, and how many more there are."""
    problems = []
    for reason, rows in excluded[excluded["reason"].isin(INVALID_REASONS)].groupby("reason", observed=True):
        problems += [_problem(configuration, row) for row in rows.head(_PROBLEMS_SHOWN).to_dict("records")]
        if (more := len(rows) - _PROBLEMS_SHOWN) > 0:
            rest = rows.iloc[_PROBLEMS_SHOWN]
            message = f"{more:,} more rows are {reason}, from this one on."
            problems.append(Problem(rest["file"], message, "Correct them likewise.", int(rest["line"])))
    return problems


def refuse_too_many_invalid(configuration: Configuration, excluded: pd.DataFrame, n_rows: int) -> None:
    n_invalid, limit = int(excluded["reason"].isin(INVALID_REASONS).sum()), configuration.evaluator.max_invalid_share
    if n_rows and n_invalid / n_rows > limit:
        message = (
            f"{n_invalid:,} of {n_rows:,} rows of {excluded['input'].iloc[0]} ({n_invalid / n_rows:.1%}) are invalid,"
        )
        message += f" which is over `max_invalid_share` ({limit:g})."
        summary = Problem(
            configuration.file, message, "Correct the rows above, or raise the limit to run without them."
        )
        raise InputError(*invalid_rows(configuration, excluded), summary)


def _problem(configuration: Configuration, row: dict[str, str]) -> Problem:
    dimensions = configuration.rubric.by_key if configuration.rubric else {}
    key, value = row["dimension"], f'"{row["value"][:60]}"' if isinstance(row["value"], str) else "the row"
    if row["input"] == "evidence":
        message, remedy = _OF_EVIDENCE[row["reason"]]
        message = message.format(item=f'"{row["item_id"]}"', value=value)
    elif row["reason"] == "off_scale" and key in dimensions:
        message, remedy = f"{value} is not on the scale of {key}.", _on_scale(dimensions[key])
    elif row["reason"] == "unknown_dimension":
        name = key if isinstance(key, str) else ""
        message, remedy = f'"{name[:60]}" is not a dimension of the rubric.', suggestion(name, dimensions)
    elif row["reason"] == "conflict":
        message = f'"{row["item_id"]}" is given different answers by one source, and no time orders them.'
        remedy = "Keep one, add a `time` column, or set `repeats: last`."
    elif row["reason"] == "missing_id":
        message, remedy = "the row has no item id or no grader id.", "Fill it in."
    else:
        message, remedy = (
            f"{value} cannot be read.",
            "Write one value in each cell, and as many cells as the header has.",
        )
    return Problem(row["file"], f"{row['reason']}: {message}", remedy, int(row["line"]))


def _on_scale(dimension: Dimension) -> str:
    low, high = f"{dimension.points[0]:g}", f"{dimension.points[-1]:g}"
    if dimension.is_continuous:
        return f"Use a number from {low} to {high}: scores are never clamped."
    points = ", ".join(f"{point:g}" for point in dimension.points[:_POINTS_SHOWN])
    points += f" ... {high}" * (len(dimension.points) > _POINTS_SHOWN)
    as_range = f"`scale: {{min: {low}, max: {high}}}`"
    return f"Use one of {points}: scores are never rounded. To allow any number, declare {as_range}."
