"""evidence.yaml, from a run's tables."""

import json
from datetime import datetime

import pytest
import yaml

from rubric_pipeline.report.evidence_yaml import evidence_yaml
from rubric_pipeline.simulation.evidence import simulate_evidence
from rubric_pipeline.tables.catalogue import complete
from rubric_pipeline.tables.configuration import MODELS
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.labels import INPUTS
from rubric_pipeline.tables.release import RELEASE_CHECKS, RULES_IN_FORCE, RUN, SIGN_OFFS

FIELDS = """status report_ref evaluator_configuration generator_configuration_ref held_out_set preregistered_rules
paired_counts metrics per_item_evidence_ref disagreements_and_resolution_refs executable_check_refs
human_acceptance_or_hold_ref limitations_and_failed_slices recalibration_triggers previous_report_and_re_review_refs"""
NOON = datetime(2026, 3, 1, 12)
JUDGE = {
    **dict.fromkeys(("observed_model_snapshot", "observed_vendor", "observed_family", "digest"), "unknown"),
    **{"role": "judge", "grader_id": "judge", "prompt_hash": "1e10", "decoding_settings": '{"temperature": 0}'},
}
FAILED = {"rule": "max_false_acceptance", "basis": "evidence", "slice": "math", "passed": False, "finding": "Too many."}


def filled(schema, *rows):
    """A table of `rows`, with something in each column that they leave out and that may not be null."""
    plain = {"VARCHAR": "x", "VARCHAR[]": [], "BIGINT": 0, "DOUBLE": 0.0, "BOOLEAN": False, "TIMESTAMP": NOON}
    needed = {name: plain[column.metadata["sql"]] for name, column in schema.columns.items() if not column.nullable}
    return frame(schema, [needed | row for row in rows])


def written(evidence, *, role="evidence", models=(), checks=(), sign_offs=(), oracle=None, **run):
    rules = {
        "min_items": 30,
        "max_missing_share": 0.1,
        "max_false_acceptance": 0.2,
        "min_alpha": None,
        "slices": ["math"],
    }
    tables = evidence | {
        "run": filled(RUN, {"status": "released", "is_checked": True} | run),
        "inputs": filled(INPUTS, {"input": role, "file": f"data/{role}.csv"}),
        "models": filled(MODELS, *models),
        "release_checks": filled(RELEASE_CHECKS, *checks),
        "sign_offs": filled(SIGN_OFFS, *sign_offs),
        "rules": filled(
            RULES_IN_FORCE, *({"name": name, "value": json.dumps(v)} for name, v in (rules | (oracle or {})).items())
        ),
    }
    return evidence_yaml(complete(tables), "judge-0123")


def test_a_held_judge(measure):
    evidence = measure(simulate_evidence(80, 0).drop(columns="revealed_at"))
    run = {"status": "held", "hold_reasons": ["Too many."], "previous_run_id": "r1", "previous_key": "judge-old"}
    text = written(
        evidence, models=[JUDGE], checks=[FAILED], oracle={"oracle": "tests", "oracle_is_executable": True}, **run
    )
    found = yaml.safe_load(text)
    assert list(found) == FIELDS.split()
    assert (found["status"], found["human_acceptance_or_hold_ref"]) == ("held", {"hold_reasons": ["Too many."]})
    assert found["evaluator_configuration"]["decoding_settings"] == {"temperature": 0}
    assert "prompt_hash: '1e10'" in text
    accuracy = evidence["evidence_metrics"].iloc[0]
    assert found["metrics"]["evaluator_accuracy"] == {
        **accuracy[["numerator", "denominator", "estimate"]],
        "interval": [accuracy.low, accuracy.high],
    }
    assert (
        found["metrics"]["confidence_calibration_if_used"]["brier_score"] == evidence["evidence_summary"].brier_score[0]
    )
    assert [row["both_wrong"] for row in found["paired_counts"]] == list(evidence["paired_counts"].both_wrong)
    assert found["held_out_set"]["reference_and_digest"]["digest"] == evidence["evidence_summary"].held_out_digest[0]
    assert found["preregistered_rules"]["acceptance_thresholds"] == {"max_false_acceptance": 0.2}
    assert found["executable_check_refs"] == ["tests"]
    assert {(each["kind"], each["slice"]) for each in found["limitations_and_failed_slices"]} >= {
        *{("failed_rule", "math"), ("small_slice", "code")},
        *{("blinding_not_verified", "(all)"), ("unknown_snapshot", "(all)")},
    }
    assert "judge-old" in found["recalibration_triggers"]["seen"][0]
    assert found["previous_report_and_re_review_refs"] == {"key": "judge-old", "run_id": "r1"}


def test_a_panel_of_people_leaves_blank_what_was_not_measured(measure):
    text = written(measure(), role="gold", gold_digest="abc", rubric_hash="def", acceptance_threshold=3.0)
    found = yaml.safe_load(text)
    assert (list(found), found["status"]) == (FIELDS.split(), "passed")
    given = {name: value for name, value in found["evaluator_configuration"].items() if value is not None}
    assert given == {"rubric_hash": "def", "acceptance_threshold": 3}
    assert found["held_out_set"]["ground_truth_reference_and_digest"]["files"][0]["file"] == "data/gold.csv"
    assert set(found["metrics"]["evaluator_accuracy"].values()) == {None}
    assert "\npaired_counts:\nmetrics:" in text
    assert "nan" not in text.lower()


def test_the_source_of_gold_is_given_where_there_is_no_evidence(project):
    project.released()
    project.evaluator(gold="gold.csv", held_out={"oracle": "two reviewers, who saw no label"})
    project.run()
    found = yaml.safe_load((project.current() / "evidence.yaml").read_text())
    assert found["held_out_set"]["oracle_or_human_adjudication"] == "two reviewers, who saw no label"
    assert found["executable_check_refs"] is None


@pytest.mark.parametrize(("is_signed_off", "status"), [(False, "not_run"), (True, "signed_off")])
def test_without_ground_truth_nothing_has_run_until_someone_signs(measure, is_signed_off, status):
    reason = 'yes: "fine"\n# status: passed'
    sign_offs = [{"signed_by": "no", "reason": reason, "is_in_force": is_signed_off, "accepted": ["Unchecked."]}]
    found = yaml.safe_load(written(measure(), sign_offs=sign_offs, is_checked=False, is_signed_off=is_signed_off))
    assert found["status"] == status
    signed = {"signed_by": "no", "signed_at": "2026-03-01T12:00:00Z", "reason": reason, "accepted": ["Unchecked."]}
    assert found["human_acceptance_or_hold_ref"] == (signed | {"signed_run_id": "x"} if is_signed_off else None)
