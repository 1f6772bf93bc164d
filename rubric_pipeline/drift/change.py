"""A row of `changes`, and what the tests that make one have in common."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rubric_pipeline.phrases import listed

LEVEL, LEVEL_OF_SHIFTS = 0.001, 0.008
"""The chance that a family of tests names anything on a steady panel's night. Ten families have the first. A grader's
shift against gold, which matters most and has the fewest labels, has the second. Together they are under 2%."""


@dataclass(frozen=True)
class Change:
    kind: str
    finding: str
    remedy: str | None = None
    is_change: bool = True
    measure: str | None = None
    dimension: str | None = None
    subject: str | None = None
    since: np.datetime64 | None = None
    n_earlier: int | None = None
    n_newest: int | None = None
    earlier: float | None = None
    newest: float | None = None


def some_of(names: Iterable[str]) -> str:
    """As many as a finding has room for."""
    return listed(names, 6)
