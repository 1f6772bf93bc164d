"""What a run is about, and how its steps hand on their results."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import dagster as dg

from rubric_pipeline.config.project import Project, name_in
from rubric_pipeline.records.plan import Plan, plan_partition
from rubric_pipeline.report.delivery import Delivery, deliver
from rubric_pipeline.warehouse.publish import exclusively
from rubric_pipeline.warehouse.run_tables import Run


@dataclass(frozen=True)
class Request:
    """Where a run's plan comes from, and where its results go."""

    plan: Callable[[str], Plan]
    """From the partition's key."""
    deliver: Callable[[Run, dict[str, bytes]], Delivery] = deliver


@dg.resource(description="The project folder. A run holds its evaluator's turn from its first step to its end.")
def project_request() -> Iterator[Request]:
    project = Project.at()
    with ExitStack() as held:

        def plan(key: str) -> Plan:
            project.evaluator_file(name_in(key))
            held.enter_context(exclusively(project, name_in(key)))
            return plan_partition(project, key)

        yield Request(plan)


class WithinOneRun(dg.IOManager):
    """Hands results on in memory. No step can see another run's, so a published run is never a mix of inputs."""

    def __init__(self) -> None:
        self.results: dict[str, Any] = {}

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        self.results[context.asset_key.path[-1]] = obj

    def load_input(self, context: dg.InputContext) -> Any:
        if (name := context.asset_key.path[-1]) not in self.results:
            raise dg.Failure(
                f"This asset needs `{name}` from the same run, so that results never mix two states of the inputs. "
                "Nothing was published. Use Materialize all, or `rubric-pipeline run`.",
                allow_retries=False,
            )
        return self.results[name]


@dg.io_manager(description=WithinOneRun.__doc__)
def within_one_run() -> WithinOneRun:
    return WithinOneRun()
