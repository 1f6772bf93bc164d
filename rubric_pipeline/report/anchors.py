"""Which two anchors are confused, by whom, and what to do about each cause."""

from collections.abc import Iterator

from rubric_pipeline.phrases import listed
from rubric_pipeline.report import charts
from rubric_pipeline.report.document import (
    Action,
    Aside,
    Block,
    Card,
    Chart,
    Columns,
    Fold,
    Paragraph,
    Quotes,
    Section,
    Table,
    the_rest,
)
from rubric_pipeline.report.markup import bad, code, message, strong
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import counted, decimal, figure, names, number, percent, point, rate, shortened

_CHARTED = 6
_CHARTED_POINTS = 11
_SWAP_ROWS = 80
_VERDICTS = {
    "confused": "Confused anchors",
    "no_pair_stands_out": "No pair stands out",
    "too_few_labels": "Too few labels to tell",
    "weak_throughout": "Weak throughout",
    "not_applicable": "Not tested",
}


def anchors_section(results: Results) -> Section | None:
    verdicts = results["anchor_verdicts"]
    if not results.run.n_labels or not verdicts:
        return None
    blocks: list[Block] = [
        Paragraph(
            f"An {strong('anchor')} is the text that says what earns a score. Two anchors are {strong('confused')} "
            "when items given the higher score are hardly better, by gold or by the other graders, than items given "
            "the lower one."
        )
    ]
    blocks += [_confusion(results, pair) for pair in results.confused_pairs]
    blocks.append(_verdicts(verdicts))
    blocks += _swaps(results)
    return Section("anchors", "Anchors", "Which anchors are confused?", blocks)


def anchor_actions(results: Results, *causes: str) -> Iterator[Action]:
    for pair in results.confused_pairs:
        if pair.cause in causes:
            title, finding, remedy = _wording(results, pair)
            yield Action(title, f"{finding} {remedy}", "anchors", [_quotes(results, pair)])


def _wording(results: Results, pair: Row) -> tuple[str, str, str]:
    """The action, the finding and the remedy, which differ by cause."""
    both, dimension = f"{point(pair.low)} and {point(pair.high)}", code(pair.dimension)
    if pair.cause == "grader":
        who, (panel,) = names(pair.graders), results.where("agreement", dimension=pair.dimension)
        return (
            f"Explain anchors {both} of {dimension} in the prompt of {who}"
            if results.are_models(pair.graders)
            else f"Retrain {who} on anchors {both} of {dimension}",
            f"{who} cannot tell them apart.",
            "No other grader was shown to confuse them, so the texts can stay."
            if panel.n_graders > len(pair.graders)
            else "With no other grader to compare, the texts may be at fault too.",
        )
    if pair.cause == "cuts":
        return (
            f"Say where the line falls between anchors {both} of {dimension}",
            "Graders each put the cut between them in a different place.",
            "The texts leave the boundary open: add a test, or an example on each side.",
        )
    return (
        f"Rewrite anchors {both} of {dimension}",
        "The panel cannot tell them apart.",
        "Name something that a grader can see in one and not in the other.",
    )


def _quotes(results: Results, pair: Row) -> Quotes:
    texts = {row.score: row.text for row in results.where("anchors", dimension=pair.dimension)}
    return Quotes([(f"Anchor {point(score)}", texts[score]) for score in (pair.low, pair.high) if score in texts])


def _confusion(results: Results, pair: Row) -> Card:
    _, finding, remedy = _wording(results, pair)
    grounds = []
    if pair.cause == "cuts" and pair.cut_spread is not None:
        grounds.append(f"Their cuts lie {decimal(pair.cut_spread)} points apart.")
    elif pair.step is not None:
        others = "" if pair.other_steps is None else f", against {decimal(pair.other_steps)} between other neighbours"
        grounds.append(
            f"The step in quality from the items that they score {point(pair.low)} to those that they score "
            f"{point(pair.high)} is {figure(pair.step, pair.step_low, pair.step_high)} points{others}."
        )
    blocks: list[Block] = [Paragraph(" ".join([finding, *grounds, remedy])), _quotes(results, pair)]
    if pair.example_items:
        blocks.append(Aside(f"Items that were given both scores: {names(pair.example_items, 6)}."))
    if texts := results.item_texts(pair.example_items[:3]):
        blocks.append(Quotes([(item, shortened(text, 300)) for item, text in texts.items()]))
    return Card(f"Anchors {point(pair.low)} and {point(pair.high)} of {code(pair.dimension)}", blocks)


def _verdicts(verdicts: list[Row]) -> Table:
    """Dimensions of which the same is said share a row."""
    alike: dict[tuple[str, str], list[Row]] = {}
    for row in verdicts:
        verdict = bad(_VERDICTS[row.verdict]) if row.verdict == "confused" else _VERDICTS[row.verdict]
        unused = f" {strong('Nobody gave ' + listed(row.unused_points, 8) + '.')}" if row.unused_points else ""
        alike.setdefault((verdict, message(row.reason) + unused), []).append(row)
    cells = []
    for said, rows in alike.items():
        sizes = [row.n_labels for row in rows]
        size = " to ".join(map(number, sorted({min(sizes), max(sizes)}))) if any(sizes) else ""
        cells.append([names((row.dimension for row in rows), len(rows)), *said, size])
    return Table(("Dimension", "Verdict", "Grounds", "Labels compared"), cells)


def _swaps(results: Results) -> Iterator[Block]:
    pairs = results.frames["anchor_pairs"]
    swapped = pairs[pairs["swaps"] > 0]
    if swapped.empty:
        return
    yield Paragraph(
        f"The {strong('swap rate')} of two scores is how often an item got one of each, among the pairs of labels "
        "that hold either. Some pair is always highest, even in a sound rubric, so the rate is no verdict."
    )
    confused = [pair.dimension for pair in results.confused_pairs]
    scales = results.frames["score_counts"].groupby("dimension", sort=False)["score"]
    sizes = scales.size()
    keys = [key for key in swapped["dimension"].unique() if sizes[key] <= _CHARTED_POINTS]
    keys.sort(key=lambda key: key not in confused)
    yield Columns(
        [_chart(scales.get_group(key).tolist(), rows_of(pairs[pairs["dimension"] == key])) for key in keys[:_CHARTED]]
    )
    if len(keys) > _CHARTED:
        yield Aside(f"{_CHARTED} of {len(keys)} dimensions are drawn, those with a confused pair first.")
    shown = rows_of(swapped.sort_values(["is_confused", "swaps"], ascending=False).head(_SWAP_ROWS).sort_index())
    cells = [
        [
            code(pair.dimension),
            f"{point(pair.low)} and {point(pair.high)}" + (f" {bad('confused')}" if pair.is_confused else ""),
            rate(pair.swap_rate, pair.swap_rate_low, pair.swap_rate_high),
            f"{pair.swaps:,} of {counted(pair.n_pairs, 'pair')}",
        ]
        for pair in shown
    ]
    rest = the_rest(len(swapped), len(shown), "swapped pairs", "anchor_pairs")
    yield Fold("Swap rates with their intervals", [Table(("Dimension", "Scores", "Swap rate", "Swaps"), cells), *rest])


def _chart(scale: list[float], pairs: list[Row]) -> Chart:
    places = {(scale.index(pair.low), scale.index(pair.high)): pair for pair in pairs if pair.swap_rate is not None}
    confused = [place for place, pair in places.items() if pair.is_confused]
    top = max(places.values(), key=lambda pair: pair.swap_rate)
    reading = (
        f"{point(top.low)} and {point(top.high)} swap most: {percent(top.swap_rate)} of "
        f"{counted(top.n_pairs, 'pair')}.{' Outlined: confused.' if confused else ''}"
    )
    rates = {place: pair.swap_rate for place, pair in places.items()}
    return Chart(f"Swaps on {code(top.dimension)}", reading, charts.swaps(list(map(point, scale)), rates, confused))
