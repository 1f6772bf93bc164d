"""The chain of steps, written once. Every run, from a command or from Dagster, executes this job."""

import dagster as dg

from . import findings, inputs, publishing, scoring

ASSETS: list[dg.AssetsDefinition | dg.AssetSpec] = [
    *inputs.FILES,
    *(inputs.rubric, inputs.labels),
    *(findings.agreement, findings.anchor_pairs, findings.calibration),
    *(scoring.item_scores, scoring.adjudication_queue, scoring.evidence_metrics, scoring.changes),
    *(publishing.release_checks, publishing.report, publishing.gated_scores),
]

CALIBRATE = dg.define_asset_job(
    "calibrate",
    description="Measures one evaluator configuration, and publishes the run.",
    executor_def=dg.in_process_executor,
    # The UI has every event. The daemon's terminal gets only what went wrong.
    config={"loggers": {"console": {"config": {"log_level": "WARNING"}}}},
)
