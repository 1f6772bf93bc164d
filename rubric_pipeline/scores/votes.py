"""What items are scored from, and its layout as one column for each item and grader."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rubric_pipeline.config.rubric import Rubric
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Flags, Floats, Ints, Ratings
from rubric_pipeline.threads import Made, in_threads

_CELLS_A_BLOCK = 500_000


@dataclass(frozen=True)
class Votes:
    """Each list has an entry for each of the rubric's dimensions."""

    rubric: Rubric
    acceptance_threshold: float
    min_graders: int
    ratings: list[Ratings]
    not_applicable: list[tuple[Ints, Ints]]
    counted: list[Flags]
    """For each grader."""
    consensus: list[Floats]
    """For each item: that of its counted graders."""
    decisions: list[Floats]

    @property
    def n_items(self) -> int:
        return self.ratings[0].n_items

    def on(self, items: Flags) -> "Votes":
        """The votes on some items, numbered afresh."""
        number, n_items = np.cumsum(items, dtype=np.int32) - 1, int(items.sum())
        kept = [each.where(items[each.item]) for each in self.ratings]
        return replace(
            self,
            ratings=[replace(each, item=number[each.item], n_items=n_items) for each in kept],
            not_applicable=[(number[item[items[item]]], grader[items[item]]) for item, grader in self.not_applicable],
            consensus=[each[items] for each in self.consensus],
            decisions=[each[items] for each in self.decisions],
        )

    def in_blocks(self, work: Callable[["Block"], Made]) -> list[Made]:
        """The work on some thousands of items at a time: no rule looks beyond one item, and memory stays bounded."""
        n_cells = max(map(len, self.ratings)) * len(self.ratings)
        size = max(1, self.n_items * _CELLS_A_BLOCK // max(n_cells, _CELLS_A_BLOCK))
        parts = [slice(first, min(first + size, self.n_items)) for first in range(0, max(self.n_items, 1), size)]
        return list(in_threads(lambda items: work(Block(self, items)), parts))


def counted_or_all(labels: Labels, fit: dict[str, Flags]) -> dict[str, Flags]:
    """On a dimension where no fit grader has a label, everyone is counted."""
    return {
        key: fit[key] if fit[key].all() or fit[key][ratings.grader].any() else np.ones_like(fit[key])
        for key, ratings in labels.ratings.items()
    }


class Block:
    """Matrices have a row for each dimension, and a column for each sheet: one grader's answers on one item."""

    def __init__(self, votes: Votes, items: slice) -> None:
        self.items, self.n_items = items, items.stop - items.start
        n_graders = max(votes.ratings[0].n_graders, 1)

        def sheets(item: Ints, grader: Ints) -> tuple[slice, Ints]:
            rows = slice(*np.searchsorted(item, np.array([items.start, items.stop], item.dtype)))
            return rows, (item[rows].astype(np.int64) - items.start) * n_graders + grader[rows]

        scored = [sheets(each.item, each.grader) for each in votes.ratings]
        marked = [sheets(*each) for each in votes.not_applicable]
        keys = np.sort(np.concatenate([keys for _, keys in scored + marked]), kind="stable")
        keys = keys[np.diff(keys, prepend=-1) != 0]
        self.item, self.grader = np.divmod(keys, n_graders)

        self.score = np.full((len(scored), len(keys)), np.nan)
        self.is_not_applicable = np.zeros(self.score.shape, bool)
        for index, (ratings, (rows, own)) in enumerate(zip(votes.ratings, scored, strict=True)):
            columns = slice(None) if len(own) == len(keys) else np.searchsorted(keys, own)
            self.score[index, columns] = ratings.values[ratings.point[rows]]
            self.is_not_applicable[index, np.searchsorted(keys, marked[index][1])] = True
        self.is_counted = np.array([each[self.grader] for each in votes.counted], bool)
        self.consensus = np.array([each[items] for each in votes.consensus])
        self.decision = np.array([each[items] for each in votes.decisions])

    def count(self, sheets: Flags) -> Ints:
        """For each item, how many of its sheets are marked."""
        return np.bincount(self.item[sheets], minlength=self.n_items)

    def spread(self, score: Floats) -> Floats:
        """For each item, the distance from its lowest score to its highest. 0 where it has none."""
        spread = np.zeros(self.n_items)
        given = np.flatnonzero(~np.isnan(score))
        if len(given):
            item, score = self.item[given], score[given]
            starts = np.flatnonzero(np.diff(item, prepend=-1))
            spread[item[starts]] = np.maximum.reduceat(score, starts) - np.minimum.reduceat(score, starts)
        return spread
