"""The sensor that notices edits and new inputs."""

import json
import time

import dagster as dg

from rubric_pipeline.config.project import Project
from rubric_pipeline.config.settings import SETTINGS_FILE, Sensor, load_settings
from rubric_pipeline.errors import InputError
from rubric_pipeline.warehouse.watch import Watch, stand_in_key

from .declare import refusing
from .graph import CALIBRATE
from .partitions import CONFIGURATIONS


@dg.op
@refusing()
def read_settings() -> None:
    load_settings(Project.at())


@dg.job(description=f"Fails with what is wrong in {SETTINGS_FILE}. The sensor runs it when that file is broken.")
def check_settings() -> None:
    read_settings()


@dg.sensor(jobs=[CALIBRATE, check_settings], minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def changed_files(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Adds the partition once an evaluator's files are still. Runs it too, unless the wording or a model changed."""
    project = Project.at()
    try:
        settings = load_settings(project).sensor
    except InputError:
        settings = None
    watch = Watch(project, json.loads(context.cursor or "{}"), time.time(), (settings or Sensor()).still_seconds)
    changes = list(watch.changes())
    runs = [dg.RunRequest(job_name=CALIBRATE.name, partition_key=each.key) for each in changes if each.should_run]
    if settings is None and watch.has_settled(SETTINGS_FILE, [project.root / SETTINGS_FILE]):
        watch.seen[SETTINGS_FILE]["outcome"] = "it is broken, and its failed run says how."
        runs.append(dg.RunRequest(job_name=check_settings.name))

    known = set(context.instance.get_dynamic_partitions(str(CONFIGURATIONS.name))) if changes else set()
    keys = {change.key for change in changes}
    added, mended = sorted(keys - known), sorted({stand_in_key(change.name) for change in changes} & known - keys)
    return dg.SensorResult(
        run_requests=runs,
        skip_reason=None if runs else watch.summary() or f"There is no evaluator file in {project.root}/evaluators.",
        cursor=json.dumps(watch.seen),
        dynamic_partitions_requests=[
            *([CONFIGURATIONS.build_add_request(added)] if added else []),
            *([CONFIGURATIONS.build_delete_request(mended)] if mended else []),
        ],
    )
