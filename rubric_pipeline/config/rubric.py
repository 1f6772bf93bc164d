"""The rubric file."""

from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from rubric_pipeline.config.base import Strict

MAX_POINTS = 1001
MAX_DIMENSIONS = 500
MAX_GATES = 60


def _ascending(points: list[int]) -> list[int]:
    if len(points) < 2 or any(low >= high for low, high in pairwise(points)):
        raise ValueError("a scale needs two or more whole numbers, ascending, each once")
    return points


Points = Annotated[list[int], Field(max_length=MAX_POINTS), AfterValidator(_ascending)]
Text = Annotated[str, AfterValidator(str.strip)]


class Range(Strict):
    """A continuous scale."""

    min: float
    max: float

    @model_validator(mode="after")
    def _has_width(self) -> "Range":
        if self.min >= self.max:
            raise ValueError("`min` must be below `max`")
        return self


Scale = Annotated[
    Annotated[Points, Tag("[points]")] | Annotated[Range, Tag("[range]")],
    Discriminator(lambda given: "[range]" if isinstance(given, dict | Range) else "[points]"),
]


class Dimension(Strict):
    """One question that graders answer."""

    key: Annotated[Text, Field(min_length=1)]
    question: Text
    scale: Scale
    weight: Annotated[float, Field(ge=0)] = 1.0
    metric: Literal["ordinal", "interval", "nominal"] = "ordinal"
    allow_not_applicable: bool = False
    adjudicate_when_gap_at_least: Annotated[float, Field(gt=0)] | None = None
    """In place of the rubric's, for a scale of another size."""
    anchors: dict[float, Text]

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_follow_the_scale(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("scale"), dict):
            return {"metric": "interval", **given}
        if isinstance(given, dict) and given.get("metric") == "nominal":
            return {"weight": 0, **given}
        return given

    @property
    def is_continuous(self) -> bool:
        return isinstance(self.scale, Range)

    @property
    def points(self) -> list[float]:
        """The scale's points; for a continuous scale, its two ends."""
        return points_of(self.scale)


def points_of(scale: list[int] | Range) -> list[float]:
    return [scale.min, scale.max] if isinstance(scale, Range) else [float(point) for point in scale]


class Gate(Strict):
    """A low score on one dimension that caps the whole item."""

    dimension: Text
    at_or_below: float
    caps_overall_at: int
    note: Text = ""


class Rubric(Strict):
    """What graders are asked, and how their answers become a score."""

    name: Text
    version: Text = "1"
    overall_scale: Points
    adjudicate_when_gap_at_least: Annotated[float, Field(gt=0)] = 2.0
    dimensions: Annotated[list[Dimension], Field(min_length=1, max_length=MAX_DIMENSIONS)]
    gates: Annotated[list[Gate], Field(max_length=MAX_GATES)] = []

    @property
    def keys(self) -> list[str]:
        return [dimension.key for dimension in self.dimensions]

    @property
    def by_key(self) -> dict[str, Dimension]:
        return {dimension.key: dimension for dimension in self.dimensions}

    @property
    def scored(self) -> list[Dimension]:
        """The dimensions that an item's overall score depends on: those that are weighted or gated."""
        gated = {gate.dimension for gate in self.gates}
        return [dimension for dimension in self.dimensions if dimension.weight > 0 or dimension.key in gated]
