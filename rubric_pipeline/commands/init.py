"""`init`."""

import shlex
from pathlib import Path

import click

from rubric_pipeline.commands.output import show


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a project folder with a working, simulated example."""
    from rubric_pipeline.simulation.example import write_example

    write_example(folder)
    show(f"Wrote a simulated example to {folder}. Next:\n  rubric-pipeline run --project {shlex.quote(str(folder))}")
