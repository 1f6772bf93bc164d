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
class Plan:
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


def write_simulation(folder: Path, rubric_path: Path | None, plan: Plan) -> Written:
    """Writes nothing if the plan is refused or any of the files is there already."""
    rubric = load_rubric(rubric_path) if rubric_path else Rubric.model_validate(placeholder_rubric())
    graders, planted = plant(rubric, plan.graders, plan.noise, plan.defects)
    _check(plan, len(graders), len(rubric.dimensions))
    written = Written(
        rubric=rubric_path or folder / "rubric.yaml",
        labels=folder / "labels.csv",
        gold=folder / "gold.csv" if plan.gold_items else None,
        note=folder / "SIMULATED.md",
    )
    for path in (None if rubric_path else written.rubric, written.labels, written.gold, written.note):
        if path and path.exists():
            raise refusal(path, "this file exists, and is never overwritten.", "Give another --outdir.")

    labels, gold = simulate_labels(
        rubric, graders, plan.n_items, plan.seed, plan.gold_items, plan.graders_per_item, plan.groups
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The note goes first, so that simulated labels are never on disk without it.
        with written.note.open("x", encoding="utf-8") as note:
            note.write(_note(plan, len(graders), planted))
        if not rubric_path:
            with written.rubric.open("x", encoding="utf-8") as file:
                yaml.safe_dump(placeholder_rubric(), file, sort_keys=False)
        labels.to_csv(written.labels, mode="x", index=False, lineterminator="\n")
        if written.gold:
            gold.to_csv(written.gold, mode="x", index=False, lineterminator="\n")
    except OSError as error:
        raise refusal(folder, f"cannot write here: {error.strerror}.", "Give another --outdir.") from error
    return written


def _check(plan: Plan, n_graders: int, n_dimensions: int) -> None:
    if not plan.noise >= 0:
        raise refusal(f"--noise {plan.noise}", "that is not a number.", "Give a number of scale points.")
    if plan.gold_items > plan.n_items:
        raise refusal(f"--gold {plan.gold_items}", f"there are only {plan.n_items} items.", "Lower it, or add items.")
    if plan.groups > min(n_graders, plan.n_items):
        raise refusal(f"--groups {plan.groups}", "each group needs a grader and an item.", "Ask for fewer groups.")
    smallest_group = n_graders // plan.groups
    if (plan.graders_per_item or 0) > smallest_group:
        message = f"only {smallest_group} graders can grade each item."
        raise refusal(f"--graders-per-item {plan.graders_per_item}", message, "Lower it, or add graders.")
    n_labels = plan.n_items * (plan.graders_per_item or smallest_group) * n_dimensions
    if n_labels > MAX_LABELS or plan.n_items * n_graders > MAX_GRADINGS:
        message = f"the limits are {MAX_LABELS:,} labels, and {MAX_GRADINGS:,} for items times graders."
        raise refusal(f"--items {plan.n_items}", message, "Ask for fewer items or graders.")


def _note(plan: Plan, n_graders: int, planted: list[str]) -> str:
    if plan.groups > 1:
        planted = [*planted, f"Graders work in {plan.groups} groups that have no item in common."]
    lines = [
        "# Simulated data",
        "",
        "No person or model graded anything here. `rubric-pipeline simulate` drew these scores at random, from seed",
        f"{plan.seed}: {plan.n_items:,} items, {plan.gold_items:,} of them with their true scores as gold, and "
        f"{n_graders:,} graders with noise of {plan.noise:g}.",
        "Sizes are in scale points, or in quarters of a scale that is continuous or has over 11 points.",
        "",
        "## What was planted",
        "",
        *([f"- {sentence}" for sentence in planted] or ["Nothing: every grader is careful."]),
    ]
    return "\n".join(lines) + "\n"
