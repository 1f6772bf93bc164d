"""The nightly recalibration."""

import dagster as dg

from rubric_pipeline.config.project import Project
from rubric_pipeline.config.settings import SETTINGS_FILE, Nightly
from rubric_pipeline.warehouse.watch import present_key

from .graph import CALIBRATE
from .partitions import CONFIGURATIONS


def nightly_schedule(settings: Nightly, problem: str | None) -> dg.ScheduleDefinition:
    """`problem` is what is wrong with the settings file, when `settings` are the defaults in its place."""
    crons = [f"{each.minute} {each.hour} * * *" for each in settings.at]
    about = "Runs each evaluator's present configuration. An unchanged one publishes nothing."
    note = f"ITS TIME IS THE DEFAULT, because of this: {problem}" if problem else f"Its time is set in {SETTINGS_FILE}."

    @dg.schedule(
        crons if len(crons) > 1 else crons[0],
        job=CALIBRATE,
        execution_timezone=settings.time_zone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=f"{about} {note}",
    )
    def nightly(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest]:
        project = Project.at()
        keys = [present_key(project, name) for name in project.evaluator_names()]
        context.instance.add_dynamic_partitions(str(CONFIGURATIONS.name), keys)
        return [dg.RunRequest(run_key=key, partition_key=key) for key in keys]

    return nightly
