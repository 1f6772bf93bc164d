"""What has moved over time, and the figures run by run."""

from collections.abc import Iterator

from rubric_pipeline.report import charts
from rubric_pipeline.report.document import (
    Action,
    Aside,
    Block,
    Bullets,
    Card,
    Chart,
    Columns,
    Fold,
    Paragraph,
    Section,
    Table,
    the_rest,
)
from rubric_pipeline.report.markup import code, message
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import decimal, figure, moment, names, number, rate

_CHANGES = 8
_CHARTED = 6
_ROWS = 40
_KINDS = {
    "newest_labels": ("The newest labels are worse", "Review the newest labels"),
    "grader": ("A grader drifted", "Find out what changed for {who}"),
    "panel": ("The panel changed", "Check the change in who grades"),
    "mix": ("The mix of items changed", "Check the new mix of items"),
    "figure": ("A figure moved", "Find out why the figures moved"),
}
"""Each kind of change's title, and its action."""
_MEASURES = {"alpha": "Alpha over runs", "kappa": "Kappa against gold over runs"}


def drift_section(results: Results) -> Section | None:
    changes, has_history = results["changes"], results.frames["trend"]["run_id"].nunique() > 1
    if not has_history and len(changes) < 2 and not any(change.remedy for change in changes):
        return None
    blocks: list[Block] = [Paragraph(_told(change)) for change in changes if not change.is_change]
    for kind, (title, _) in _KINDS.items():
        if moved := results.where("changes", kind=kind, is_change=True):
            rest = the_rest(len(moved), _CHANGES, "such changes", "changes")
            blocks.append(Card(title, [Bullets([_told(change) for change in moved[:_CHANGES]]), *rest]))
    if has_history:
        blocks += _trend(results)
    return Section("changes", "Changes", "What has changed?", blocks)


def drift_actions(results: Results, *kinds: str) -> Iterator[Action]:
    is_held_for_newest = results.where("release_checks", rule="newest_labels", passed=False)
    for kind in kinds:
        moved = results.where("changes", kind=kind, is_change=True)
        if kind == "newest_labels" and is_held_for_newest:
            continue  # The hold has its own action.
        if moved and (moved[0].remedy or kind == "newest_labels"):
            who = names((change.subject for change in moved if change.subject), 3) or "graders"
            yield Action(_KINDS[kind][1].format(who=who), _told(moved[0]), "changes")


def _told(change: Row) -> str:
    return message(f"{change.finding} {change.remedy or ''}".strip())


def _trend(results: Results) -> Iterator[Block]:
    trend = results.frames["trend"]
    keys = trend["dimension"].unique().tolist()
    rows = rows_of(trend[trend["dimension"].isin(keys[:_CHARTED])])
    yield Columns([chart for measure in _MEASURES if (chart := _chart(rows, measure))])
    rest = f" The first {_CHARTED} dimensions are drawn." if len(keys) > _CHARTED else ""
    yield Aside(f"Each run's figure covers all its labels, old and new, so a recent change shows only in part.{rest}")
    cells = [
        [
            moment(row.created_at),
            code(row.dimension),
            row.status,
            figure(row.alpha, row.alpha_low, row.alpha_high),
            figure(row.kappa, row.kappa_low, row.kappa_high),
            number(row.n_labels),
            rate(row.acceptance_rate),
        ]
        for row in rows_of(trend.sort_values("run_id", ascending=False, kind="stable").head(_ROWS))
    ]
    table = Table(("Run", "Dimension", "Status", "Alpha", "Kappa", "Labels", "Items accepted"), cells)
    yield Fold("The figures of each run, newest first", [table, *the_rest(len(trend), len(cells), "rows", "trend")])


def _chart(rows: list[Row], measure: str) -> Chart | None:
    dates = {row.run_id: f"{row.created_at:%Y-%m-%d}" for row in rows}
    given = {
        (row.dimension, row.run_id): [getattr(row, measure + end) for end in ("", "_low", "_high")] for row in rows
    }
    series = {
        key: [charts.Estimate(date, *given.get((key, run), ())) for run, date in dates.items()]
        for key in dict.fromkeys(row.dimension for row in rows)
    }
    known = {key: [each.value for each in runs if each.value is not None] for key, runs in series.items()}
    if not (known := {key: values for key, values in known.items() if len(values) > 1}):
        return None
    key, values = max(known.items(), key=lambda each: abs(each[1][-1] - each[1][0]))
    first, last = decimal(values[0]), decimal(values[-1])
    reading = f"{code(key)} moved most, from {first} to {last}." if first != last else "Each ends where it began."
    reading += " The band is the 95% interval."
    return Chart(_MEASURES[measure], reading, charts.trend({key: series[key] for key in known}))
