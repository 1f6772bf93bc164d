"""Many tables of paired scores at once: one for each grader, or for each two graders."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.pairs import commonest_column


@dataclass(frozen=True)
class Crosstabs:
    """Each entry says that in one `table`, `count` items were given the scores `a` and `b`."""

    table: Ints
    a: Floats
    b: Floats
    count: Floats
    values: Floats
    """The scale, ascending."""
    n_tables: int

    @cached_property
    def n(self) -> Floats:
        """The items in each table."""
        return self.total(np.ones(1))

    def total(self, of: np.ndarray) -> Floats:
        """The sum over each table's items of a quantity given for each entry."""
        return np.bincount(self.table, self.count * of, self.n_tables).astype(float, copy=False)

    def mean(self, of: np.ndarray) -> Floats:
        """The mean over each table's items. NaN for an empty table."""
        return ratio(self.total(of), self.n)

    def centred(self, of: Floats) -> Floats:
        """The quantity less its table's mean: exactly 0, whatever the rounding, where it does not vary."""
        origin = np.zeros(self.n_tables)
        origin[self.table] = of
        moved = of - origin[self.table]
        return moved - self.mean(moved)[self.table]

    def commonest(self, score: Floats) -> Floats:
        """The score that each table has most often, the lowest on a tie. NaN for an empty table."""
        distinct, point = np.unique(score, return_inverse=True)
        counts = csr_array((self.count, (self.table, point)), shape=(self.n_tables, len(distinct)))
        return np.append(distinct, np.nan)[commonest_column(counts)]

    def where(self, keep: Flags) -> Self:
        """The entries that `keep` marks."""
        return replace(self, table=self.table[keep], a=self.a[keep], b=self.b[keep], count=self.count[keep])
