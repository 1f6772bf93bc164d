"""One dimension's labels as arrays: the form that every statistic takes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints, look_up, tally

Metric = Literal["ordinal", "interval", "nominal"]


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
        return look_up(self.values, self.point)

    @cached_property
    def n_by_grader(self) -> Ints:
        return tally(self.grader, self.n_graders)

    @cached_property
    def n_by_point(self) -> Ints:
        return tally(self.point, len(self.values))

    def where(self, keep: Flags) -> Self:
        """The labels that `keep` marks."""
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def by_graders(self, keep: Flags) -> Self:
        """The labels of the graders that `keep` marks."""
        if not keep.any():
            return self.take(np.empty(0, np.intp))
        return self if keep.all() else self.where(look_up(keep, self.grader))

    def on_items(self, items: Ints) -> Self:
        """The labels of the items with these numbers, which ascend."""
        return self.take(self.rows_of(items))

    def with_gold(self, gold: Floats) -> Self:
        """The labels of the items whose gold score is not NaN."""
        return self.on_items(np.flatnonzero(~np.isnan(gold)))

    def rows_of(self, items: Ints) -> Ints:
        """Where those labels are. A few items are found without a pass over all the labels."""
        items = items.astype(self.item.dtype)
        first, end = np.searchsorted(self.item, items), np.searchsorted(self.item, items, side="right")
        sizes = end - first
        return np.arange(sizes.sum()) + np.repeat(end - np.cumsum(sizes), sizes)

    def take(self, rows: Ints) -> Self:
        return replace(self, item=self.item.take(rows), grader=self.grader.take(rows), point=self.point.take(rows))
