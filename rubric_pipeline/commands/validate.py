"""`validate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_pipeline.commands.loose import loose_plan
from rubric_pipeline.commands.options import project_option, source_options
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project
from rubric_pipeline.errors import Problems

if TYPE_CHECKING:
    import pandas as pd

    from rubric_pipeline.labels.sheaf import ReadFile
    from rubric_pipeline.records.plan import Plan


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--rubric", metavar="FILE", help="Check this rubric, and no project.")
@click.option("--labels", multiple=True, metavar="FILE", help="With --rubric: check these labels too.")
@click.option("--gold", multiple=True, metavar="FILE", help="With --labels: check this gold too.")
@source_options
@project_option
def validate(
    names: tuple[str, ...],
    rubric: str | None,
    labels: tuple[str, ...],
    gold: tuple[str, ...],
    options: dict[str, Any],
    project: Project,
) -> None:
    """Check a project's files, and show how each is understood. Lists every problem, and writes nothing."""
    from rubric_pipeline.config.rubric_file import load_rubric
    from rubric_pipeline.config.settings import load_settings

    if (labels and not rubric) or (gold and not labels) or (rubric and names):
        raise click.UsageError("Give evaluators' names, or --rubric, with --labels and then --gold if you have them.")
    with Problems() as problems:
        for path in [Path(rubric)] if rubric else [] if names else sorted(project.root.glob("rubrics/*.y*ml")):
            with problems.gather():
                loaded = load_rubric(path, rubric or project.shown(path))
                show(f"{rubric or project.shown(path)}: {', '.join(loaded.keys)}")
        if not rubric:
            with problems.gather():
                load_settings(project)
        if rubric and labels:
            with problems.gather():
                _check(loose_plan(rubric, labels, gold, options), problems)
        for name in [] if rubric else names or project.evaluator_names():
            from rubric_pipeline.records.plan import plan_evaluator

            with problems.gather():
                plan = plan_evaluator(project, name)
                show(f"\n{plan.configuration.file}: {plan.configuration.key}")
                _check(plan, problems)
    show("\nNo problems found.")


def _check(plan: "Plan", problems: Problems) -> None:
    from rubric_pipeline.evidence.step import weigh_evidence
    from rubric_pipeline.labels.exclusions import invalid_rows
    from rubric_pipeline.labels.ingest import ingest
    from rubric_pipeline.tables.catalogue import complete
    from rubric_pipeline.tables.declare import merged

    ingested = ingest(plan, problems)
    of_evidence = {}
    with problems.gather():
        of_evidence = weigh_evidence(ingested, None)
    tables = complete(merged([ingested.tables, of_evidence]))
    excluded = tables["excluded_labels"]
    counts = excluded.groupby(["input", "file", "reason"], observed=True).size().reset_index(name="n")
    for file in ingested.files:
        show("\n".join(_described(file, counts)))
    for message in tables["notices"]["message"]:
        show(f"  note: {message}")
    problems.add(*invalid_rows(plan.configuration, excluded))


def _described(file: "ReadFile", counts: "pd.DataFrame") -> Iterator[str]:
    read, n_rows = file.understood, file.rows.stop - file.rows.start
    own = counts[(counts["input"] == file.input.role) & (counts["file"] == read.file)]
    yield f"  {read.file} ({file.input.role}): {read.format}, {read.layout}"
    yield from (f"    {field:<18} from {column}" for field, column in read.columns.items())
    reasons = "".join(f", {row.n:,} {row.reason}" for row in own.itertuples())
    yield f"    {n_rows:,} rows: {n_rows - own['n'].sum():,} kept{reasons}"
    yield from (f"    {note}" for note in read.notes)
