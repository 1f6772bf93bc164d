"""`sign-off`, `carry-over` and `assign`: what people put on record."""

from pathlib import Path

import click

from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.commands.run import run_evaluator
from rubric_pipeline.config.project import Project


def _not_blank(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if not text.strip():
        raise click.BadParameter("it cannot be empty.")
    return text.strip()


_by = click.option("--by", required=True, metavar="WHO", callback=_not_blank, help="Who states it.")
_reason = click.option("--reason", required=True, metavar="TEXT", callback=_not_blank, help="Why.")


@click.command("sign-off")
@click.argument("name")
@_by
@_reason
@project_option
def sign_off(name: str, by: str, reason: str, project: Project) -> None:
    """Accept the current run's hold reasons, and publish a released run."""
    from rubric_pipeline.errors import refusal
    from rubric_pipeline.records.statements import record_sign_off
    from rubric_pipeline.warehouse.layout import find_run, summary_of
    from rubric_pipeline.warehouse.publish import exclusively

    project.evaluator_file(name)
    with exclusively(project, name):
        current = summary_of(find_run(project, name))
        record_sign_off(project, name, current["config_key"], current["run_id"], by, reason)
        if run_evaluator(project, name) != "released":
            message = "the sign-off is on record, but the inputs have changed since, and it does not cover the new run."
            raise refusal(f"warehouse/{name}/current", message, "Read the new report, and sign again if you accept it.")


@click.command("carry-over")
@click.argument("name")
@_by
@_reason
@click.option("--from", "from_key", metavar="KEY", help="Default: the last key run that differs from the present one.")
@project_option
def carry_over(name: str, by: str, reason: str, from_key: str | None, project: Project) -> None:
    """State that an edit changed no meaning, so that earlier labels count."""
    from rubric_pipeline.records.statements import record_carry_over

    made = record_carry_over(project, name, from_key, by, reason)
    show(f"Labels given under {made.from_key} count under {made.to_key} from the next `rubric-pipeline run {name}`.")


@click.command()
@click.argument("file")
@click.argument("key")
@project_option
def assign(file: str, key: str, project: Project) -> None:
    """Say which configuration a file's ambiguous rows were given under."""
    from rubric_pipeline.records.statements import record_assignment

    path = project.path(file) if project.path(file).is_file() else Path(file).absolute()
    made = record_assignment(project, path, key)
    show(f"The ambiguous rows of {made.file} are taken as given under {key}, from the next run.")
