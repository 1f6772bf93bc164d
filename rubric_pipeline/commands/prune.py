"""`prune`."""

import click

from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project
from rubric_pipeline.errors import refusal


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--keep", default=30, show_default=True, type=click.IntRange(min=1), help="Latest runs to keep of each key."
)
@click.option("--dry-run", is_flag=True, help="List what would be removed.")
@project_option
def prune(names: tuple[str, ...], keep: int, dry_run: bool, project: Project) -> None:
    """Remove old runs. Never a current or signed-off run, and nothing in records/."""
    from rubric_pipeline.config.base import suggestion
    from rubric_pipeline.warehouse.layout import names_in
    from rubric_pipeline.warehouse.prune import prunable
    from rubric_pipeline.warehouse.publish import discard, exclusively

    published, n_runs = names_in(project), 0
    for name in set(names) - set(published):
        raise refusal(project.warehouse, f"there is no evaluator `{name}` here.", suggestion(name, published))
    for name in names or published:
        with exclusively(project, name):
            for folder in prunable(project, name, keep):
                if not dry_run:
                    discard(folder)
                show(project.shown(folder))
                n_runs += 1
    show(f"{'Would remove' if dry_run else 'Removed'} {n_runs:,} runs.")
