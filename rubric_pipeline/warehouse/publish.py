"""Makes a run visible: whole, by swapping one link, or not at all."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import PARTIAL, is_locked, locked, partial_for, sync
from rubric_pipeline.errors import refusal
from rubric_pipeline.progress import say
from rubric_pipeline.records.entries import RunRecord
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.records.store import Addition
from rubric_pipeline.warehouse.layout import CURRENT, INDEX, current_run, published, run_folder, summary_of

_TURN = ".lock"
_READ_ONLY = 0o444
"""A reader who forgot `read_only` would otherwise take DuckDB's write lock, and shut out every other."""


@contextmanager
def exclusively(project: Project, name: str) -> Iterator[None]:
    """Holds an evaluator's turn to run. The lock dies with its process, and what that left half-written is cleared."""
    folder = project.warehouse / name
    with locked(folder / _TURN, lambda: say(f"{name}: waiting for another run of it to finish")):
        _clear_leftovers(folder)
        try:
            yield
        finally:
            _clear_leftovers(folder)


def is_running(project: Project, name: str) -> bool:
    """Whether any process holds the evaluator's turn."""
    return is_locked(project.warehouse / name / _TURN)


def unchanged_run(plan: Plan) -> Path | None:
    """The key's last run, if running again would give the same."""
    last = plan.history.records.last_run(plan.configuration.key)
    if last is None or plan.changes_since(last):
        return None
    return published(run_folder(plan.configuration.project, last.key, last.run_id))


def refuse_without_records(plan: Plan) -> None:
    """With records/ gone, labels from before an edit would be read as new, and count."""
    project, name = plan.configuration.project, plan.configuration.name
    current = None if plan.history.changes else current_run(project, name)
    if current and (key := summary_of(current)["config_key"]) != plan.configuration.key:
        message = f"{name} was run as {key}, but nothing here says under which conditions its labels were read."
        raise refusal("records", message, f"Restore records/, or remove warehouse/{name} to start afresh.")


def publish(plan: Plan, record: RunRecord, additions: list[Addition], write: Callable[[Path], None]) -> Path:
    """Publishes the run that `write` puts in a folder. The caller holds the evaluator's turn."""
    folder = run_folder(plan.configuration.project, record.key, record.run_id)
    staging = partial_for(folder.parent.with_name(record.run_id))
    staging.mkdir()
    write(staging)
    for path in staging.iterdir():
        path.chmod(_READ_ONLY)
        sync(path)
    sync(staging)
    # Records go first, so that no run is ever visible whose conditions could be forgotten.
    plan.history.records.append([*plan.history.additions(), *additions, Addition(f"runs/{record.key}", record)])
    folder.parent.mkdir(exist_ok=True)
    staging.rename(folder)
    sync(folder.parent)
    _point_to(folder)
    return folder


def return_to(plan: Plan, folder: Path) -> bool:
    """Makes an unchanged run the current one again, as after an edit is undone.

    True if the index page is then behind, as it also is when a run was killed just after swapping the link.
    """
    plan.history.records.append(plan.history.additions())
    project = plan.configuration.project
    if current_run(project, plan.configuration.name) != folder:
        _point_to(folder)
        return True
    index, link = project.warehouse / INDEX, folder.parent.with_name(CURRENT)
    return not index.exists() or index.stat().st_mtime_ns < link.lstat().st_mtime_ns


def discard(folder: Path) -> None:
    """Removes a published run. It is renamed first, so that nobody can open half of it."""
    hidden = partial_for(folder.parent.with_name(folder.name))
    folder.rename(hidden)
    shutil.rmtree(hidden)


def _point_to(folder: Path) -> None:
    link = folder.parent.with_name(CURRENT)
    if link.is_dir() and not link.is_symlink():
        # A copy that followed links has made `current` a folder. It duplicates a run that is also under its key.
        link.rename(partial_for(link.with_name("copied")))
    fresh = partial_for(link)
    fresh.symlink_to(folder.relative_to(link.parent))
    fresh.replace(link)
    sync(link.parent)


def _clear_leftovers(folder: Path) -> None:
    for path in folder.glob(f".*{PARTIAL}"):
        if path.is_symlink() or path.is_file():
            path.unlink()
        else:
            shutil.rmtree(path)
