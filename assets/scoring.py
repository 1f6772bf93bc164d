"""Scores, the items that need a ruling, and the evidence about the evaluator."""

from typing import Any

import dagster as dg

from rubric_pipeline.drift.step import track_changes
from rubric_pipeline.evidence.step import weigh_evidence
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.scores.queue import adjudicate
from rubric_pipeline.scores.scoring import score_items

from .declare import step, with_counts


@step("scoring")
def item_scores(labels: Ingested, calibration: Any) -> dg.Output[Any]:
    """The consensus of counted graders, with decisions and gates enforced."""
    scored = labels.graded and score_items(labels.plan.configuration, labels.graded, calibration["calibration"])
    return with_counts(scored, scored.tables if scored else {}, "item_scores")


@step("scoring")
def adjudication_queue(labels: Ingested, item_scores: Any, anchor_pairs: Any) -> dg.Output[Any]:
    """Gate flips and wide gaps, disputed items first."""
    tables = adjudicate(labels, item_scores, anchor_pairs["anchor_pairs"]) if item_scores else {}
    return with_counts(tables, tables, "adjudication_queue")


@step("release")
def evidence_metrics(labels: Ingested, item_scores: Any) -> dg.Output[Any]:
    """The evaluator against held-out ground truth and against people, and the errors that it shares."""
    tables = weigh_evidence(labels, item_scores)
    return with_counts(tables, tables, "evidence_metrics")


@step("release")
def changes(labels: Ingested, item_scores: Any) -> dg.Output[Any]:
    """Whether a grader drifted, the panel changed or the items did; and the newest labels, judged on their own."""
    found = track_changes(labels, item_scores)
    findings = " ".join(found.tables["changes"]["finding"]) if found.tables else "There are no labels to compare."
    return with_counts(found, found.tables, "changes", findings=findings)
