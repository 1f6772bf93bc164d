"""`report`."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.loose import gold_option, labels_option, loose_plan, rubric_option
from rubric_pipeline.commands.options import project_option, source_options
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project
from rubric_pipeline.errors import refusal

if TYPE_CHECKING:
    from rubric_pipeline.records.plan import Plan
    from rubric_pipeline.report.delivery import Delivery
    from rubric_pipeline.warehouse.run_tables import Run


@click.command()
@rubric_option
@labels_option
@gold_option
@source_options
@click.option("--outdir", required=True, type=click.Path(file_okay=False, path_type=Path), help="Gets a run's files.")
@project_option
def report(
    rubric: str, labels: tuple[str, ...], gold: tuple[str, ...], options: dict[str, Any], outdir: Path, project: Project
) -> None:
    """Analyse labels with no project, and write the report."""
    from rubric_pipeline.report.terminal import terminal_summary
    from rubric_pipeline.warehouse.layout import PAGE, summary_of

    plan = loose_plan(rubric, labels, gold, options)
    _refuse_to_overwrite(plan, outdir, project)
    graph().preview(plan, "gated_scores", destination=partial(_write_into, outdir))
    show(terminal_summary(summary_of(outdir), outdir / PAGE))


def _refuse_to_overwrite(plan: "Plan", outdir: Path, project: Project) -> None:
    from rubric_pipeline.config.source import Source
    from rubric_pipeline.readers.read import read_file

    if any(outdir.resolve().is_relative_to(project.warehouse.resolve() / name) for name in project.evaluator_files()):
        raise refusal(outdir, "published runs are never changed.", "Name a folder outside warehouse/.")
    queue = outdir / "queue.csv"
    keys = list(plan.configuration.conditions.wording)
    if queue.is_file() and len(read_file(queue, str(queue), Source(path=str(queue)), "decisions", keys).table):
        raise refusal(
            queue, "this file holds rulings, which a new report would write over.", "Move it, or name another folder."
        )


def _write_into(outdir: Path, run: "Run", files: dict[str, bytes]) -> "Delivery":
    from rubric_pipeline.report.delivery import Delivery
    from rubric_pipeline.warehouse.write import write_run

    outdir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=outdir) as staging:
        write_run(Path(staging), run.record.key, run.tables, files)
        for path in Path(staging).iterdir():
            shutil.move(path, outdir / path.name)
    return Delivery(outdir, is_new=True)
