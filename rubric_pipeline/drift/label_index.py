"""Matches an earlier run's labels with this one's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.warehouse.database import Connection

_ROWS_AT_A_TIME = 250_000
_NAMES = ("dimension", "item_id", "grader_id")


class LabelIndex:
    """Finds the row of a label that is given by its ids. Rows are sorted by dimension, item and grader."""

    def __init__(self, labels: Labels, own: pd.DataFrame, connection: Connection) -> None:
        self.dimension, self.item, self.grader = (own[name].array.codes for name in _NAMES)
        self.ids = dict(
            zip(_NAMES, (pd.Index(labels.rubric.keys, dtype="str"), labels.items, labels.graders), strict=True)
        )
        self._connection = connection
        self._kind = np.int32 if len(labels.ratings) * len(labels.items) * len(labels.graders) < 2**31 else np.int64
        self._cells = self._cell(self.dimension, self.item, self.grader)
        for name, ids in self.ids.items():
            numbers = {name: pa.array(ids.array), "number": np.arange(len(ids), dtype=np.int32)}
            connection.register(f"{name}_numbers", pa.table(numbers))

    def rows_of(self, dimension: Ints, item: Ints, grader: Ints) -> tuple[Ints, Flags]:
        """The rows of those that are here, and which those are."""
        cells = self._cell(dimension, item, grader)
        rows = np.searchsorted(self._cells, cells)
        is_here = (self._cells.take(rows, mode="clip") == cells) & (dimension >= 0) & (item >= 0) & (grader >= 0)
        return rows[is_here], is_here

    def matches(self, source: str, value: str) -> Iterator[tuple[Ints, np.ndarray]]:
        """The rows that the previous run's table `source` has too, with its `value` for each, a part at a time."""
        numbers = ", ".join(f"{name}_numbers.number" for name in _NAMES)
        joins = " ".join(f"JOIN {name}_numbers USING ({name})" for name in _NAMES)
        result = self._connection.sql(f"SELECT {numbers}, {value} FROM {source} {joins}")
        for part in result.to_arrow_reader(_ROWS_AT_A_TIME):
            *cell, values = (column.to_numpy() for column in part.columns)
            rows, is_here = self.rows_of(*cell)
            yield rows, values[is_here]

    def _cell(self, dimension: Ints, item: Ints, grader: Ints) -> Ints:
        cell: np.ndarray = dimension.astype(self._kind)
        for name, number in (("item_id", item), ("grader_id", grader)):
            cell *= len(self.ids[name])
            cell += number
        return cell
