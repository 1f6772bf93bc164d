"""What a run's evidence does not show, for evidence.yaml."""

from collections.abc import Iterator
from typing import Any

from rubric_pipeline.report.results import records_of
from rubric_pipeline.tables.declare import Tables
from rubric_pipeline.tables.evidence import ALL

Row = dict[str, Any]


def limitations(tables: Tables, run: Row, summary: Row, judges: list[Row], rules: Row) -> Iterator[Row]:
    def limitation(kind: str, finding: str, where: str = ALL, **more: Any) -> Row:
        return {"kind": kind, "slice": where, **more, "finding": finding}

    checks = tables["release_checks"]
    for row in records_of(checks[~checks["passed"]]):
        yield limitation("failed_rule", row["finding"], row["slice"], rule=row["rule"], subject=row["subject"])
    slices, least = tables["evidence_slices"], rules.get("min_items", 0)
    for row in records_of(slices[slices["n_items"] < least]):
        finding = f"Items with ground truth: {row['n_items']:,}, where {least:,} are needed to judge it."
        yield limitation("small_slice", finding, row["slice"])
    if summary.get("is_blinding_verified") is False:
        finding = (
            f"Blinding is not verified. Answers without `answered_at` or `revealed_at`: {summary['n_unverified']:,}."
        )
        yield limitation("blinding_not_verified", finding)
    if summary.get("n_not_blind"):
        yield limitation("not_blind", f"Answers given after `revealed_at`, and left out: {summary['n_not_blind']:,}.")
    for row in records_of(slices[slices["shares_errors"].fillna(False) & (slices["slice"] == ALL)]):
        yield limitation("shared_errors", "The evaluator errs more often where the generator errs.", row["slice"])
    if summary and not judges:
        yield limitation(
            "unknown_snapshot", "No model is listed under `models`, so the evaluator's snapshot is unknown."
        )
    for model in records_of(tables["models"]):
        name = model["grader_id"] or "the generator"
        if model["observed_model_snapshot"] == "unknown":
            yield limitation(
                "unknown_snapshot", f"The snapshot of {name} is unknown, so a change to it cannot be seen."
            )
        if shared := model["shares_with_generator"]:
            yield limitation("related_models", f"{name} has the generator's {shared}, and may share its mistakes.")
    if (run["is_checked"] and summary) and not (summary["oracle"] or run["gold_digest"]):
        yield limitation("unnamed_oracle", "`held_out.oracle` does not say where the truth comes from.")
    for row in records_of(tables["notices"]):
        if row["kind"] == "looser_rule":
            yield limitation("looser_rule", row["message"])
