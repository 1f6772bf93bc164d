"""The `rubric-pipeline` command. A subcommand imports what it needs as it runs, so that light ones stay quick."""

import os
from typing import Any

import click

from rubric_pipeline.commands.compare import compare
from rubric_pipeline.commands.diff import diff
from rubric_pipeline.commands.export import export
from rubric_pipeline.commands.init import init
from rubric_pipeline.commands.output import USER_ERRORS, complain
from rubric_pipeline.commands.prune import prune
from rubric_pipeline.commands.report import report
from rubric_pipeline.commands.run import run
from rubric_pipeline.commands.score import score
from rubric_pipeline.commands.simulate import simulate
from rubric_pipeline.commands.statements import assign, carry_over, sign_off
from rubric_pipeline.commands.status import status
from rubric_pipeline.commands.ui import ui
from rubric_pipeline.commands.validate import validate
from rubric_pipeline.config.project import PROJECT_VARIABLE


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except USER_ERRORS as error:
            complain(error)
            ctx.exit(1)


@click.group(
    "rubric-pipeline",
    cls=_Commands,
    commands=[
        init,
        validate,
        run,
        report,
        score,
        status,
        diff,
        compare,
        sign_off,
        carry_over,
        assign,
        export,
        ui,
        simulate,
        prune,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--project", metavar="DIR", help="The project folder. It may also be given after the command.")
@click.version_option(package_name="rubric-pipeline")
def main(project: str | None) -> None:
    """Measure the people and models that grade training data, and gate their scores.

    Exit status: 0 done (held or not), 1 bad input or a failed run, 2 wrong usage.
    """
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    if project:
        os.environ[PROJECT_VARIABLE] = project
