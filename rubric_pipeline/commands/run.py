"""`run`."""

import click

from rubric_pipeline.commands.graph import graph
from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import USER_ERRORS, complain, show
from rubric_pipeline.config.project import Project
from rubric_pipeline.progress import say


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@project_option
def run(names: tuple[str, ...], project: Project) -> None:
    """Measure each evaluator, and publish its run. One that fails does not stop the others."""
    from rubric_pipeline.records.store import Records
    from rubric_pipeline.warehouse.publish import exclusively

    # A file that several read is first read by one that has a past, and so knows if it came with an edit.
    established, failed = Records(project.records).evaluator_names(), []
    for name in dict.fromkeys(names) or sorted(project.evaluator_names(), key=lambda each: each not in established):
        try:
            project.evaluator_file(name)
            with exclusively(project, name):
                run_evaluator(project, name)
        except USER_ERRORS as error:
            complain(error)
            say(f"{name}: failed. Whatever was published before stays whole and readable.")
            failed.append(name)
    if failed:
        raise SystemExit(1)


def run_evaluator(project: Project, name: str) -> str:
    """Runs one evaluator, whose turn the caller holds. Prints the summary, and returns the status."""
    from rubric_pipeline.records.plan import plan_evaluator
    from rubric_pipeline.report.delivery import keep_unchanged
    from rubric_pipeline.report.terminal import terminal_summary
    from rubric_pipeline.warehouse.layout import PAGE, summary_of

    plan = plan_evaluator(project, name)
    if delivery := keep_unchanged(plan):
        show(f"{name}: up to date, so nothing new is published.")
    else:
        say(f"{name}: running {plan.configuration.key}")
        delivery = graph().publish(plan)
    summary = summary_of(delivery.folder)
    show(terminal_summary(summary, delivery.folder / PAGE) + "\n")
    return str(summary["status"])
