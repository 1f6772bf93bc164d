"""Files named on the command line, with no project and no records."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_pipeline.config.project import Project

if TYPE_CHECKING:
    from rubric_pipeline.records.plan import Plan

rubric_option = click.option("--rubric", required=True, metavar="FILE", help="The rubric.")
labels_option = click.option(
    "--labels", required=True, multiple=True, metavar="FILE", help="A file or a glob. May be repeated."
)
gold_option = click.option("--gold", multiple=True, metavar="FILE", help="Gold scores. May be repeated.")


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
