"""evidence.yaml: one run's evidence about one configuration, under names that other tools read."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import yaml

from rubric_pipeline.report.limitations import Row, limitations
from rubric_pipeline.report.results import records_of
from rubric_pipeline.report.words import in_utc
from rubric_pipeline.tables.declare import Tables
from rubric_pipeline.tables.evidence import ALL, METRICS

_UNCERTAINTY = (
    "95% intervals, Wilson's for rates. A rule on a rate or a coefficient passes only if the unfavourable limit passes."
)
_TRIGGERS = (
    "the model's snapshot or its decoding settings",
    "the prompt",
    "the rubric",
    "the tools and context",
    "the acceptance threshold",
    "the generator",
    "the mix of tasks",
)


def evidence_yaml(tables: Tables, key: str) -> str:
    """The text of the file. What was not measured or given is blank."""
    run, summary = records_of(tables["run"])[0], next(iter(records_of(tables["evidence_summary"])), {})
    rules = {row["name"]: json.loads(row["value"]) for row in records_of(tables["rules"])}
    judges = [row for row in records_of(tables["models"]) if row["role"] == "judge"]
    judges = [row for row in judges if row["grader_id"] == summary.get("judge")] or judges
    oracle = rules.get("oracle")
    document = {
        "status": _status(run),
        "report_ref": {"key": key, "run_id": run["run_id"]},
        "evaluator_configuration": _configuration(run, judges),
        "generator_configuration_ref": run["generator_digest"],
        "held_out_set": _held_out_set(tables, run, summary, oracle),
        "preregistered_rules": _rules(rules, summary),
        "paired_counts": records_of(tables["paired_counts"].drop(columns="reason")) or None,
        "metrics": _metrics(tables, summary),
        "per_item_evidence_ref": "evidence_items" if summary else None,
        "disagreements_and_resolution_refs": _part(
            summary, "n_disagreements", "n_unresolved", table="evidence_disagreements"
        ),
        "executable_check_refs": [oracle] if rules.get("oracle_is_executable") else None,
        "human_acceptance_or_hold_ref": _acceptance(tables, run),
        "limitations_and_failed_slices": list(limitations(tables, run, summary, judges, rules)) or None,
        "recalibration_triggers": {"any_change_to": list(_TRIGGERS), "seen": list(_changes(tables, run, key)) or None},
        "previous_report_and_re_review_refs": run["previous_run_id"]
        and {"key": run["previous_key"], "run_id": run["previous_run_id"]},
    }
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if data is None:
            return self.represent_scalar("tag:yaml.org,2002:null", "")
        data = in_utc(data) if isinstance(data, datetime) else data
        if isinstance(data, str) and data[:1].isdigit():
            # PyYAML would leave `1e5` bare, which other parsers read as a number.
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="'")
        return super().represent_data(data)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _part(row: Row, *names: str, **before: Any) -> Row | None:
    return before | {name: row[name] for name in names} if row else None


def _status(run: Row) -> str:
    if run["is_signed_off"]:
        return "signed_off"
    if not run["is_checked"]:
        return "not_run"
    return "passed" if run["status"] == "released" else "held"


def _configuration(run: Row, judges: list[Row]) -> Row:
    def field(name: str, read: Any = lambda value: value) -> Any:
        values = {judge["grader_id"]: read(judge[name]) or None for judge in judges}
        return values if len(values) > 1 else next(iter(values.values()), None)

    return {
        **{name: field(name) for name in ("observed_model_snapshot", "observed_vendor", "observed_family")},
        "prompt_hash": field("prompt_hash"),
        "rubric_hash": run["rubric_hash"],
        "tools_and_context_hash": field("tools_and_context_hash"),
        "decoding_settings": field("decoding_settings", json.loads),
        "acceptance_threshold": run["acceptance_threshold"],
    }


def _held_out_set(tables: Tables, run: Row, summary: Row, oracle: str | None) -> Row:
    inputs, excluded = records_of(tables["inputs"]), tables["excluded_labels"]

    def pinned(role: str, digest: str | None, **counts: int | None) -> Row | None:
        files = [{"file": row["file"], "digest": row["digest"]} for row in inputs if row["input"] == role]
        return {"digest": digest, **counts, "files": files} if files and digest else None

    gold = pinned("gold", run["gold_digest"], n_items=run["n_gold_items"])
    truth = pinned("evidence", summary.get("ground_truth_digest"), n_items=summary.get("n_items"))
    n_left_out = int(excluded.loc[excluded["reason"] == "development", "item_id"].nunique())
    is_verified = summary.get("is_blinding_verified")
    return {
        "reference_and_digest": pinned("evidence", summary.get("held_out_digest"), n_items=summary.get("n_held_out"))
        or gold,
        "ground_truth_reference_and_digest": truth | {"gold": gold} if truth and gold else truth or gold,
        "oracle_or_human_adjudication": oracle,
        "development_split_exclusion": pinned("development", run["development_digest"], n_items_left_out=n_left_out),
        "blinding_and_initial_answer_commitment": None
        if is_verified is None
        else _part(
            summary, "n_unverified", "n_not_blind", "n_revised", blinding="verified" if is_verified else "not verified"
        ),
    }


def _rules(rules: Row, summary: Row) -> Row:
    limits = {name: value for name, value in rules.items() if name.startswith(("min_", "max_")) and value is not None}
    sizes, shares = ({name: limits.pop(name)} for name in ("min_items", "max_missing_share"))
    return {
        "task_slices": rules.get("slices") or None,
        "correctness_and_wrong_answer_equivalence": summary.get("equivalence"),
        "abstentions_missing_and_exclusions": {"abstentions": summary.get("abstentions"), **shares},
        "minimum_sample_sizes": sizes,
        "acceptance_thresholds": limits or None,
        "uncertainty_method": _UNCERTAINTY,
    }


def _metrics(tables: Tables, summary: Row) -> Row:
    def rate(row: Row) -> Row:
        interval = None if row.get("estimate") is None else [row["low"], row["high"]]
        return {name: row.get(name) for name in ("numerator", "denominator", "estimate")} | {"interval": interval}

    overall = tables["evidence_metrics"]
    by_name = {row["metric"]: row for row in records_of(overall[overall["slice"] == ALL])}
    calibration = _part(summary, "n_confidence", "brier_score", "calibration_error", table="confidence_bins")
    return {name: rate(by_name.get(name, {})) for name in METRICS} | {
        "confidence_calibration_if_used": calibration if summary.get("n_confidence") else None
    }


def _acceptance(tables: Tables, run: Row) -> Row | None:
    if run["is_signed_off"]:
        signed = [row for row in records_of(tables["sign_offs"]) if row["is_in_force"]][-1]
        return _part(signed, "signed_by", "signed_at", "reason", "signed_run_id", "accepted")
    return {"hold_reasons": run["hold_reasons"]} if run["hold_reasons"] else None


def _changes(tables: Tables, run: Row, key: str) -> Iterator[str]:
    if run["previous_key"] not in (None, key):
        yield f"The configuration has changed since the previous run, whose key was {run['previous_key']}."
    if n := int((tables["excluded_labels"]["reason"] == "other_conditions").sum()):
        yield f"Rows that were given under other conditions, and set aside: {n:,}."
    checks = tables["release_checks"]
    yield from checks.loc[~checks["passed"] & checks["rule"].isin(("frozen_snapshot", "newest_labels")), "finding"]
