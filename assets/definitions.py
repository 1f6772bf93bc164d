"""What workspace.yaml loads. The project is the folder that RUBRIC_PIPELINE_PROJECT names, else the current one."""

import dagster as dg

from .graph import ASSETS, CALIBRATE
from .resources import project_request, within_one_run

defs = dg.Definitions(
    assets=ASSETS,
    jobs=[CALIBRATE],
    resources={"request": project_request, "io_manager": within_one_run},
    executor=dg.in_process_executor,
)
