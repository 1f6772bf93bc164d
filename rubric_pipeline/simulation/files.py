"""Writes a simulation to a folder: labels, gold, a note of what was planted, and a rubric if none was given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.config.rubric_file import load_rubric
from rubric_pipeline.errors import refusal
from rubric_pipeline.simulation.panel import simulate_labels
from rubric_pipeline.simulation.placeholder import placeholder_rubric
from rubric_pipeline.simulation.planting import plant

MAX_LABELS = 20_000_000
MAX_GRADINGS = 200_000_000
"""Of items times graders. Every grader's score is drawn for every item before those not asked for are dropped."""


@dataclass(frozen=True)
class Recipe:
    """What the `simulate` command was asked for."""

    n_items: int
    gold_items: int
    graders: str
    graders_per_item: int | None
    groups: int
    noise: float
    seed: int
    defects: Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Written:
    rubric: Path
    labels: Path
    gold: Path | None
    note: Path


def write_simulation(folder: Path, rubric_path: Path | None, recipe: Recipe) -> Written:
    """Writes nothing if the recipe is refused or any of the files is there already."""
    rubric = load_rubric(rubric_path) if rubric_path else Rubric.model_validate(placeholder_rubric())
    graders, planted = plant(rubric, recipe.graders, recipe.noise, recipe.defects)
    _check(recipe, len(graders), len(rubric.dimensions))
    written = Written(
        rubric=rubric_path or folder / "rubric.yaml",
        labels=folder / "labels.csv",
        gold=folder / "gold.csv" if recipe.gold_items else None,
        note=folder / "SIMULATED.md",
    )
    for path in (None if rubric_path else written.rubric, written.labels, written.gold, written.note):
        if path and path.exists():
            raise refusal(path, "this file exists, and is never overwritten.", "Give another --outdir.")

    labels, gold = simulate_labels(
        rubric, graders, recipe.n_items, recipe.seed, recipe.gold_items, recipe.graders_per_item, recipe.groups
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The note goes first, so that simulated labels are never on disk without it.
        with written.note.open("x", encoding="utf-8") as note:
            note.write(_note(recipe, len(graders), planted))
        if not rubric_path:
            with written.rubric.open("x", encoding="utf-8") as file:
                yaml.safe_dump(placeholder_rubric(), file, sort_keys=False)
        labels.to_csv(written.labels, mode="x", index=False, lineterminator="\n")
        if written.gold:
            gold.to_csv(written.gold, mode="x", index=False, lineterminator="\n")
    except OSError as error:
        raise refusal(folder, f"cannot write here: {error.strerror}.", "Give another --outdir.") from error
    return written


def _check(recipe: Recipe, n_graders: int, n_dimensions: int) -> None:
    if not recipe.noise >= 0:
        raise refusal(f"--noise {recipe.noise}", "that is not a number.", "Give a number of scale points.")
    if recipe.gold_items > recipe.n_items:
        raise refusal(
            f"--gold {recipe.gold_items}", f"there are only {recipe.n_items} items.", "Lower it, or add items."
        )
    if recipe.groups > min(n_graders, recipe.n_items):
        raise refusal(f"--groups {recipe.groups}", "each group needs a grader and an item.", "Ask for fewer groups.")
    smallest_group = n_graders // recipe.groups
    if (recipe.graders_per_item or 0) > smallest_group:
        message = f"only {smallest_group} graders can grade each item."
        raise refusal(f"--graders-per-item {recipe.graders_per_item}", message, "Lower it, or add graders.")
    n_labels = recipe.n_items * (recipe.graders_per_item or smallest_group) * n_dimensions
    if n_labels > MAX_LABELS or recipe.n_items * n_graders > MAX_GRADINGS:
        message = f"the limits are {MAX_LABELS:,} labels, and {MAX_GRADINGS:,} for items times graders."
        raise refusal(f"--items {recipe.n_items}", message, "Ask for fewer items or graders.")


def _note(recipe: Recipe, n_graders: int, planted: list[str]) -> str:
    if recipe.groups > 1:
        planted = [*planted, f"Graders work in {recipe.groups} groups that have no item in common."]
    lines = [
        "# Simulated data",
        "",
        "No person or model graded anything here. `rubric-pipeline simulate` drew these scores at random, from seed",
        f"{recipe.seed}: {recipe.n_items:,} items, {recipe.gold_items:,} of them with their true scores as gold, and "
        f"{n_graders:,} graders with noise of {recipe.noise:g}.",
        "Sizes are in scale points, or in quarters of a scale that is continuous or has over 11 points.",
        "",
        "## What was planted",
        "",
        *([f"- {sentence}" for sentence in planted] or ["Nothing: every grader is careful."]),
    ]
    return "\n".join(lines) + "\n"
