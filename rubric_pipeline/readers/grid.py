"""A table as the file has it: headers and text cells, with no meaning given to either."""

from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rubric_pipeline.readers.coded import compacted, constant, is_empty

WHOLE = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Batch:
    cells: dict[int, pa.DictionaryArray]
    """By the column's position. Null where a cell is empty."""
    lines: NDArray[np.int32]
    reach: NDArray[np.int32] | None = None
    """If any row is damaged: how many cells each has, 0 for one that cannot be trusted at all, or WHOLE."""

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, position: int) -> pa.DictionaryArray:
        return self.cells[position] if position in self.cells else constant(None, len(self))

    def take(self, rows: NDArray[np.intp]) -> "Batch":
        cells = {position: compacted(column.take(rows)) for position, column in self.cells.items()}
        return Batch(cells, self.lines[rows], None if self.reach is None else self.reach[rows])

    def without_empty_rows(self) -> "Batch":
        if not all(column.null_count for column in self.cells.values()):
            return self
        is_void = np.ones(len(self), bool) if self.reach is None else self.reach == WHOLE
        for column in self.cells.values():
            is_void &= is_empty(column)
        return self.take(np.flatnonzero(~is_void)) if is_void.any() else self


@dataclass(frozen=True)
class Grid:
    headers: dict[int, str]
    """Every column's, by position; the batches hold only the columns that may be needed."""
    batches: list[Batch]
    header_line: int | None = None
    name: str | None = None
    """A sheet's name, or the key of a list in a JSON document."""
    has_decimal_commas: bool = False

    def sample(self, position: int, size: int = 1000) -> list[str]:
        """A column's first cells that are not empty."""
        columns = (batch.column(position).drop_null()[:size].cast(pa.string()) for batch in self.batches)
        return list(islice(chain.from_iterable(column.to_pylist() for column in columns), size))
