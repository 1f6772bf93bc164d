"""A diagnosis in a line or two of plain text, for Dagster's UI."""

from collections import defaultdict

from rubric_pipeline.phrases import listed
from rubric_pipeline.report.words import decimal, point
from rubric_pipeline.tables.declare import Tables

_SHOWN = 8


def of_agreement(tables: Tables) -> str:
    """The weakest dimensions first."""
    return listed(
        (
            f"{row.dimension} {row.reading}"
            + (f" (alpha {decimal(row.alpha)})" if row.reading != str(row.reason) else "")
            for row in tables["agreement"].sort_values("alpha", na_position="first", kind="stable").itertuples()
        ),
        _SHOWN,
    )


def of_anchors(tables: Tables) -> str:
    pairs = tables["anchor_pairs"]
    confused = (
        f"{point(row.low)} with {point(row.high)} on {row.dimension}"
        for row in pairs[pairs["is_confused"]].itertuples()
    )
    return f"Confused: {named}" if (named := listed(confused, _SHOWN)) else "No pair of anchors is shown to be confused"


def of_graders(tables: Tables) -> str:
    calibration, graders = tables["calibration"], defaultdict[str, dict[str, None]](dict)
    for grader, findings in zip(calibration["grader_id"].tolist(), calibration["findings"].tolist(), strict=True):
        for finding in findings:
            graders[finding][grader] = None
    faults = [f"{finding}: {listed(named)}" for finding, named in sorted(graders.items()) if finding != "good"]
    return "; ".join(faults) or "No grader is shown to have a fault"
