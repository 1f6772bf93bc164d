"""A project's Dagster instance, where its runs are logged."""

import os
import shutil
from pathlib import Path

import dagster as dg

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import PARTIAL, locked, write_whole

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2  # each holds its labels in memory
run_monitoring:
  enabled: true  # fails a run that was launched and never started
"""


def home_of(project: Project) -> Path:
    return Path(os.environ.get("DAGSTER_HOME") or project.root / ".dagster").expanduser().resolve()


def open_instance(project: Project) -> dg.DagsterInstance:
    home = home_of(project)
    # Two processes that create an instance's tables at once can leave it unusable.
    with locked(home / ".lock"):
        if not (home / "dagster.yaml").exists():
            _create(home)
        return dg.DagsterInstance.from_config(str(home))


def _create(home: Path) -> None:
    """Built aside and moved in, its settings last: Dagster takes half-made tables for those of an old version."""
    staging = home / PARTIAL
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    write_whole(staging / "dagster.yaml", _SETTINGS)
    dg.DagsterInstance.from_config(str(staging)).dispose()
    for made in sorted(staging.iterdir(), key=lambda path: path.name == "dagster.yaml"):
        if not (home / made.name).exists():
            made.rename(home / made.name)
    shutil.rmtree(staging)
