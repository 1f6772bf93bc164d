"""One dimension's labels as arrays: the form that every statistic takes."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

Metric = Literal["ordinal", "interval", "nominal"]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Ratings:
    """Labels sorted by item and then grader, at most one for each pair.

    Items and graders are numbered across the whole run, so some numbers may have no label here.
    """

    item: Ints
    grader: Ints
    point: Ints
    """Each label's position in `values`."""
    values: Floats
    """The whole scale, ascending, used or not. For a continuous scale: its two ends and every score given."""
    n_items: int
    n_graders: int
    metric: Metric = "ordinal"
    is_continuous: bool = False

    def __len__(self) -> int:
        return len(self.item)

    @property
    def score(self) -> Floats:
        return self.values[self.point]

    def where(self, keep: Flags) -> Self:
        """The labels that `keep` marks."""
        return replace(self, item=self.item[keep], grader=self.grader[keep], point=self.point[keep])

    def by_graders(self, keep: Flags) -> Self:
        """The labels of the graders that `keep` marks."""
        return self if keep.all() else self.where(keep[self.grader])
