"""`simulate`."""

import shlex
from pathlib import Path
from typing import Any

import click


@click.command(short_help="Write simulated labels with planted defects.")
@click.option("--outdir", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write.")
@click.option("--rubric", type=click.Path(path_type=Path), help="A rubric file. Without it, a placeholder is written.")
@click.option("--items", default=1000, show_default=True, type=click.IntRange(min=1), help="How many items.")
@click.option("--gold", type=click.IntRange(min=0), help="How many items have gold.  [default: 100, or all if fewer]")
@click.option(
    "--graders",
    default="4",
    show_default=True,
    metavar="COUNT|NAMES",
    help="How many graders, to be called g1, g2 and so on; or their names, with commas between.",
)
@click.option("--graders-per-item", type=click.IntRange(min=1), help="Drawn at random for each item.  [default: all]")
@click.option("--noise", default=0.4, show_default=True, type=click.FloatRange(0, 100), help="In scale points.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(min=0), help="The same seed, the same files.")
@click.option("--generous", multiple=True, metavar="GRADER[=0.8]", help="Scores so many points too high.")
@click.option("--harsh", multiple=True, metavar="GRADER[=0.8]", help="Scores so many points too low.")
@click.option("--guesser", multiple=True, metavar="GRADER[=0.7]", help="Guesses this share of the time.")
@click.option("--central", multiple=True, metavar="GRADER", help="Keeps to the middle of the scale.")
@click.option("--reversed", multiple=True, metavar="GRADER", help="Reads the scale upside down.")
@click.option("--constant", multiple=True, metavar="GRADER", help="Gives every item the same score.")
@click.option("--copy", multiple=True, metavar="GRADER=OTHER[:DIMENSION]", help="Hands in the other grader's scores.")
@click.option(
    "--confuse",
    multiple=True,
    metavar="[GRADER=]DIMENSION:POINT",
    help="That grader, or the whole panel, flips a coin between this point and the next.",
)
@click.option(
    "--cuts",
    multiple=True,
    metavar="DIMENSION:POINT",
    help="Alternate graders put the cut above this point 0.4 higher and 0.4 lower.",
)
@click.option(
    "--unused", multiple=True, metavar="DIMENSION:POINT", help="Nobody gives this point, but a neighbour in its place."
)
@click.option("--groups", default=1, type=click.IntRange(min=1), help="Splits graders into groups that share no item.")
def simulate(
    outdir: Path,
    rubric: Path | None,
    items: int,
    gold: int | None,
    graders: str,
    graders_per_item: int | None,
    noise: float,
    seed: int,
    groups: int,
    **defects: Any,
) -> None:
    """Write simulated labels and gold, to see what a report makes of known defects.

    Graders are careful unless an option plants a defect in them. Each such option may be repeated. No file is ever
    overwritten.

    \b
    Example:
      rubric-pipeline simulate --outdir trial --generous g1 --guesser g2 --confuse g3=clarity:3
    """
    from rubric_pipeline.simulation.files import Recipe, write_simulation

    recipe = Recipe(
        items, min(items, 100) if gold is None else gold, graders, graders_per_item, groups, noise, seed, defects
    )
    written = write_simulation(outdir, rubric, recipe)
    click.echo(f"Wrote simulated labels to {outdir}. {written.note.name} says what was planted. Next:", err=True)
    gold_option = ["--gold", written.gold] if written.gold else []
    words = ["--rubric", written.rubric, "--labels", written.labels, *gold_option, "--outdir", outdir / "report"]
    click.echo(shlex.join(["rubric-pipeline", "report", *map(str, words)]))
