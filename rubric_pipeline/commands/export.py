"""`export`."""

from pathlib import Path

import click

from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project


@click.command()
@click.argument("name")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A .parquet, .jsonl or .csv."
)
@click.option("--run", metavar="RUN", help="A run's id, or a key for its latest run. Default: the current run.")
@project_option
def export(name: str, out: Path, run: str | None, project: Project) -> None:
    """Write an evaluator's gated scores to a file. Refuses a held run."""
    from rubric_pipeline.warehouse.gated import EXPORTS, export_gated_scores

    if out.suffix.lower() not in EXPORTS:
        raise click.BadParameter(f"the name must end in one of {', '.join(EXPORTS)}.", param_hint="--out")
    show(f"Wrote {export_gated_scores(project, name, run, out):,} scores to {out}.")
