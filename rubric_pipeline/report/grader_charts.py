"""Pictures of the graders: by bias and noise, and each one's kappa."""

from collections.abc import Iterator
from itertools import groupby

from rubric_pipeline.report import charts
from rubric_pipeline.report.canvas import label
from rubric_pipeline.report.document import Block, Chart
from rubric_pipeline.report.markup import code
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import names

_POINTS = 1_000
_KAPPAS = 24
_MIN_ITEMS = 8
"""With fewer, a point shows little but luck."""


def grader_charts(results: Results, rows: list[Row], chosen: list[str]) -> Iterator[Block]:
    """`rows` are the calibration of the `chosen` graders, by name. `chosen` has those who matter most first."""
    yield from _bias_and_noise(results, chosen)
    yield from _kappas(results, [row for row in rows if row.weighted_kappa is not None], chosen)


def _bias_and_noise(results: Results, chosen: list[str]) -> Iterator[Chart]:
    # A point of bias means the same only on scales of one length.
    by_length: dict[float, list[str]] = {}
    for row in results["dimensions"]:
        if row.metric != "nominal":
            by_length.setdefault(row.scale_max - row.scale_min, []).append(row.dimension)
    keys = max(by_length.values(), key=len, default=[])
    calibration = results.frames["calibration"]
    known = calibration[calibration["dimension"].isin(keys) & (calibration["n"] >= _MIN_ITEMS)]
    known = known[["grader_id", "n", "bias", "residual_sd"]].dropna()
    if known.empty:
        return
    drawn = known.nlargest(_POINTS, "n").sort_values("residual_sd", ascending=False, kind="stable")
    drawn["is_flagged"] = drawn.index.isin(results.findings.index)
    unnamed, points = set(chosen), []
    for row in rows_of(drawn):
        name = row.grader_id if row.grader_id in unnamed and row.is_flagged else ""
        unnamed.discard(name)
        points.append(charts.Point(row.bias, row.residual_sd, row.is_flagged, name))
    reading = (
        "Best is low and in the middle. Bias is a grader's mean error, and noise is the error left without it. "
        f"A mark is one grader on one dimension, with {_MIN_ITEMS} items or more; a diamond has a finding."
    )
    if len(by_length) > 1:
        reading += f" Scales differ, so only {names(keys)} can be drawn together."
    if len(known) > _POINTS:
        reading += f" The {_POINTS:,} with most items are drawn."
    yield Chart("Graders by bias and noise", reading, charts.bias_and_noise(points))


def _kappas(results: Results, rows: list[Row], chosen: list[str]) -> Iterator[Chart]:
    if not rows:
        return
    places = {grader: place for place, grader in enumerate(chosen)}
    first = {id(row) for row in sorted(rows, key=lambda row: places.get(row.grader_id, 0))[:_KAPPAS]}
    shown = [row for row in rows if id(row) in first]
    is_one_dimension = len(results["dimensions"]) == 1
    references = sorted({row.reference for row in shown})
    lines = []
    for grader, own in groupby(shown, lambda row: row.grader_id):
        if not is_one_dimension:
            lines.append(charts.Estimate(grader, is_heading=True))
        for row in own:
            interval = (row.weighted_kappa, row.weighted_kappa_low, row.weighted_kappa_high)
            is_flagged = bool(set(row.findings) - {"good"})
            name = grader if is_one_dimension else row.dimension
            if len(references) > 1 and row.reference == "panel":
                name = f"{label(name, 16)} (panel)"
            lines.append(charts.Estimate(name, *interval, is_flagged))
    reference = " or ".join("the panel" if each == "panel" else each for each in references)
    reading = (
        f"Kappa is agreement with {reference}: 1 is perfect and 0 is chance. Graders are in order of name, not "
        "rank, and those whose intervals overlap have not been shown to differ."
    )
    if len(shown) < results.frames["calibration"]["weighted_kappa"].count():
        reading += f" Those who need attention are drawn first; {code('calibration')} has the rest."
    yield Chart("Each grader's kappa", reading, charts.intervals(lines, "weighted kappa, with its 95% interval", {}))
