"""`score`."""

import sys
from typing import Any

import click

from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.loose import gold_option, labels_option, loose_plan, rubric_option
from rubric_pipeline.commands.options import project_option, source_options
from rubric_pipeline.config.project import Project
from rubric_pipeline.errors import refusal
from rubric_pipeline.progress import say


@click.command()
@rubric_option
@labels_option
@gold_option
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
