"""`ui`."""

from importlib import import_module

import click

from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project
from rubric_pipeline.progress import say


@click.command()
@click.option("--port", default=3000, show_default=True, type=click.IntRange(1, 65535), help="The port on 127.0.0.1.")
@project_option
def ui(port: int, project: Project) -> None:
    """Serve Dagster's UI, with the nightly schedule and the sensor, until Ctrl-C."""
    from rubric_pipeline.config.settings import load_settings

    project.evaluator_names()
    nightly = load_settings(project).nightly
    times = ", ".join(f"{each:%H:%M}" for each in nightly.at)
    say(f"Starting Dagster. Nightly runs are at {times} {nightly.time_zone}.")
    serve = import_module("rubric_pipeline.assets.serve").serve
    serve(project, port, lambda address: show(f"The UI is at {address}. Ctrl-C ends it."))
