"""Puts a person's statement on record, once it is seen to make sense."""

from pathlib import Path

from rubric_pipeline.config.base import suggestion
from rubric_pipeline.config.configuration import load_configuration
from rubric_pipeline.config.project import Project, name_in
from rubric_pipeline.digests import digest_of_file
from rubric_pipeline.errors import refusal
from rubric_pipeline.records.entries import Assignment, CarryOver, SignOff, now
from rubric_pipeline.records.plan import plan_evaluator
from rubric_pipeline.records.store import Addition, Records, conditions_added


def record_sign_off(project: Project, name: str, key: str, run_id: str, by: str, reason: str) -> None:
    """`key` and `run_id` are those of the current run, whose report the person has read."""
    records, configuration = Records(project.records), load_configuration(project, name)
    run = records.last_run(key)
    if configuration.key != key or run is None or run.run_id != run_id:
        message = "the current run is not the last run of the present configuration, so a sign-off would lapse at once."
        raise refusal(configuration.file, message, f"Run `rubric-pipeline run {name}`, and read its report first.")
    if run.status != "held":
        raise refusal(f"warehouse/{name}/current", "the run is released.", "There is nothing to sign off.")
    records.append([Addition(f"sign-offs/{name}", SignOff(by=by, reason=reason, at=now(), run=run))])


def record_carry_over(project: Project, name: str, from_key: str | None, by: str, reason: str) -> CarryOver:
    history = plan_evaluator(project, name).history
    present, file = history.present, history.configuration.file
    if (from_key := from_key or history.last_other_key()) is None:
        message = "it has not been run under any other wording or model, so there is nothing to carry over."
        raise refusal(file, message, "If the labels were read by another evaluator, give that one's key as --from.")
    if from_key not in history.known:
        raise refusal("records", f"no configuration has the key {from_key}.", suggestion(from_key, history.known))
    if history.known[from_key].is_alike(present):
        raise refusal(file, f"{from_key} has the present wording and models.", "Its labels already count.")
    statement = CarryOver(from_key=from_key, to_key=present.key, by=by, reason=reason, at=now())
    history.records.append([conditions_added(present), Addition("carry-overs", statement)])
    return statement


def record_assignment(project: Project, path: Path, key: str) -> Assignment:
    """It is about the file as it is now. The next run records the rows themselves, and they then keep their key."""
    records = Records(project.records)
    known = dict(records.conditions)
    if key not in known and name_in(key) in project.evaluator_files():
        present = load_configuration(project, name_in(key)).conditions
        known[present.key] = present
    if key not in known:
        remedy = suggestion(key, known) if known else "`rubric-pipeline status` shows each evaluator's key."
        raise refusal("records", f"no configuration has the key {key}.", remedy)
    statement = Assignment(file=project.shown(path), file_digest=digest_of_file(path), key=key, at=now())
    records.append([conditions_added(known[key]), Addition("assignments", statement)])
    return statement
