"""Runs the graph in this process, for the command line."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import dagster as dg

from rubric_pipeline.progress import say
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.report.delivery import Delivery, deliver
from rubric_pipeline.warehouse.run_tables import Run

from .graph import ASSETS, CALIBRATE
from .instance import logging_a_command
from .partitions import CONFIGURATIONS
from .resources import Request, WithinOneRun, project_request, within_one_run

_QUIET_SECONDS = 2


class _WithProgress(WithinOneRun):
    """Names each step as it ends, once a run has gone on long enough for someone to wonder."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._started = name, time.monotonic()

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        super().handle_output(context, obj)
        if (seconds := time.monotonic() - self._started) > _QUIET_SECONDS:
            say(f"{self._name}: step {len(self.results)}, {context.asset_key.path[-1]}, done at {seconds:.0f} s")


def publish(plan: Plan) -> Delivery:
    """Materializes the plan's partition, on record in the project's instance. The caller holds the evaluator's turn."""
    with logging_a_command(plan.configuration.project) as instance:
        return _execute(plan, instance, deliver, None)["gated_scores"]


def preview(
    plan: Plan,
    up_to: str,
    destination: Callable[[Run, dict[str, bytes]], Delivery] | None = None,
) -> dict[str, Any]:
    """The results of the asset `up_to` and of all before it, by name. Nothing is logged or recorded."""
    assert destination or up_to != "gated_scores"
    with dg.DagsterInstance.ephemeral() as instance:
        return _execute(plan, instance, destination or deliver, up_to)


def _execute(
    plan: Plan,
    instance: dg.DagsterInstance,
    destination: Callable[[Run, dict[str, bytes]], Delivery],
    up_to: str | None,
) -> dict[str, Any]:
    key, handed_on = plan.configuration.key, _WithProgress(plan.configuration.name)
    instance.add_dynamic_partitions(str(CONFIGURATIONS.name), [key])
    try:
        _job(up_to).execute_in_process(
            instance=instance,
            partition_key=key,
            resources={"request": Request(lambda _: plan, destination), "io_manager": handed_on},
            run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
        )
    except BaseException as error:
        # Dagster turns Ctrl-C into an error of its own, and DuckDB into others that say so only in their text.
        if any(sign in repr(error) for sign in ("DagsterExecutionInterruptedError", "Query interrupted")):
            raise KeyboardInterrupt from None
        raise
    # Dagster's own records of the run hold the IO manager, and must not keep every table alive with it.
    results, handed_on.results = handed_on.results, {}
    return results


@cache
def _job(up_to: str | None) -> dg.JobDefinition:
    job = dg.define_asset_job(CALIBRATE.name, dg.AssetSelection.assets(up_to).upstream()) if up_to else CALIBRATE
    resources = {"request": project_request, "io_manager": within_one_run}
    return dg.Definitions(assets=ASSETS, jobs=[job], resources=resources).resolve_job_def(CALIBRATE.name)
