"""What `items` says about each item."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.errors import refusal
from rubric_pipeline.labels.columns import Coded, index_of
from rubric_pipeline.labels.sheaf import Sheaf
from rubric_pipeline.records.plan import Plan


class Items:
    def __init__(self, plan: Plan) -> None:
        self.sheaf = Sheaf(plan, "items")
        self._item = self.sheaf.take("item_id")
        self.ids = self._item.values
        self._slice = self._for_each_item("slice", must_agree=True)
        self._text = self._for_each_item("text", must_agree=False)
        refuse_unreadable(self.sheaf)

    def slices(self) -> pd.Series:
        """Each listed item's slice, by its id."""
        has = self._slice.codes >= 0
        return pd.Series(self._slice.categorical(has), index=index_of(self.ids.filter(has))).astype("str")

    def slices_of(self, ids: pa.Array) -> pd.Categorical:
        codes = np.append(self._slice.codes, -1)[self._rows_of(ids)]
        return Coded(codes, self._slice.values).categorical(slice(None))

    def texts_of(self, ids: pa.Array) -> pa.Array:
        codes = np.append(self._text.codes, -1)[self._rows_of(ids)]
        return self._text.values.take(pa.array(codes, mask=codes < 0))

    def _rows_of(self, ids: pa.Array) -> np.ndarray:
        if not len(self.ids):
            return np.full(len(ids), -1)
        return pc.index_in(ids.cast(pa.string()), self.ids).fill_null(-1).to_numpy()

    def _for_each_item(self, name: str, must_agree: bool) -> Coded:
        column = self.sheaf.take(name)
        rows = np.flatnonzero((column.codes >= 0) & (self._item.codes >= 0))
        codes = np.full(len(self.ids), -1, column.codes.dtype)
        codes[self._item.codes[rows]] = column.codes[rows]
        differing = rows[codes[self._item.codes[rows]] != column.codes[rows]][:1]
        if must_agree and len(differing):
            message = f'the item "{self.ids[self._item.codes[differing[0]]]}" is given two values of `{name}`.'
            raise refusal(self.sheaf.file_of(differing)[0], message, "Keep one.", int(self.sheaf.line[differing[0]]))
        return Coded(codes, column.values)


def refuse_unreadable(sheaf: Sheaf) -> None:
    """A lost row of a list of items would silently move an item out of its slice, or into the held-out set."""
    reason = sheaf.take("reason")
    broken = np.flatnonzero(reason.map(lambda each: each == "unreadable", False, bool))[:1]
    if len(broken):
        remedy = "Give it as many cells as the header, and put text that holds a comma in quotes."
        raise refusal(sheaf.file_of(broken)[0], "the row cannot be read.", remedy, int(sheaf.line[broken[0]]))
