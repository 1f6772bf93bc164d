"""`compare`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from rubric_pipeline.commands.columns import aligned
from rubric_pipeline.commands.options import project_option
from rubric_pipeline.commands.output import show
from rubric_pipeline.config.project import Project

if TYPE_CHECKING:
    from rubric_pipeline.drift.comparison import Comparison, Difference
    from rubric_pipeline.stats.intervals import Estimate

_COEFFICIENTS = ("alpha", "kappa", "step")
_WORDS = {"exact": "exact agreement", "kappa": "kappa against gold"}


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
@project_option
def compare(a: str, b: str, as_json: bool, project: Project) -> None:
    """Put two runs side by side, and say where B is better or worse than A.

    Each is an evaluator's name for its current run, a key for its latest run, or a run's id.
    """
    from rubric_pipeline.drift.comparison import compare_runs
    from rubric_pipeline.warehouse.layout import find_any_run

    found = compare_runs(find_any_run(project, a), find_any_run(project, b))
    if as_json:
        click.echo(json.dumps(vars(found) | {"differences": list(map(_as_json, found.differences))}, indent=2))
    else:
        show("\n".join(_lines(found)))


def _as_json(row: "Difference") -> dict[str, Any]:
    figures = {
        name: dict.fromkeys(asdict(each)) | {"reason": each.reason} if each.reason else asdict(each)
        for name, each in (("a", row.a), ("b", row.b), ("difference", row.difference))
    }
    return row.subject._asdict() | figures | {"reading": row.reading}


def _lines(found: "Comparison") -> Iterator[str]:
    for side, run in (("A", found.a), ("B", found.b)):
        counts = f"{run['n_labels']:,} labels by {run['n_graders']:,} graders on {run['n_items']:,} items"
        yield f"{side}: {run['config_key']}, run {run['run_id']}, {run['status']}" + f"; {counts}" * bool(
            run["n_labels"]
        )
    if not found.differences:
        yield "\nNeither run has a figure to compare."
        return
    yield ""
    rows = [["", "", "A", "B", "B less A", "95% interval", "B is"], *map(_cells, found.differences)]
    yield from aligned(rows, range(2, 6))
    yield ""
    yield from found.notes


def _cells(row: "Difference") -> list[str]:
    measure, dimension, in_slice, anchors = row.subject
    form = "z.3f" if measure in _COEFFICIENTS else "z.1%"
    place = f"{dimension}, {anchors[0]:g} and {anchors[1]:g}" if anchors else dimension or in_slice or "against gold"

    def shown(figure: "Estimate", sign: str = "") -> str:
        return "n/a" if figure.reason else f"{figure.value:{sign}{form}}"

    change = row.difference
    interval = "" if change.reason else f"{change.low:+{form}} to {change.high:+{form}}"
    reading = f"{row.reading} ({change.reason})" if change.reason else row.reading
    return [
        _WORDS.get(measure, measure.replace("_", " ")),
        place,
        shown(row.a),
        shown(row.b),
        shown(change, "+"),
        interval,
        reading,
    ]
