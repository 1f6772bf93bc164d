"""The grid of true scores, noises and panels on which the diagnoses' error rates are measured.

case = draw_case(rng, n_items=300)
case = case.plant(case.careful[0], bias=0.8)
labels = case.labels(rng, gold_items=40)
"""

from dataclasses import dataclass, replace
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.simulation.graders import CUT_SHIFT, SimulatedGrader, assign, grade
from rubric_pipeline.simulation.placeholder import placeholder_rubric
from rubric_pipeline.simulation.truth import BELL, USUAL_NOISE, NoiseModel, Truth

SHAPES: dict[str, tuple[float, ...] | None] = {
    "bell": BELL,
    "flat": (0.2, 0.2, 0.2, 0.2, 0.2),
    "skewed": (0.03, 0.05, 0.12, 0.25, 0.55),
    "peaked": (0.02, 0.04, 0.12, 0.70, 0.12),
    "bimodal": (0.30, 0.10, 0.10, 0.15, 0.35),
    "dirichlet": None,
}
NOISE_MODELS: tuple[NoiseModel, ...] = get_args(NoiseModel)
TRAITS: dict[str, dict[str, Any]] = {
    "generous": {"bias": 0.8},
    "harsh": {"bias": -0.8},
    "central": {"is_central": True},
    "guesser": {"guess_rate": 0.7},
    "reversed": {"is_reversed": True},
    "constant": {"is_constant": True},
}
PANELS: dict[str, tuple[str, ...]] = {
    "clean": (),
    "generous": ("generous",),
    "guesser": ("guesser",),
    "both": ("generous", "guesser"),
    "sparse": (),
}
"""The traits in each panel. `sparse` has eight graders and two or three labels an item; the others have four."""
RUBRIC = Rubric.model_validate(placeholder_rubric())


@dataclass(frozen=True)
class Case:
    """A cell of the grid, before any label is drawn. A grader's number is their position in `graders`."""

    n_items: int
    shape: str
    noise_model: NoiseModel
    panel: str
    graders: tuple[SimulatedGrader, ...]

    @property
    def careful(self) -> list[int]:
        """The graders in whom nothing is planted."""
        return [number for number, each in enumerate(self.graders) if each == SimulatedGrader(each.name, each.noise)]

    def plant(self, grader: int, **defect: Any) -> Self:
        """The same case with these fields of `SimulatedGrader` set for one grader."""
        graders = list(self.graders)
        graders[grader] = replace(graders[grader], **defect)
        return replace(self, graders=tuple(graders))

    def draw(self, rng: np.random.Generator, dimension: str = RUBRIC.keys[0]) -> tuple[Ratings, Truth]:
        """Fresh items and labels for one 1-5 dimension."""
        shares = np.array(SHAPES[self.shape] or rng.dirichlet(np.full(5, 2.0)))
        truth = Truth(rng.normal(size=self.n_items), shares, np.arange(1.0, 6.0), self.noise_model)
        per_item = rng.integers(2, 4, self.n_items) if self.panel == "sparse" else None
        item, grader = np.nonzero(assign(self.n_items, len(self.graders), per_item, rng))
        point = grade(truth, self.graders, dimension, rng)[item, grader]
        return Ratings(item, grader, point, truth.values, self.n_items, len(self.graders)), truth

    def labels(self, rng: np.random.Generator, gold_items: int = 0) -> Labels:
        """Fresh labels for the four dimensions of `RUBRIC`, with gold on the first `gold_items` items."""
        drawn = {key: self.draw(rng, key) for key in RUBRIC.keys}
        has_gold = np.arange(self.n_items) < gold_items
        return Labels(
            rubric=RUBRIC,
            items=pd.Index([f"item-{number:07d}" for number in range(self.n_items)]),
            graders=pd.Index([grader.name for grader in self.graders]),
            ratings={key: ratings for key, (ratings, _) in drawn.items()},
            gold={key: np.where(has_gold, truth.score, np.nan) for key, (_, truth) in drawn.items()},
        )


def draw_case(
    rng: np.random.Generator,
    n_items: int,
    *,
    shape: str | None = None,
    noise_model: NoiseModel | None = None,
    panel: str | None = None,
    n_graders: int | None = None,
    noise_times: float = 1.0,
) -> Case:
    """A random cell, but for what is given. Traits fall on random graders, so a name says nothing."""
    shape = shape or list(SHAPES)[rng.integers(len(SHAPES))]
    noise_model = noise_model or NOISE_MODELS[rng.integers(len(NOISE_MODELS))]
    panel = panel or list(PANELS)[rng.integers(len(PANELS))]
    noises = USUAL_NOISE * noise_times * rng.uniform(0.7, 1.3, n_graders or (8 if panel == "sparse" else 4))
    graders = tuple(SimulatedGrader(f"grader-{number:04d}", noise) for number, noise in enumerate(noises))
    case = Case(n_items, shape, noise_model, panel, graders)
    for grader, trait in zip(rng.permutation(len(graders)), PANELS[panel], strict=False):
        case = case.plant(grader, **TRAITS[trait])
    return case


def plant_in_anchors(
    case: Case, cause: str, dimension: str, low: float, rng: np.random.Generator
) -> tuple[Case, tuple[str, ...]]:
    """The case with `low` and the next point confused for this cause, and the graders whom a verdict should name.

    One grader's confusion falls on anyone but the guesser. Cuts alternate among the careful graders first, so that
    two of them always differ.
    """
    everyone = range(len(case.graders))
    if cause == "grader":
        grader = rng.choice([each for each in everyone if not case.graders[each].guess_rate])
        return case.plant(grader, confuses=(dimension, low)), (case.graders[grader].name,)
    for turn, grader in enumerate(sorted(everyone, key=lambda each: each not in case.careful)):
        if cause == "panel":
            case = case.plant(grader, confuses=(dimension, low))
        else:
            case = case.plant(grader, moves_cut=(dimension, low, CUT_SHIFT * (-1) ** turn))
    return case, ()
