"""Where runs are in the warehouse. A run's folder is warehouse/<name>/<key>/<run_id>."""

import json
import os
from pathlib import Path
from typing import Any

from rubric_pipeline.config.project import Project, name_in
from rubric_pipeline.errors import refusal

DATABASE, SUMMARY, PAGE = "results.duckdb", "summary.json", "report.html"
CURRENT, INDEX = "current", "index.html"


def run_folder(project: Project, key: str, run_id: str) -> Path:
    return project.warehouse / name_in(key) / key / run_id


def published(folder: Path) -> Path | None:
    """The folder, if the run is in this warehouse. Records also name runs that were pruned, or made elsewhere."""
    return folder if (folder / DATABASE).is_file() else None


def current_run(project: Project, name: str) -> Path | None:
    """The folder that `current` points to now. Holding the folder, not the link, pins the run."""
    link = project.warehouse / name / CURRENT
    return published(link.parent / link.readlink() if link.is_symlink() else link)


def names_in(project: Project) -> list[str]:
    """The evaluators that have a folder in the warehouse."""
    return [folder.name for folder in _folders(project.warehouse)]


def keys_of(project: Project, name: str) -> list[Path]:
    return [folder for folder in _folders(project.warehouse / name) if folder.name != CURRENT]


def runs_of(key_folder: Path) -> list[Path]:
    """Oldest first."""
    return _folders(key_folder)


def find_run(project: Project, name: str, run: str | None = None) -> Path:
    """An evaluator's current run; or the one that `run` names, by its id or, for the latest, by its key."""
    if run is None:
        if folder := current_run(project, name):
            return folder
        known = ", ".join(names_in(project))
        remedy = f"Run `rubric-pipeline run {name}`." + (f" The warehouse has: {known}." if known else "")
        raise refusal(project.warehouse / name, "no run of this evaluator is published.", remedy)
    if folder := _pinned(project, name, run):
        return folder
    raise refusal(
        project.warehouse / name, f"there is no run or key `{run}`.", "Its folders are the keys and their runs."
    )


def find_any_run(project: Project, reference: str) -> Path:
    """The run that an evaluator's name, a key or a run's id stands for."""
    names = names_in(project)
    pinned = (_pinned(project, name, reference) for name in names if reference not in names)
    return next(filter(None, pinned), None) or find_run(project, reference)


def summary_of(folder: Path) -> dict[str, Any]:
    return json.loads((folder / SUMMARY).read_bytes())


def _pinned(project: Project, name: str, run: str) -> Path | None:
    for key in keys_of(project, name):
        matches = [folder for folder in runs_of(key) if run in (key.name, folder.name, f"{key.name}/{folder.name}")]
        if matches:
            return matches[-1]
    return None


def _folders(parent: Path) -> list[Path]:
    if not parent.is_dir():
        return []
    with os.scandir(parent) as entries:
        return [parent / name for name in sorted(e.name for e in entries if e.is_dir() and not e.name.startswith("."))]
