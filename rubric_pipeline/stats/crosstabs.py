"""Many tables of paired scores at once: one for each grader, or for each two graders."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rubric_pipeline.ratings import Flags, Floats, Ints
from rubric_pipeline.stats.intervals import ratio


@dataclass(frozen=True)
class Crosstabs:
    """Each entry says that in one `table`, `count` items were given the points `a` and `b`."""

    table: Ints
    a: Ints
    b: Ints
    count: Floats
    values: Floats
    """The score at each point, ascending."""
    n_tables: int

    @cached_property
    def n(self) -> Floats:
        """The items in each table."""
        return np.bincount(self.table, self.count, self.n_tables)

    def total(self, of: ArrayLike) -> Floats:
        """The sum over each table's items of a quantity given for each entry."""
        return np.bincount(self.table, self.count * of, self.n_tables)

    def mean(self, of: ArrayLike) -> Floats:
        """The mean over each table's items. NaN for an empty table."""
        return ratio(self.total(of), self.n)

    def varies(self, point: Ints) -> Flags:
        """Whether a table's entries have more than one such point. Exact, unlike a variance compared with 0."""
        return self.total(point != self.any_of(point)[self.table]) > 0

    def any_of(self, of: np.ndarray) -> np.ndarray:
        """The quantity at one entry of each table."""
        chosen = np.zeros(self.n_tables, dtype=of.dtype)
        chosen[self.table] = of
        return chosen
