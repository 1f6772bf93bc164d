"""What kind of grader each one is. With many graders, only those who need attention are shown."""

from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from rubric_pipeline.phrases import listed
from rubric_pipeline.report.document import (
    Aside,
    Block,
    Bullets,
    Columns,
    Fold,
    Heading,
    Paragraph,
    Section,
    Table,
    Terms,
    the_rest,
)
from rubric_pipeline.report.grader_charts import grader_charts
from rubric_pipeline.report.markup import bad, code, soft, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, figure, names, number, point, rate, signed
from rubric_pipeline.tables.calibration import DISQUALIFYING

_GRADERS = 12
_ROWS = 100
_MEANINGS = {
    "constant": "Gives nearly every item the same score, whatever the reference says.",
    "reversed": "Puts items in the opposite order, as if reading the scale backwards.",
    "noise": "Scores have little to do with the reference, like guesses. Guesses drift to the middle of the scale, "
    "so this grader's bias is an artefact, and correcting it would not help.",
    "generous": "Puts items in the right order, and scores them too high.",
    "harsh": "Puts items in the right order, and scores them too low.",
    "central": "Puts items in the right order, and avoids both ends of the scale.",
    "copy": "Labels match another grader's more often than the panel's agreement would explain.",
}
_NO_FINDING = {
    "no reference": "nothing to compare with",
    "too few graders": "too few graders to say who is off",
    "too few items": "too few items to tell",
    "no variation": "too little variation to tell",
    "weak panel": "the panel agrees too little to tell",
}


def graders_section(results: Results) -> Section | None:
    calibration = results.frames["calibration"]
    if calibration.empty and not results.frames["graders"]["n_failed"].any():
        return None
    blocks: list[Block] = [_references(calibration)]
    if calibration["reference"].notna().any():
        chosen = _chosen(results)
        rows = rows_of(calibration[calibration["grader_id"].isin(chosen)])
        rows.sort(key=lambda row: row.grader_id)
        blocks += [
            *_attention(results, rows),
            Columns(list(grader_charts(results, rows, chosen))),
            _figures(results, rows),
        ]
    blocks += [*_copies(results), *_groups(results), *_failures(results)]
    return Section("graders", "Graders", "Which graders need attention?", blocks)


def _references(calibration: pd.DataFrame) -> Paragraph:
    used = set(calibration["reference"].dropna().unique())
    gold = f"Graders are compared with {strong('gold')}, the scores known to be right."
    panel = (
        f"Such findings are {strong('relative to the panel')} and only advise: a generous majority makes a good "
        "grader look harsh."
    )
    if used == {"gold", "panel"}:
        return Paragraph(f"{gold} Those with too little gold are compared with the other graders. {panel}")
    if used == {"panel"}:
        return Paragraph(f"With too little gold, or none, each grader is compared with the others. {panel}")
    return Paragraph(gold if used else "No label has gold, or another grader's score, to be compared with.")


def _chosen(results: Results) -> list[str]:
    """The graders to show: the gravest findings first, and then those with most labels."""
    found = results.findings.sort_values("n_labels", ascending=False, kind="stable")
    found = found.assign(is_mild=~found["finding"].isin(DISQUALIFYING))
    found = found.sort_values(["is_counted", "is_mild"], kind="stable")
    flagged = found["grader_id"].drop_duplicates().head(_GRADERS).tolist()
    busiest = results.frames["graders"].nlargest(_GRADERS, "n_labels")["grader_id"].tolist()
    return list(dict.fromkeys([*flagged, *busiest]))[:_GRADERS]


def _attention(results: Results, rows: list[Row]) -> Iterator[Block]:
    cells = []
    for grader, own in groupby(rows, lambda row: row.grader_id):
        alike: dict[tuple[str, str], list[Row]] = {}
        for row in own:
            for finding in row.findings:
                alike.setdefault((finding, row.reference), []).append(row)
        cells += [_finding(grader, finding, each) for (finding, _), each in alike.items() if finding != "good"]
    cells.sort(key=lambda cell: cell[-1] == "counted")
    confusers = [(grader, pair) for pair in results.confused_pairs for grader in pair.graders]
    cells += [_confusion(grader, pair) for grader, pair in confusers[:_GRADERS]]
    flagged = {*results.findings["grader_id"].unique(), *(grader for grader, _ in confusers)}
    calibration = results.frames["calibration"]
    n_open = len(set(calibration.loc[calibration["findings"].list.len() == 0, "grader_id"].unique()) - flagged)
    somewhere = ", on one dimension or more" if len(results["dimensions"]) > 1 else ""
    unsettled = (
        f" For {counted(n_open, 'grader')} with no finding, the evidence is too thin to say{somewhere}."
        if n_open
        else ""
    )
    if not cells:
        yield Paragraph(f"{strong('No grader was found to need attention.')}{unsettled}")
        return
    needs = "needs" if len(flagged) == 1 else "need"
    yield Paragraph(
        strong(f"{len(flagged):,} of {counted(results.run.n_graders, 'grader')} {needs} attention.") + unsettled
    )
    yield Table(("Grader", "Finding", "On", "Strongest case", "In the consensus"), cells)
    yield from the_rest(len(flagged), len({cell[0] for cell in cells}), "such graders", "calibration")
    present = {finding for row in rows for finding in row.findings}
    yield Terms([(finding, meaning) for finding, meaning in _MEANINGS.items() if finding in present])


def _finding(grader: str, finding: str, rows: list[Row]) -> list[str]:
    if finding in ("generous", "harsh"):
        row = max(rows, key=lambda row: abs(row.bias or 0))
        case = f"bias {_bias(row)}"
    else:
        row = min(rows, key=lambda row: row.weighted_kappa or 0)
        case = f"kappa {_kappa(row)}"
    against = "against gold" if row.reference == "gold" else "relative to the panel"
    return [
        code(grader),
        f"{bad(finding) if finding in DISQUALIFYING else strong(finding)} {'' if finding == 'copy' else soft(against)}",
        names(each.dimension for each in rows),
        "see below" if finding == "copy" else f"{case} {soft(f'on {row.n:,} items')}",
        _standing(row),
    ]


def _standing(row: Row) -> str:
    if not row.is_counted:
        return bad("not counted")
    is_last_resort = row.reference == "gold" and set(row.findings) & set(DISQUALIFYING)
    return "counted, as nobody better is left" if is_last_resort else "counted"


def _confusion(grader: str, pair: Row) -> list[str]:
    finding = strong(f"confuses {point(pair.low)} and {point(pair.high)}")
    return [code(grader), finding, code(pair.dimension), "see the anchors", ""]


def _kappa(row: Row) -> str:
    return figure(row.weighted_kappa, row.weighted_kappa_low, row.weighted_kappa_high)


def _bias(row: Row) -> str:
    is_artefact = row.bias is not None and any(finding in DISQUALIFYING for finding in row.findings)
    return figure(row.bias, row.bias_low, row.bias_high, signed) + (f" {soft('an artefact')}" if is_artefact else "")


def _figures(results: Results, rows: list[Row]) -> Fold:
    cells = [
        [
            code(row.grader_id),
            code(row.dimension),
            f"{row.n:,} {soft(f'against {row.reference}') if row.reference else ''}",
            _kappa(row),
            _bias(row),
            figure(row.residual_sd),
            rate(row.exact, row.exact_low, row.exact_high),
            rate(row.within_one, row.within_one_low, row.within_one_high),
            listed(row.findings) or soft(_NO_FINDING.get(row.reason, "not enough evidence")),
        ]
        for row in rows[:_ROWS]
    ]
    columns = ("Grader", "Dimension", "n", "Kappa", "Bias", "Noise", "Exact", "Within one", "Finding")
    rest = the_rest(len(results.frames["calibration"]), len(cells), "rows", "calibration")
    return Fold("Each grader's figures, in order of name", [Table(columns, cells), *rest])


def _copies(results: Results) -> Iterator[Block]:
    if not (copies := results["copies"]):
        return
    yield Heading("Labels that match closely")
    yield Paragraph(
        "The labels cannot say why these graders match. One export read twice, one grader with two ids, a pre-filled "
        "form, or two graders far more accurate than the rest would all look like this."
    )
    cells = [
        [
            names((copy.grader_a, copy.grader_b)),
            code(copy.dimension),
            f"{copy.n_different:,} of {counted(copy.n, 'item')}",
            figure(copy.alpha),
            copy.reason or figure(copy.alpha_without),
        ]
        for copy in copies[:_GRADERS]
    ]
    yield Table(("Graders", "Dimension", "They differ on", "Alpha with both", "Alpha without one"), cells)
    yield from the_rest(len(copies), len(cells), "matches", "copies")


def _groups(results: Results) -> Iterator[Block]:
    groups = results.frames["grader_groups"]
    if groups.empty:
        return
    keys = groups["dimension"].unique().tolist()
    first = groups[groups["dimension"] == keys[0]]
    n_groups = first["group"].nunique()
    yield Heading("Groups with no item in common")
    yield Paragraph(
        f"On {names(keys)}, the graders fall into groups that share no item, so one group is not compared with "
        f"another. Give them some of the same items. On {code(keys[0])} there are {n_groups:,}:"
    )
    members = groupby(rows_of(first[first["group"] <= _GRADERS]), lambda row: row.group)
    entries = [names((row.grader_id for row in rows), 8) for _, rows in members]
    yield Bullets(entries)
    yield from the_rest(n_groups, len(entries), "groups", "grader_groups")


def _failures(results: Results) -> Iterator[Block]:
    graders = results.frames["graders"]
    reported = graders[(graders["n_failed"] > 0) | graders["is_model"]]
    if reported.empty:
        yield Aside("No grade was skipped, refused, truncated or failed.")
        return
    cells = [
        [
            code(row.grader_id),
            rate(row.failure_rate, row.failure_rate_low, row.failure_rate_high),
            f"{number(row.n_failed)} of {number(row.n_failed + row.n_labels)}",
        ]
        for row in rows_of(reported.nlargest(_GRADERS, "n_failed").sort_index())
    ]
    yield Heading("Failed grades")
    yield Paragraph("A grade that was skipped, refused, truncated or unreadable is no score, and trips no gate.")
    yield Table(("Grader", "Failure rate", "Failed grades"), cells, is_grid=True)
    yield from the_rest(len(reported), len(cells), "graders with failures", "graders")
