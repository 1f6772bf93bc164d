"""Options that several commands share."""

from typing import Any

import click

from rubric_pipeline.config.project import PROJECT_VARIABLE, Project

project_option = click.option(
    "--project",
    metavar="DIR",
    callback=lambda _context, _option, folder: Project.at(folder),
    help=f"The project folder. Default: {PROJECT_VARIABLE}, else the current folder.",
)


def _source_options(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    if not given:
        return {}
    from pydantic import ValidationError

    from rubric_pipeline.config.source import Source
    from rubric_pipeline.config.yaml_file import fault_of

    options: dict[str, Any] = {}
    for name, _, value in (each.partition("=") for each in given):
        field, _, key = name.partition(".")
        if key and isinstance(options.setdefault(field, {}), dict):
            options[field][key] = value
        else:
            options[field] = value.split(",") if field == "graders" else value
    try:
        Source.model_validate(options | {"path": ""})
    except ValidationError as error:
        raise click.BadParameter(" ".join(fault_of(Source, error.errors()[0])[1:])) from None
    return options


source_options = click.option(
    "--option",
    "options",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_source_options,
    help="How to read the labels, as in an evaluator file: dimension=fluency, columns.score=Rating. May be repeated.",
)
