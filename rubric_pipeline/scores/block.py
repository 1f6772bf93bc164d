"""The votes on some thousands of items, laid out as one column for each item and grader."""

from collections.abc import Callable

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints, look_up, starts_run
from rubric_pipeline.scores.formula import Formula
from rubric_pipeline.scores.votes import Votes
from rubric_pipeline.threads import Made, in_threads

_CELLS_A_BLOCK = 250_000


class Block:
    """Matrices have a row for each dimension, and a column for each sheet: one grader's answers on one item."""

    def __init__(self, votes: Votes, formula: Formula, items: slice) -> None:
        self.votes, self.formula, self.items, self.n_items = votes, formula, items, items.stop - items.start
        self.n_graders = n_graders = max(votes.ratings[0].n_graders, 1)

        def sheets(item: Ints, grader: Ints) -> tuple[slice, Ints]:
            rows = slice(*np.searchsorted(item, np.array([items.start, items.stop], item.dtype)))
            return rows, (item[rows].astype(np.int64) - items.start) * n_graders + grader[rows]

        scored = [sheets(each.item, each.grader) for each in votes.ratings]
        marked = [sheets(*each) for each in votes.not_applicable]
        keys = np.sort(np.concatenate([keys for _, keys in scored + marked]), kind="stable")
        keys = keys.compress(starts_run(keys))
        self.item = keys // n_graders
        self.grader = keys - self.item * n_graders
        self._bounds = np.append(0, np.bincount(self.item, minlength=self.n_items).cumsum())
        self.score = np.full((len(scored), len(keys)), np.nan)
        self.is_not_applicable = np.zeros(self.score.shape, bool)
        for index, (ratings, (rows, own)) in enumerate(zip(votes.ratings, scored, strict=True)):
            columns = slice(None) if len(own) == len(keys) else np.searchsorted(keys, own)
            self.score[index, columns] = look_up(ratings.values, ratings.point[rows])
            self.is_not_applicable[index, np.searchsorted(keys, marked[index][1])] = True
        self.is_counted = np.array(votes.counted, bool).take(self.grader, axis=1)
        self.consensus = np.array([each[items] for each in votes.consensus])
        self.decision = np.array([each[items] for each in votes.decisions])

    def count(self, sheets: Flags) -> Ints:
        """For each item, how many of its sheets are marked; in each row, if there are several."""
        running = np.zeros((*sheets.shape[:-1], len(self.item) + 1), np.int32)
        if sheets.any():
            np.cumsum(sheets, axis=-1, dtype=np.int32, out=running[..., 1:])
        return np.diff(running.take(self._bounds, axis=-1))

    def spread(self, score: Floats) -> Floats:
        """For each item, the distance from its lowest score to its highest. 0 where it has none."""
        lowest, highest = np.full((2, self.n_items), np.nan)
        np.fmin.at(lowest, self.item, score)
        np.fmax.at(highest, self.item, score)
        return np.fmax(highest - lowest, 0)

    def of_sheets(self, of_items: np.ndarray) -> np.ndarray:
        """From a column for each item to one for each sheet."""
        return of_items.take(self.item, axis=1)


def in_blocks(votes: Votes, work: Callable[[Block], Made]) -> list[Made]:
    """No rule looks beyond one item, so memory stays bounded."""
    formula, n_cells = Formula(votes.rubric), max(map(len, votes.ratings)) * len(votes.ratings)
    size = max(1, votes.n_items * _CELLS_A_BLOCK // max(n_cells, _CELLS_A_BLOCK))
    parts = [slice(first, min(first + size, votes.n_items)) for first in range(0, max(votes.n_items, 1), size)]
    return list(in_threads(lambda items: work(Block(votes, formula, items)), parts))
