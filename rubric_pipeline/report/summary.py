"""summary.json: the report's findings, for a program."""

import json
from typing import Any

from rubric_pipeline.report.document import Document
from rubric_pipeline.report.markup import to_plain
from rubric_pipeline.report.results import Results, Row, rows_of
from rubric_pipeline.report.words import in_utc

_GRADER_FINDINGS = 1_000
_GRADER_COLUMNS = ["grader_id", "dimension", "reference", "n", "findings", "is_counted"]


def summary_json(results: Results, document: Document) -> str:
    run = vars(results.run)
    calibration = results.frames["calibration"]
    found = calibration.loc[calibration["findings"].list.len() > 0, _GRADER_COLUMNS]
    found = found.assign(is_good=~found.index.isin(results.findings.index))
    first = found.sort_values(["is_counted", "is_good"], kind="stable").head(_GRADER_FINDINGS)
    summary = {
        "evaluator": run["evaluator"],
        "config_key": results.key,
        **{name: run[name] for name in ("run_id", "created_at", "status", "is_signed_off", "hold_reasons")},
        "headline": to_plain(document.headline),
        "why": [to_plain(reason) for reason in document.why],
        "notices": _objects(sorted(results["notices"], key=lambda notice: notice.kind != "set_aside")),
        "actions": [to_plain(f"{action.title}. {action.detail}") for action in document.actions],
        "action_titles": [to_plain(f"{action.title}.") for action in document.actions],
        "counts": {name: value for name, value in run.items() if name.startswith("n_")},
        "agreement": _objects(results["agreement"]),
        "n_grader_findings": len(found),
        "grader_findings": _objects(rows_of(first[_GRADER_COLUMNS])),
        "anchor_verdicts": _objects(results["anchor_verdicts"]),
        "confused_anchors": _objects(results.confused_pairs),
        "changes": _objects(results["changes"]),
        "previous_key": run["previous_key"],
        "previous_run_id": run["previous_run_id"],
    }
    return json.dumps(summary, indent=2, allow_nan=False, default=in_utc) + "\n"


def _objects(rows: list[Row]) -> list[dict[str, Any]]:
    return [vars(row) for row in rows]
