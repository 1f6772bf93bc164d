"""What running an evaluator now would do, set against its current run."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.drift.edits import edited_conditions, edited_details
from rubric_pipeline.drift.label_index import LabelIndex
from rubric_pipeline.drift.previous import continuing
from rubric_pipeline.errors import InputError
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.records.entries import RunRecord
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.warehouse.database import Connection, reading
from rubric_pipeline.warehouse.layout import published, run_folder

_OTHER_SETTINGS = (
    "The configuration changed in policy alone: a weight, a gate, the threshold or another setting of the rubric."
)


@dataclass
class Preview:
    name: str
    key: str | None
    """That of the last run."""
    new_key: str
    status: str | None
    is_up_to_date: bool = False
    edits: list[str] = field(default_factory=list)
    stops: list[str] = field(default_factory=list)
    """Why the run would fail. What follows is then unknown."""
    labels: list[dict[str, Any]] = field(default_factory=list)
    """For each dimension: how many labels are carried over, new and set aside."""
    notices: list[str] = field(default_factory=list)
    items: list[dict[str, Any]] | None = None
    """How many items go from each status to each other. None if the last run is not in the warehouse."""
    new_status: str | None = None
    hold_reasons: list[str] = field(default_factory=list)


def preview_run(plan: Plan, execute: Callable[[Plan], dict[str, Any]]) -> Preview:
    """`execute` gives the graph's results, by asset, as far as the release decision."""
    configuration, last = plan.configuration, plan.history.last_run
    found = Preview(configuration.name, last.key if last else None, configuration.key, last.status if last else None)
    folder = published(run_folder(configuration.project, last.key, last.run_id)) if last else None
    with reading(folder) if folder else nullcontext() as connection:
        if last:
            found.edits = _edits(plan, last, connection)
            if connection and not found.edits:
                found.is_up_to_date, found.new_status, found.hold_reasons = True, last.status, last.hold_reasons
                return found
        try:
            results = execute(plan)
        except InputError as error:
            found.stops = list(map(str, error.problems))
            return found
        ingested, scored, release = results["labels"], results["item_scores"], results["release_checks"]
        if scored:
            found.labels = _labels(ingested, last, connection)
            found.items = _moves(scored.tables["item_scores"], connection) if connection else None
    notices = ingested.tables["notices"]
    for row in notices[notices["kind"].isin(["set_aside", "looser_rule"])].itertuples():
        found.notices.append(row.message if pd.isna(row.command) else f"{row.message} `{row.command}`")
    found.new_status, found.hold_reasons = release.status, release.hold_reasons
    return found


def _edits(plan: Plan, last: RunRecord, connection: Connection | None) -> list[str]:
    edits = list(edited_conditions(plan.history.conditions(last.key), plan.history.present))
    edits += edited_details(plan.configuration, connection) if connection else []
    if not edits and last.key != plan.configuration.key:
        is_renamed = last.key.rpartition("-")[2] == plan.configuration.key.rpartition("-")[2]
        edits = ["The evaluator was renamed." if is_renamed else _OTHER_SETTINGS]
    return edits + [f"The {part} changed." for part in plan.changes_since(last) if part != "configuration"]


def _labels(ingested: Ingested, last: RunRecord | None, connection: Connection | None) -> list[dict[str, Any]]:
    """Without the last run's labels to match, every label that counts is given as new."""
    assert ingested.graded
    labels, excluded = ingested.graded.labels, ingested.tables["excluded_labels"]
    carried = np.zeros(len(labels.ratings), np.int64)
    if last and connection and len(ingested.tables["labels"]):
        index = LabelIndex(labels, ingested.tables["labels"], connection)
        still_counts = continuing(ingested.plan.history, last).still_counts(labels)
        for rows, _ in index.matches("labels", "score"):
            dimension = index.dimension[rows]
            carried += np.bincount(dimension[still_counts[dimension, index.grader[rows]]], minlength=len(carried))
    aside = excluded[(excluded["input"] == "labels") & (excluded["reason"] == "other_conditions")]
    set_aside = aside.groupby("dimension", observed=True).size().to_dict()
    counts = {key: (int(n), len(each) - int(n)) for (key, each), n in zip(labels.ratings.items(), carried, strict=True)}
    return [
        {"dimension": key, "carried_over": old, "new": new, "set_aside": set_aside.get(key, 0)}
        for key, (old, new) in (counts | {key: (0, 0) for key in set_aside if key not in counts}).items()
    ]


def _moves(item_scores: pd.DataFrame, connection: Connection) -> list[dict[str, Any]]:
    """A status is None where the item is not in that run."""
    connection.register("next", pa.table({name: pa.array(item_scores[name]) for name in ("item_id", "status")}))
    query = (
        'SELECT item_scores.status AS "from", next.status::VARCHAR AS "to", count(*) AS n '
        'FROM item_scores FULL JOIN next USING (item_id) GROUP BY ALL HAVING "from" IS DISTINCT FROM "to" '
        "ORDER BY 3 DESC, 1, 2"
    )
    return connection.sql(query).to_arrow_table().to_pylist()
