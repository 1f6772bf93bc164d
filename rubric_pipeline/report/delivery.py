"""Publishes a run with its report, and keeps the warehouse's index page up to date."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import PARTIAL, locked, write_whole
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.warehouse.layout import INDEX, current_run, keys_of, names_in, runs_of, summary_of
from rubric_pipeline.warehouse.publish import publish, refuse_without_records, return_to, unchanged_run

if TYPE_CHECKING:
    from rubric_pipeline.warehouse.run_tables import Run


@dataclass(frozen=True)
class Delivery:
    folder: Path
    is_new: bool


def keep_unchanged(plan: Plan) -> Delivery | None:
    """If the key's last run is up to date, sees that it is the current one."""
    refuse_without_records(plan)
    if (folder := unchanged_run(plan)) is None:
        return None
    if return_to(plan, folder):
        write_index(plan.configuration.project)
    return Delivery(folder, is_new=False)


def deliver(run: "Run", files: dict[str, bytes]) -> Delivery:
    """Publishes the run, unless the same one is already there. The caller holds the evaluator's turn."""
    # Imported here because it loads pandas, which a run with nothing changed does without.
    from rubric_pipeline.warehouse.write import write_run

    plan = run.ingested.plan
    if unchanged := keep_unchanged(plan):
        return unchanged
    write = partial(write_run, key=run.record.key, tables=run.tables, files=files)
    folder = publish(plan, run.record, run.ingested.additions, write)
    write_index(plan.configuration.project)
    return Delivery(folder, is_new=True)


def write_index(project: Project) -> None:
    from rubric_pipeline.report.index import index_html

    with locked(project.warehouse / ".index.lock"):
        entries = []
        for name in names_in(project):
            current = current_run(project, name)
            for folder in (runs[-1] for runs in map(runs_of, keys_of(project, name)) if runs):
                entries.append(
                    (summary_of(folder), folder.relative_to(project.warehouse).as_posix(), folder == current)
                )
        for leftover in project.warehouse.glob(f".*{PARTIAL}"):
            leftover.unlink()
        write_whole(project.warehouse / INDEX, index_html(entries))
