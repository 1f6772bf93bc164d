"""What `items` says about each item."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Ints
from rubric_pipeline.labels.columns import Coded, index_of
from rubric_pipeline.labels.sheaf import Sheaf
from rubric_pipeline.records.plan import Plan


class Items:
    def __init__(self, plan: Plan) -> None:
        self.sheaf = Sheaf(plan, "items")
        self._item, slices, texts = self.sheaf.columns("item_id", "slice", "text")
        self.ids = self._item.values
        self._slice, self._text = self._for_each_item(slices), self._for_each_item(texts)
        if len(differing := self._differing(slices)):
            message = f'the item "{self.ids[self._item.codes[differing[0]]]}" is given two values of `slice`.'
            raise self.sheaf.refusal(differing[0], message, "Keep one.")
        refuse_unreadable(self.sheaf)
        self.sheaf.tables.clear()

    def slices(self) -> pd.Series:
        """Each listed item's slice, by its id."""
        has = self._slice.codes >= 0
        return pd.Series(self._slice.categorical(has), index=index_of(self.ids.filter(has))).astype("str")

    def slices_of(self, ids: pa.Array) -> pd.Categorical:
        codes = np.append(self._slice.codes, -1)[self._rows_of(ids)]
        return Coded(codes, self._slice.values).categorical(slice(None))

    def texts_of(self, ids: pa.Array) -> pa.Array:
        return Coded(np.append(self._text.codes, -1)[self._rows_of(ids)], self._text.values).texts()

    def _rows_of(self, ids: pa.Array) -> np.ndarray:
        if not len(self.ids):
            return np.full(len(ids), -1)
        return pc.index_in(ids.cast(pa.string()), self.ids).fill_null(-1).to_numpy()

    def _for_each_item(self, column: Coded) -> Coded:
        """What each item's last row says."""
        rows, codes = self._filled(column), np.full(len(self.ids), -1, column.codes.dtype)
        codes[self._item.codes[rows]] = column.codes[rows]
        return Coded(codes, column.values)

    def _differing(self, slices: Coded) -> Ints:
        rows = self._filled(slices)
        return rows[self._slice.codes[self._item.codes[rows]] != slices.codes[rows]]

    def _filled(self, column: Coded) -> Ints:
        return np.flatnonzero((column.codes >= 0) & (self._item.codes >= 0))


def refuse_unreadable(sheaf: Sheaf) -> None:
    """A lost row of a list of items would silently move an item out of its slice, or into the held-out set."""
    (reason,) = sheaf.columns("reason")
    if len(broken := np.flatnonzero(reason.having("unreadable"))):
        remedy = "Give it as many cells as the header, and put text that holds a comma in quotes."
        raise sheaf.refusal(broken[0], "the row cannot be read.", remedy)
