"""What the labels show about dimensions, anchors and graders."""

from typing import Any

import dagster as dg

from rubric_pipeline.diagnoses.agreement import measure_agreement
from rubric_pipeline.diagnoses.anchors import diagnose_anchors
from rubric_pipeline.diagnoses.calibration import calibrate
from rubric_pipeline.diagnoses.failures import failure_rates
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.report import headlines

from .declare import step, with_counts

_NO_LABELS = "This evaluator has held-out evidence alone"


@step("diagnoses")
def agreement(labels: Ingested) -> dg.Output[Any]:
    """Krippendorff's alpha with its interval, and kappa for each pair of graders."""
    tables = measure_agreement(labels.graded.labels) if labels.graded else {}
    return with_counts(tables, tables, "agreement", findings=headlines.of_agreement(tables) if tables else _NO_LABELS)


@step("diagnoses")
def anchor_pairs(labels: Ingested) -> dg.Output[Any]:
    """Which two anchors are confused, and by whom."""
    tables = diagnose_anchors(labels.graded.labels) if labels.graded else {}
    return with_counts(tables, tables, "anchor_pairs", findings=headlines.of_anchors(tables) if tables else _NO_LABELS)


@step("diagnoses")
def calibration(labels: Ingested) -> dg.Output[Any]:
    """Who is generous, harsh or guessing, against gold or the rest of the panel."""
    tables = calibrate(labels.graded.labels) | failure_rates(labels.graded) if labels.graded else {}
    return with_counts(tables, tables, "calibration", findings=headlines.of_graders(tables) if tables else _NO_LABELS)
