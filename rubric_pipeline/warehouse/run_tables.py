"""The tables that describe a run itself, and its record."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from rubric_pipeline.config.conditions import Conditions, FrozenModel
from rubric_pipeline.config.evaluator import UNKNOWN
from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.labels.exclusions import summarise_exclusions
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.records.entries import Figure, RunRecord, now, run_id_at
from rubric_pipeline.release.decision import Release
from rubric_pipeline.tables.catalogue import complete
from rubric_pipeline.tables.configuration import ANCHORS, DIMENSIONS, GATES, MODELS
from rubric_pipeline.tables.declare import Tables, frame, merged
from rubric_pipeline.tables.labels import ROLES
from rubric_pipeline.tables.release import CARRY_OVERS, RULES_IN_FORCE, RUN
from rubric_pipeline.tables.scores import STATUSES
from rubric_pipeline.warehouse.database import FORMAT_VERSION


@dataclass(frozen=True)
class Run:
    """Everything that is published, but for the report's files."""

    ingested: Ingested
    record: RunRecord
    tables: Tables


def assemble_run(ingested: Ingested, release: Release, steps: list[Tables]) -> Run:
    plan, configuration, created_at = ingested.plan, ingested.plan.configuration, now()
    conditions, history = configuration.conditions, plan.history
    tables = complete(merged([ingested.tables, *steps, release.tables, _of_rubric(configuration.rubric)]))
    record = RunRecord(
        run_id=run_id_at(created_at),
        key=configuration.key,
        parts=plan.parts,
        marks=plan.marks,
        status=release.status,
        hold_reasons=release.hold_reasons,
        rules_digest=release.rules_digest,
        failed=[Figure(**asdict(check)) for check in release.failed],
    )
    previous = history.last_run
    run = {
        **record.model_dump(include={"run_id", "status", "hold_reasons"}),
        "evaluator": configuration.name,
        "is_signed_off": release.is_signed_off,
        "is_checked": release.is_checked,
        "created_at": created_at,
        "previous_run_id": previous and previous.run_id,
        "previous_key": previous and previous.key,
        "rubric_name": conditions.rubric_name,
        "rubric_version": conditions.rubric_version,
        "rubric_hash": configuration.rubric_hash,
        "generator_digest": conditions.generator and conditions.generator.digest,
        "acceptance_threshold": configuration.acceptance_threshold,
        "format_version": FORMAT_VERSION,
        "fingerprint": plan.fingerprint,
        **{f"{role}_digest": plan.digest_of_role(role) for role in ROLES},
        **_counts(tables),
    }
    carried = [
        {"carried_by": each.by, "carried_at": each.at, **each.model_dump(include={"reason", "from_key", "to_key"})}
        for each in history.carry_overs()
    ]
    held_out, settings = ingested.in_force.held_out, ingested.in_force.settings()
    settings |= held_out.model_dump(include={"oracle", "oracle_is_executable"}) if held_out.oracle else {}
    rules = [{"name": name, "value": json.dumps(value)} for name, value in settings.items()]
    tables |= {
        "run": frame(RUN, [run]),
        "exclusions": summarise_exclusions(tables["excluded_labels"]),
        "models": frame(MODELS, _models(conditions)),
        "carry_overs": frame(CARRY_OVERS, carried),
        "rules": frame(RULES_IN_FORCE, rules),
    }
    return Run(ingested, record, tables)


def _counts(tables: Tables) -> dict[str, int]:
    scores, queue = tables["item_scores"], tables["adjudication_queue"]
    return {
        "n_labels": len(tables["labels"]),
        "n_excluded": len(tables["excluded_labels"]),
        "n_graders": len(tables["graders"]),
        "n_items": len(scores),
        "n_gold_items": tables["gold"]["item_id"].cat.codes.nunique(),
        "n_queued": len(queue),
        "n_gate_flips": int(queue["is_gate_flip"].sum()),
        **{f"n_{status}": int((scores["status"] == status).sum()) for status in STATUSES},
        "n_gated": int((scores["status"].isin(["accepted", "rejected"]) & ~scores["is_held_out"]).sum()),
    }


def _of_rubric(rubric: Rubric | None) -> Tables:
    if rubric is None:
        return {}
    dimensions = [
        {
            **each.model_dump(include={"question", "metric", "weight"}),
            "dimension": each.key,
            "position": position,
            "is_continuous": each.is_continuous,
            "scale_min": each.points[0],
            "scale_max": each.points[-1],
            "is_gated": any(gate.dimension == each.key for gate in rubric.gates),
        }
        for position, each in enumerate(rubric.dimensions, start=1)
    ]
    anchors = [
        {"dimension": each.key, "score": score, "text": text}
        for each in rubric.dimensions
        for score, text in sorted(each.anchors.items())
    ]
    gates = [gate.model_dump() for gate in rubric.gates]
    return {
        "dimensions": frame(DIMENSIONS, dimensions),
        "anchors": frame(ANCHORS, anchors),
        "gates": frame(GATES, gates),
    }


def _models(conditions: Conditions) -> list[dict[str, Any]]:
    def row(model: FrozenModel) -> dict[str, Any]:
        settings = json.dumps(model.decoding_settings, sort_keys=True)
        return model.model_dump() | {"decoding_settings": settings, "digest": model.digest}

    generator = conditions.generator
    judges = [
        row(model)
        | {"role": "judge", "grader_id": name, "shares_with_generator": generator and _shared(model, generator)}
        for name, model in sorted(conditions.models.items())
    ]
    return [*judges, row(generator) | {"role": "generator"}] if generator else judges


def _shared(judge: FrozenModel, generator: FrozenModel) -> str | None:
    """Two unknowns are not known to be the same. One snapshot is of one family, whatever else is given."""
    for field, shared in (("model_snapshot", "family"), ("family", "family"), ("vendor", "vendor")):
        own, other = (getattr(model, f"observed_{field}").casefold() for model in (judge, generator))
        if own == other != UNKNOWN:
            return shared
    return None
