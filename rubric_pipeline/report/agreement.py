"""How well graders agree: alpha first, and why percent agreement flatters."""

from collections.abc import Iterator

from rubric_pipeline.phrases import listed
from rubric_pipeline.report import charts
from rubric_pipeline.report.document import Action, Aside, Block, Chart, Columns, Fold, Paragraph, Section, Stack, Table
from rubric_pipeline.report.markup import bad, code, soft, strong
from rubric_pipeline.report.results import Results, Row
from rubric_pipeline.report.words import counted, figure, names, number, percent, point, rate, short_of
from rubric_pipeline.tables.calibration import DISQUALIFYING

_CHARTED = 20
_PAIRS = 120
_write = short_of([0.4, 0.667, 0.8])
_POOR = ("broken", "worse than chance")
_UNDEFINED = {
    "one grader": "there is only one grader, so nobody to agree with",
    "no overlap": "no item was labelled twice",
    "no variation": "every score is the same. That is not a pass: nothing shows that graders can tell items apart",
    "awaiting labels": "there are no labels under the present conditions",
}


def agreement_section(results: Results) -> Section | None:
    rows = results["agreement"]
    if not any(row.n_labels for row in rows):
        return None
    measured = [row for row in rows if row.alpha is not None]
    blocks: list[Block] = []
    if measured:
        blocks += [Columns([_chart(measured), Stack(list(_explanation(results, measured)))]), _table(rows)]
    blocks += _caveats(results, rows)
    blocks += _pairs(results)
    return Section("agreement", "Agreement", "Do graders agree?", blocks)


def agreement_actions(results: Results) -> Iterator[Action]:
    """Poor agreement, unless it is only weak and a named grader or pair of anchors may account for it."""
    found = results.findings
    explained = {pair.dimension for pair in results.confused_pairs}
    explained |= set(found.loc[found["finding"].isin(DISQUALIFYING), "dimension"].unique())
    poor = [
        row
        for row in results["agreement"]
        if row.reading in _POOR or (row.reading == "weak" and row.dimension not in explained)
    ]
    if poor:
        worst = min(poor, key=lambda row: row.alpha)
        first = " Deal with the graders and anchors named there first." if worst.dimension in explained else ""
        yield Action(
            f"Find out why graders disagree on {names(row.dimension for row in poor)}",
            f"Agreement on {code(worst.dimension)} is {worst.reading}: alpha is {_alpha(worst)} over "
            f"{counted(worst.n_paired_items, 'item')}. Go through queued items with the graders, and put what you "
            f"settle into the question and its anchors.{first}",
            "agreement",
        )
    if apart := results.where("agreement", reason="no overlap"):
        yield Action(
            "Have some items graded twice",
            f"No item has two labels on {names(row.dimension for row in apart)}, so agreement cannot be measured.",
            "agreement",
        )


def _alpha(row: Row) -> str:
    return figure(row.alpha, row.alpha_low, row.alpha_high, _write)


def _chart(measured: list[Row]) -> Chart:
    by_alpha = sorted(measured, key=lambda row: row.alpha)
    lowest, highest, shown = by_alpha[0], by_alpha[-1], by_alpha[:_CHARTED]
    reading = f"{_write(lowest.alpha)} on {code(lowest.dimension)}"
    if len(measured) > 1:
        reading = f"From {reading} to {_write(highest.alpha)} on {code(highest.dimension)}."
    else:
        reading = f"Alpha is {reading}, which is {lowest.reading}."
    if len(measured) > _CHARTED:
        reading += f" The lowest {_CHARTED} are drawn."
    rows = [charts.Estimate(r.dimension, r.alpha, r.alpha_low, r.alpha_high) for r in measured if r in shown]
    limits = {0.4: "0.4 weak", 0.8: "0.8 solid"}
    return Chart("Alpha by dimension", reading, charts.intervals(rows, "alpha, with its 95% interval", limits, _write))


def _explanation(results: Results, measured: list[Row]) -> Iterator[Block]:
    yield Paragraph(
        f"{strong('Alpha')} (Krippendorff's) measures agreement beyond chance: 1 is perfect, and 0 is what scores "
        "dealt out at random would reach. It is solid from 0.8, tentative from 0.667, weak from 0.4, and broken "
        "below that."
    )
    example = max(measured, key=lambda row: row.exact or 0)
    yield Paragraph(
        f"{strong('Percent agreement flatters')}, because it counts the matches that luck would give. On "
        f"{code(example.dimension)}, two labels of one item match {rate(example.exact)} of the time, and "
        f"{rate(example.exact_by_chance)} would match by chance alone."
    )
    if not results.frames["calibration"]["is_counted"].all():
        yield Aside("These figures cover every grader, also those whom the consensus does not count.")


def _table(rows: list[Row]) -> Table:
    cells = [
        [
            code(row.dimension),
            _alpha(row),
            bad(row.reading) if row.reading in _POOR else row.reading,
            rate(row.exact, row.exact_low, row.exact_high)
            + (f" {soft(f'(by chance {rate(row.exact_by_chance)})')}" if row.exact is not None else ""),
            number(row.n_paired_items),
            f"{number(row.n_labels)} {soft('from ' + counted(row.n_graders, 'grader'))}",
        ]
        for row in rows
    ]
    return Table(("Dimension", "Alpha", "Reading", "Exact matches", "Items labelled twice or more", "Labels"), cells)


def _caveats(results: Results, rows: list[Row]) -> Iterator[Block]:
    for reason, why in _UNDEFINED.items():
        if keys := [row.dimension for row in rows if row.reason == reason]:
            yield Paragraph(f"Alpha, the measure of agreement, is undefined on {names(keys, 6)}: {why}.")
    if skewed := results.where("agreement", reading="skewed"):
        shares = (
            f"{rate(r.commonest_share)} of scores on {code(r.dimension)} are {point(r.commonest_score)}" for r in skewed
        )
        yield Paragraph(
            f"{strong('Skewed:')} {listed(shares)}. The low alpha comes from that skew, which leaves little to agree "
            "on beyond chance. More varied items would show how well graders do."
        )
    if copies := [copy for copy in results["copies"] if copy.alpha_without is not None]:
        copy = max(copies, key=lambda copy: copy.alpha - copy.alpha_without)
        yield Paragraph(
            f"{strong('Matching labels may inflate alpha.')} On {code(copy.dimension)} it is {_write(copy.alpha)} "
            f"with both {names((copy.grader_a, copy.grader_b))}, and {_write(copy.alpha_without)} without one of "
            "them. The section on graders lists the matches."
        )


def _pairs(results: Results) -> Iterator[Block]:
    n_pairs = len(results.frames["grader_pairs"])
    if n_pairs > _PAIRS:
        yield Aside(f"Graders are compared two by two in the table {code('grader_pairs')} ({n_pairs:,} rows).")
    elif n_pairs:
        cells = [
            [
                names((pair.grader_a, pair.grader_b)),
                code(pair.dimension),
                figure(pair.weighted_kappa, pair.weighted_kappa_low, pair.weighted_kappa_high),
                percent(pair.exact),
                number(pair.n),
            ]
            for pair in results["grader_pairs"]
        ]
        note = Aside("Kappa is agreement beyond chance between two sets of scores, with a near miss costing less.")
        yield Fold("Graders two by two", [note, Table(("Graders", "Dimension", "Kappa", "Exact", "Items"), cells)])
