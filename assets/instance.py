"""A project's Dagster instance, where its runs are logged."""

import os
from pathlib import Path

import dagster as dg

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import locked, write_whole

_SETTINGS = "telemetry:\n  enabled: false\n"


def home_of(project: Project) -> Path:
    return Path(os.environ.get("DAGSTER_HOME") or project.root / ".dagster").expanduser().resolve()


def open_instance(project: Project) -> dg.DagsterInstance:
    home = home_of(project)
    # Two processes that create an instance's tables at once can leave it unusable.
    with locked(home / ".lock"):
        if not (home / "dagster.yaml").exists():
            write_whole(home / "dagster.yaml", _SETTINGS)
        return dg.DagsterInstance.from_config(str(home))
