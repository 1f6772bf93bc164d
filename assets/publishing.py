"""The release decision, the report, and the published run."""

import json
import warnings
from collections.abc import Iterator
from typing import Any

import dagster as dg

from rubric_pipeline.drift.step import Changes
from rubric_pipeline.drift.trend import with_trend
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.release.decision import Release, decide_release
from rubric_pipeline.report.files import report_files
from rubric_pipeline.tables.release import RULES
from rubric_pipeline.warehouse.run_tables import assemble_run

from .declare import step
from .partitions import CONFIGURATIONS
from .resources import Request

# Checks by partition are a preview in Dagster. Without them, one evaluator's pass would hide another's failure.
with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
    _CHECKS = [
        dg.AssetCheckSpec(rule, asset="release_checks", description=meaning, partitions_def=CONFIGURATIONS)
        for rule, meaning in RULES.items()
    ]


@step("release", check_specs=_CHECKS)
def release_checks(labels: Ingested, item_scores: Any, evidence_metrics: Any, changes: Changes) -> Iterator[Any]:
    """A run that fails one is still published, but its `gated_scores` cannot be read."""
    release = decide_release(labels, item_scores, evidence_metrics, changes.checks)
    metadata: dict[str, Any] = {
        "dagster/row_count": len(release.checks),
        "status": release.status,
        "hold_reasons": release.hold_reasons,
    }
    yield dg.Output(release, metadata=metadata)
    yield from (_result(labels.plan.configuration.key, release, rule) for rule in RULES)


def _result(key: str, release: Release, rule: str) -> dg.AssetCheckResult:
    own = [check for check in release.checks if check.rule == rule]
    failed = [check for check in own if not check.passed]
    return dg.AssetCheckResult(
        check_name=rule,
        passed=not failed,
        severity=dg.AssetCheckSeverity.WARN if release.is_signed_off else dg.AssetCheckSeverity.ERROR,
        description=" ".join(check.finding for check in failed or own) or "Nothing here falls under this rule.",
        metadata={"key": key, "failed slices": sorted({check.slice for check in failed})},
    )


@step("publishing")
def report(
    labels: Ingested,
    agreement: Any,
    anchor_pairs: Any,
    calibration: Any,
    item_scores: Any,
    adjudication_queue: Any,
    evidence_metrics: Any,
    changes: Changes,
    release_checks: Release,
) -> dg.Output[Any]:
    """report.html and report.md, with summary.json, queue.csv, disputes.jsonl and evidence.yaml."""
    scores = item_scores.tables if item_scores else {}
    steps = [agreement, anchor_pairs, calibration, scores, adjudication_queue, evidence_metrics, changes.tables]
    run = with_trend(assemble_run(labels, release_checks, steps), changes.earlier_trend, changes.kappas)
    files = report_files(run.tables, run.record.key)
    return dg.Output((run, files), metadata={"summary": dg.MetadataValue.json(json.loads(files["summary.json"]))})


@step("publishing", table="item_scores")
def gated_scores(report: Any, request: dg.ResourceParam[Request]) -> dg.Output[Any]:
    """The published run. One row for each item that is accepted or rejected and not held out, unless it is held."""
    run, files = report
    delivery = request.deliver(run, files)
    n_rows = int(run.tables["run"]["n_gated"].iloc[0]) if run.record.status == "released" else 0
    published = {"status": run.record.status, "is_new": delivery.is_new, "path": dg.MetadataValue.path(delivery.folder)}
    return dg.Output(delivery, metadata={"dagster/row_count": n_rows, **published})
