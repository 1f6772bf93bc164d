"""`report` and `score`: the same analysis on loose files, with no project and no records."""

import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.options import project_option, source_options
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project
from rubric_pipeline.errors import refusal
from rubric_pipeline.progress import say

if TYPE_CHECKING:
    from rubric_pipeline.records.plan import Plan
    from rubric_pipeline.report.delivery import Delivery
    from rubric_pipeline.warehouse.run_tables import Run

_rubric = click.option("--rubric", required=True, metavar="FILE", help="The rubric.")
_labels = click.option(
    "--labels", required=True, multiple=True, metavar="FILE", help="A file or a glob. May be repeated."
)
_gold = click.option("--gold", multiple=True, metavar="FILE", help="Gold scores. May be repeated.")


@click.command()
@_rubric
@_labels
@_gold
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


@click.command()
@_rubric
@_labels
@_gold
@source_options
@click.option("--grader", metavar="ID", help="Score from this grader's labels alone.")
@project_option
def score(
    rubric: str,
    labels: tuple[str, ...],
    gold: tuple[str, ...],
    options: dict[str, Any],
    grader: str | None,
    project: Project,
) -> None:
    """Print each item's gated score as a line of JSON. No release is checked."""
    options = options if grader is None else options | {"graders": [grader]}
    results = graph().preview(loose_plan(rubric, labels, gold, options), "item_scores")
    scores = results["item_scores"].tables["item_scores"][["item_id", "raw", "overall", "gates", "status"]]
    if grader is not None and not len(scores):
        raise refusal(labels[0], f"no label is by the grader `{grader}`.", "Give the id exactly as the file has it.")
    if len(scores):
        scores.astype({"overall": "Int64"}).to_json(sys.stdout, orient="records", lines=True)
    if n_excluded := len(results["labels"].tables["excluded_labels"]):
        say(f"{n_excluded:,} rows were set aside; `rubric-pipeline validate` says why.")
    say("No release was checked: these scores are not shown to be fit to train on. `rubric-pipeline run` checks that.")


def loose_plan(rubric: str, labels: tuple[str, ...], gold: tuple[str, ...], options: dict[str, Any]) -> "Plan":
    from rubric_pipeline.config.configuration import freeze
    from rubric_pipeline.config.evaluator import Evaluator
    from rubric_pipeline.config.rubric_file import load_rubric
    from rubric_pipeline.records.plan import plan_run
    from rubric_pipeline.records.store import Records

    sources = [options | {"path": path} for path in labels]
    name = re.sub(r"[^\w.-]+", "-", load_rubric(Path(rubric)).name).strip("-.") or "report"
    evaluator = Evaluator.model_validate({"rubric": rubric, "labels": sources, "gold": list(gold)})
    return plan_run(freeze(Project(Path.cwd(), is_loose=True), name, "the command line", evaluator), Records(None))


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
