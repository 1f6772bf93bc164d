"""A project's Dagster instance, where its runs are logged."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import shorten

import dagster as dg
from dagster._core.instance import InstanceRef, InstanceType
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager
from sqlalchemy.exc import OperationalError

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import PARTIAL, locked, write_whole
from rubric_pipeline.errors import refusal

from .storage import QuickEventLog, QuickRunStorage

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2  # each holds its labels in memory
run_queue:
  dequeue_interval_seconds: 1  # by default, a run may wait five seconds to start
run_monitoring:
  enabled: true  # fails a run that was launched and never started
"""


def home_of(project: Project) -> Path:
    return Path(os.environ.get("DAGSTER_HOME") or project.root / ".dagster").expanduser().resolve()


def open_instance(
    project: Project, opened: Callable[[str], dg.DagsterInstance] = dg.DagsterInstance.from_config
) -> dg.DagsterInstance:
    home = home_of(project)
    # Two processes that create an instance's tables at once can leave it unusable.
    with locked(home / ".lock"), _explaining_failure(home):
        if not (home / "dagster.yaml").exists():
            _create(home, opened)
        try:
            return opened(str(home))
        except dg.DagsterInvalidConfigError as error:
            # After a blank line, each has a stack trace.
            faults = " ".join(each.message.partition("\n\n")[0].replace("\n", " ") for each in error.errors)
            remedy = "Correct it, or set the variables that it names."
            raise refusal(home / "dagster.yaml", shorten(faults or str(error), 400), remedy) from None


def _for_a_command(home: str) -> dg.DagsterInstance:
    """The instance, with only what a run in this process uses: no scheduler, launcher or capture of output."""
    ref = InstanceRef.from_dir(home)
    log, runs = ref.event_storage_data, ref.run_storage_data
    if not (log and runs and (log.class_name, runs.class_name) == ("SqliteEventLogStorage", "SqliteRunStorage")):
        return dg.DagsterInstance.from_ref(ref)
    return dg.DagsterInstance(
        instance_type=InstanceType.PERSISTENT,
        local_artifact_storage=ref.local_artifact_storage,
        run_storage=QuickRunStorage.at(runs.config_dict["base_dir"]),
        event_storage=QuickEventLog(log.config_dict["base_dir"]),
        run_coordinator=None,
        compute_log_manager=NoOpComputeLogManager(),
        run_launcher=None,
        settings=ref.settings,
        ref=ref,
    )


@contextmanager
def logging_a_command(project: Project) -> Iterator[dg.DagsterInstance]:
    with _explaining_failure(home_of(project)), open_instance(project, _for_a_command) as instance:
        yield instance


@contextmanager
def _explaining_failure(home: object) -> Iterator[None]:
    """A full disk often stops Dagster's log before it stops the run."""
    try:
        yield
    except (OperationalError, sqlite3.OperationalError) as error:
        message = f"Dagster's log cannot be written ({getattr(error, 'orig', error)})."
        raise refusal(home, message, "Check the disk's free space and permissions, and run again.") from None


def _create(home: Path, opened: Callable[[str], dg.DagsterInstance]) -> None:
    """Built aside and moved in, its settings last: Dagster takes half-made tables for those of an old version."""
    staging = home / PARTIAL
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    write_whole(staging / "dagster.yaml", _SETTINGS)
    (staging / ".gitignore").write_text("*\n")
    opened(str(staging)).dispose()
    for made in sorted(staging.iterdir(), key=lambda path: path.name == "dagster.yaml"):
        if not (home / made.name).exists():
            made.rename(home / made.name)
    shutil.rmtree(staging)
