"""Evidence rows that do not count, or count only in part."""

import numpy as np
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.evidence.cells import EMPTY, storable
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.tables.labels import INVALID_REASONS, REASONS


class SetAside:
    """Each row's reason, as a position in REASONS, and the cell at fault. The first reason given for a row stands."""

    def __init__(self, n_rows: int) -> None:
        self.reason = np.full(n_rows, EMPTY, np.int8)
        self._cells: list[tuple[Ints, pa.Array]] = []

    def add(self, reason: str, which: Flags | Ints, column: Coded | None = None) -> None:
        """Sets aside the rows that `which` marks or numbers. `column` holds the cell at fault for every row."""
        rows = np.flatnonzero(which) if which.dtype == bool else np.asarray(which, np.intp)
        # Two truths are a fault even in rows whose other cells come from other conditions.
        is_open = ~self.is_invalid() if reason == "conflict" else ~self.is_any()
        rows = rows[is_open[rows]]
        self.reason[rows] = REASONS.index(reason)
        if column is not None:
            self._cells.append((rows, Coded(column.codes[rows], column.values).texts()))

    def is_any(self) -> Flags:
        return self.reason != EMPTY

    def is_for(self, reason: str) -> Flags:
        return self.reason == REASONS.index(reason)

    def is_invalid(self) -> Flags:
        return np.array([*(reason in INVALID_REASONS for reason in REASONS), False])[self.reason]

    def values(self) -> Coded:
        """The cell at fault in every row that has one."""
        texts = pa.chunked_array([texts for _, texts in self._cells], pa.string()).combine_chunks()
        position, start = np.full(len(self.reason), EMPTY, np.int32), 0
        for rows, _ in self._cells:
            position[rows] = np.arange(start, start := start + len(rows))
        return Coded.among(position, storable(texts))
