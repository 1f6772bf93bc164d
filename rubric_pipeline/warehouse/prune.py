"""Removal of old runs."""

from collections.abc import Iterator
from pathlib import Path

from rubric_pipeline.config.project import Project
from rubric_pipeline.records.store import Records
from rubric_pipeline.warehouse.database import reading
from rubric_pipeline.warehouse.layout import current_run, keys_of, runs_of


def prunable(project: Project, name: str, keep: int) -> Iterator[Path]:
    """All but each key's `keep` latest runs, the current run, and runs that were signed or released by a sign-off."""
    current, sign_offs = current_run(project, name), Records(project.records).sign_offs(name)
    for key in keys_of(project, name):
        runs = runs_of(key)
        signed = {each.run.run_id for each in sign_offs if each.run.key == key.name}
        for folder in runs[: max(len(runs) - keep, 0)]:
            if folder != current and folder.name not in signed and not _is_signed_off(folder):
                yield folder


def _is_signed_off(folder: Path) -> bool:
    with reading(folder) as connection:
        return bool(connection.execute("SELECT is_signed_off FROM run").fetchall()[0][0])
