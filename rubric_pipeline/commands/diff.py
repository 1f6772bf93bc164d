"""`diff`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from rubric_pipeline.commands.columns import aligned
from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project

if TYPE_CHECKING:
    from rubric_pipeline.drift.preview import Preview


@click.command()
@click.argument("name")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
@project_option
def diff(name: str, as_json: bool, project: Project) -> None:
    """Say what an edit that has not been run would do. Writes nothing. Exits 1 if the run would stop."""
    from rubric_pipeline.drift.preview import preview_run
    from rubric_pipeline.records.plan import plan_evaluator

    found = preview_run(plan_evaluator(project, name), lambda plan: graph().preview(plan, "release_checks"))
    if as_json:
        click.echo(json.dumps(asdict(found), indent=2))
    else:
        show("\n".join(_lines(found)))
    if found.stops:
        raise SystemExit(1)


def _lines(found: "Preview") -> Iterator[str]:
    if found.is_up_to_date:
        yield f"{found.name}: nothing has changed since its last run, which is {found.status}. The key is {found.key}."
        return
    if found.key is None:
        yield f"{found.name}: never run. Its key would be {found.new_key}."
    elif found.key == found.new_key:
        yield f"{found.name}: the key stays {found.key}."
    else:
        yield f"{found.name}: the key would go from {found.key} to {found.new_key}."
    yield from (f"  - {edit}" for edit in found.edits)
    if found.stops:
        yield "\nThe run would stop, and publish nothing:"
        yield from (f"  - {problem}" for problem in found.stops)
        return

    if found.labels:
        # Without the last run's labels there is no telling which are new.
        header = ["carried over", "new", "set aside"] if found.items is not None else ["would count", "set aside"]
        rows = [[row["dimension"], *(f"{n:,}" for n in [*row.values()][-len(header) :])] for row in found.labels]
        yield ""
        yield from aligned([["Labels", *header], *rows], range(1, 4))
    yield from found.notices
    if found.items is not None:
        n_moved = sum(move["n"] for move in found.items if move["from"] and move["to"])
        yield f"\n{n_moved:,} items would change status."
        for move in found.items:
            yield f"  {move['n']:,} from {move['from'] or 'not graded'} to {move['to'] or 'not graded'}"
    elif found.key and found.labels:
        yield "\nThe last run is not in this warehouse, so items cannot be compared with it."
    yield f"\nThe run would be {found.new_status}." + (f" The last one is {found.status}." if found.status else "")
    yield from (f"  - {reason}" for reason in found.hold_reasons)
