"""The sensor that marks killed runs as failed. Dagster would count them as running, and its queue would fill."""

import json
import time

import dagster as dg

from rubric_pipeline.config.project import Project, name_in
from rubric_pipeline.warehouse.publish import is_running

from .partitions import CONFIGURATIONS

_STARTING_SECONDS = 20
"""Ample for a launched run to reach its first step, where it takes its evaluator's turn."""
_KILLED = "This run's process is gone. It published a whole run or nothing, and can be run again."


@dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def killed_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
    """Fails a started run when nothing has held its evaluator's lock at two ticks in a row."""
    project, instance = Project.at(), context.instance
    suspected, unattended = json.loads(context.cursor or "[]"), []
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        run, key = record.dagster_run, record.dagster_run.tags.get("dagster/partition", "")
        if not instance.has_dynamic_partition(str(CONFIGURATIONS.name), key) or is_running(project, name_in(key)):
            continue
        # One tick is not enough: a run lets go of the lock just before it reports its end.
        if run.run_id in suspected and time.time() - (record.start_time or 0) > _STARTING_SECONDS:
            instance.report_run_failed(run, _KILLED)
        else:
            unattended.append(run.run_id)
    context.update_cursor(json.dumps(unattended))
    return dg.SkipReason("This sensor requests no runs.")
