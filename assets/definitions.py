"""What workspace.yaml loads. The project is the folder that RUBRIC_PIPELINE_PROJECT names, else the current one."""

import warnings

import dagster as dg

from rubric_pipeline.config.project import Project
from rubric_pipeline.config.settings import Nightly, load_settings
from rubric_pipeline.errors import InputError

from .changed_files import changed_files, check_settings
from .graph import ASSETS, CALIBRATE
from .killed_runs import killed_runs
from .nightly import nightly_schedule
from .resources import project_request, within_one_run

# Dagster warns of its own call, when it joins a sensor to an asset job.
warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)


def definitions(project: Project) -> dg.Definitions:
    try:
        nightly = nightly_schedule(load_settings(project).nightly, None)
    except InputError as error:
        # A slip in the time must not stop every run. The sensor reports it as a failed run.
        nightly = nightly_schedule(Nightly(), str(error))
    return dg.Definitions(
        assets=ASSETS,
        jobs=[CALIBRATE, check_settings],
        schedules=[nightly],
        sensors=[changed_files, killed_runs],
        resources={"request": project_request, "io_manager": within_one_run},
        executor=dg.in_process_executor,
    )


defs = definitions(Project.at())
