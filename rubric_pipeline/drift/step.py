"""The step that sets a run's newest labels against its earlier ones."""

from dataclasses import asdict, dataclass, field

import numpy as np
import pandas as pd

from rubric_pipeline.config.evaluator import Rules
from rubric_pipeline.drift.arrivals import Arrivals, arrivals_table, trace_arrivals
from rubric_pipeline.drift.change import Change
from rubric_pipeline.drift.graders import drifting_graders, rescoring_graders
from rubric_pipeline.drift.items import NewestItems
from rubric_pipeline.drift.newest import RULE, inherited_hold, judge_newest, later_labels_pass
from rubric_pipeline.drift.panel import graders_gone, panel_changes
from rubric_pipeline.drift.previous import Previous, previous_run
from rubric_pipeline.drift.timeline import Timeline
from rubric_pipeline.drift.trend import earlier_trend, kappas_against_gold
from rubric_pipeline.errors import InputError
from rubric_pipeline.labels.ingest import Graded, Ingested
from rubric_pipeline.records.entries import now
from rubric_pipeline.release.checks import Check
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.stats.intervals import Estimate
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.drift import CHANGES, GOLD_VERDICTS, TREND
from rubric_pipeline.warehouse.database import reading


@dataclass(frozen=True)
class Changes:
    tables: Tables = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    """For the release decision."""
    earlier_trend: pd.DataFrame = field(default_factory=lambda: frame(TREND))
    kappas: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class _Past:
    arrivals: Arrivals
    trend: pd.DataFrame
    graders: list[str] = field(default_factory=list)
    is_last_run: bool = False
    """Whether this is from the last run on record, and so knows which labels that took for the newest."""
    has_inherited_hold: bool = False


def track_changes(ingested: Ingested, scored: Scored | None) -> Changes:
    if ingested.graded is None or scored is None:
        return Changes()
    labels, own, rules = ingested.graded.labels, ingested.tables["labels"], ingested.in_force.rules
    previous = previous_run(ingested.plan.history)
    past = _read_past(ingested, previous) or _Past(Arrivals.all_at_once(labels, len(own)), frame(TREND))
    timeline = Timeline.of(labels, past.arrivals, own["time"].to_numpy().view(np.int64))

    since_last_run = [
        *rescoring_graders(labels, past.arrivals.rescored),
        *graders_gone(past.graders, list(labels.graders)),
    ]
    found, checks = find_changes(timeline, ingested.graded, scored, rules)
    held = previous and next((each for each in previous.record.failed if each.rule == RULE), None)
    if previous and held and all(each.passed for each in checks):
        if past.is_last_run:
            is_lifted = not past.has_inherited_hold or later_labels_pass(timeline, scored, rules)
        else:
            # Times give the order without the last run, but not within a day: on the same inputs, its verdict stands.
            has_new_inputs = bool(set(ingested.plan.changes_since(previous.record)) - {"code", "sign-offs"})
            is_lifted = has_new_inputs and timeline.is_dated and own["time"].notna().all()
        if not is_lifted:
            change, check = inherited_hold(held)
            found, checks = [change, *(each for each in found if each.kind != RULE)], [check]
    found += since_last_run
    rows = [_summary(timeline, previous, found), *found]
    tables = {"changes": frame(CHANGES, map(asdict, rows)), "arrivals": arrivals_table(labels, own, past.arrivals)}
    verdicts = {"gold_accepts": scored.trial.truth, "graders_accept": scored.trial.verdict}
    tables["gold_verdicts"] = frame(GOLD_VERDICTS, {"item_id": labels.item_ids(scored.trial.items), **verdicts})
    return Changes(tables, checks, past.trend, kappas_against_gold(labels, scored.trial))


def find_changes(timeline: Timeline, graded: Graded, scored: Scored, rules: Rules) -> tuple[list[Change], list[Check]]:
    """What differs between the newest labels and the earlier ones, and the release check on the newest."""
    if len(timeline.moments) < 2:
        return [], []
    items, judged = NewestItems(timeline), judge_newest(timeline, scored, rules)
    causes = [*drifting_graders(timeline), *panel_changes(timeline), *items.mix(graded.slice)]
    found = [*causes, *items.figures(scored.outcome.verdict, causes)]
    return ([judged[0], *found], [judged[1]]) if judged else (found, [])


def _read_past(ingested: Ingested, previous: Previous | None) -> _Past | None:
    assert ingested.graded
    if previous is None or previous.folder is None or not len(ingested.tables["labels"]):
        return None
    labels = ingested.graded.labels
    try:
        with reading(previous.folder) as connection:
            graders = connection.execute("SELECT grader_id FROM graders WHERE n_labels > 0").fetchall()
            # Only a hold that was itself inherited has no `since`.
            inherited = connection.execute("FROM changes WHERE kind = ? AND since IS NULL", [RULE]).fetchall()
            has_same_models = len(previous.models) == len(labels.models)
            return _Past(
                arrivals=trace_arrivals(labels, ingested.tables, previous, connection, now()),
                trend=earlier_trend(connection, previous.dimensions) if has_same_models else frame(TREND),
                graders=[name for (name,) in graders if previous.is_alike],
                is_last_run=previous.folder.name == previous.record.run_id,
                has_inherited_hold=bool(inherited),
            )
    except InputError:
        # A damaged earlier run must not stop the one that would replace it. Its hold is still on record.
        return None


def _summary(timeline: Timeline, previous: Previous | None, found: list[Change]) -> Change:
    n_batches, remedy = len(timeline.moments), None
    if n_batches > 1:
        order = (
            f"given on {len(np.unique(timeline.moments)):,} days"
            if timeline.is_dated
            else f"that arrived over {n_batches:,} runs"
        )
        finding = f"Of the labels {order}, the newest were compared with the earlier."
        if not any(each.is_change for each in found):
            finding += " Nothing moved by more than chance."
        if not any(each.kind == RULE for each in found):
            finding += " Too few have gold for the newest to be judged on their own."
            remedy = "Give gold scores to some of each batch's items."
    elif previous is None:
        finding = "This is the first run under these conditions, so there are no earlier labels to compare with."
    elif previous.folder is None:
        finding = "The previous run is not in this warehouse, so the newest labels cannot be told from the rest."
        remedy = "Keep warehouse/ between runs, or give the labels a `time`."
    else:
        finding = "No label is known to be newer than another, so there is nothing to compare over time."
    return Change("summary", finding, remedy, is_change=False)
