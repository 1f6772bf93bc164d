"""`status`."""

import json
from typing import Any

import click

from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import USER_ERRORS, show
from rubric_pipeline.config.project import Project

NOT_READY = 3


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each evaluator.")
@project_option
def status(names: tuple[str, ...], as_json: bool, project: Project) -> None:
    """Say whether each evaluator is released and up to date. Exits 3 if any is not."""
    for name in names:
        project.evaluator_file(name)
    states = [_state(project, name) for name in names or project.evaluator_names()]
    if as_json:
        click.echo(json.dumps(states, indent=2))
    for state in [] if as_json else states:
        freshness = "up to date" if state["up_to_date"] else "out of date"
        show(f"{state['name']}: {state['status'].replace('_', ' ')}, {freshness}")
        show(f"  key {state['key']}, run {state['run_id']}" if state["run_id"] else f"  key {state['present_key']}")
        for line in (*state["out_of_date_reasons"], *state["hold_reasons"]):
            show(f"  - {line}")
    if not all(state["status"] == "released" and state["up_to_date"] for state in states):
        raise SystemExit(NOT_READY)


def _state(project: Project, name: str) -> dict[str, Any]:
    from rubric_pipeline.records.plan import plan_evaluator
    from rubric_pipeline.warehouse.layout import current_run, summary_of

    folder = current_run(project, name)
    summary = summary_of(folder) if folder else {}
    key, present_key = summary.get("config_key"), None
    try:
        plan = plan_evaluator(project, name)
        present_key, record = plan.configuration.key, plan.history.records.last_run(key) if key else None
        if folder is None:
            reasons = ["No run is published."]
        elif record is None or record.run_id != summary["run_id"]:
            reasons = ["The current run is not the last one in records/."]
        else:
            reasons = [f"The {part} changed since the run." for part in plan.changes_since(record)]
    except USER_ERRORS as error:
        reasons = [f"It cannot be run. {line}" for line in str(error).splitlines()]
    return {
        "name": name,
        "key": key or present_key,
        "present_key": present_key,
        "run_id": summary.get("run_id"),
        "status": summary.get("status", "not_run"),
        "hold_reasons": summary.get("hold_reasons", []),
        "up_to_date": not reasons,
        "out_of_date_reasons": reasons,
    }
