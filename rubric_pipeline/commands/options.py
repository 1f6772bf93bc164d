"""Options that several commands share."""

import click

from rubric_pipeline.config.project import PROJECT_VARIABLE, Project

project_option = click.option(
    "--project",
    metavar="DIR",
    callback=lambda _context, _option, folder: Project.at(folder),
    help=f"The project folder. Default: {PROJECT_VARIABLE}, else the current folder.",
)
