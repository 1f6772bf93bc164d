"""What is true of each item whoever judges it: its slice, its truth and the generator's answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.evidence import cells
from rubric_pipeline.evidence.cells import EMPTY
from rubric_pipeline.evidence.rows import Rows
from rubric_pipeline.evidence.set_aside import SetAside
from rubric_pipeline.labels.columns import Coded


@dataclass(frozen=True)
class Facts:
    """Each array has an entry for every item, in the order of their ids."""

    slice: Coded
    truth: Ints
    generator_answer: Ints
    generator_mark: Ints
    """As given."""
    generator_correct: Ints
    """As given, or else by comparing its answer with the truth."""
    is_torn: Flags
    """Its rows contradict each other, so it has no ground truth."""

    @property
    def has_ground_truth(self) -> Flags:
        return (self.truth != EMPTY) | (self.generator_mark != EMPTY)


def settle_facts(rows: Rows, aside: SetAside, item_slices: pd.Series) -> Facts:
    """Joins the rows on their item. Those that contradict each other are set aside."""
    item = rows.item.codes
    is_torn = np.zeros(rows.n_items, bool)

    def settle(column: Coded, meaning: Ints | None = None) -> Ints:
        value, differs = one_value(item, column.codes, rows.n_items, meaning)
        aside.add("conflict", (column.codes != EMPTY) & np.append(differs, False)[item], column)
        is_torn[differs] = True
        value[differs] = EMPTY
        return value

    truth = settle(Coded(rows.truth, rows.answers), rows.meaning)
    answer = settle(Coded(rows.generator_answer, rows.answers), rows.meaning)
    mark = settle(Coded(rows.generator_mark, cells.MARKS))
    slices = Coded(settle(rows.slice), rows.slice.values)
    for column in (truth, answer, mark):
        column[is_torn] = EMPTY
    correct = marked(answer, mark, truth, rows.meaning)
    return Facts(_filled(slices, rows, item_slices), truth, answer, mark, correct, is_torn)


def one_value(item: Ints, code: Ints, n_items: int, meaning: Ints | None = None) -> tuple[Ints, Flags]:
    """For each item, the highest of its rows' codes, and whether they differ in meaning."""
    is_given = code != EMPTY
    item, code = item[is_given], code[is_given]
    value = np.full(n_items, EMPTY, code.dtype)
    np.maximum.at(value, item, code)
    differs = np.zeros(n_items, bool)
    differs[item[code != value[item] if meaning is None else meaning[code] != meaning[value[item]]]] = True
    return value, differs


def marked(answer: Ints, mark: Ints, truth: Ints, meaning: Ints) -> Ints:
    """RIGHT, WRONG or EMPTY. A mark that was given overrules the comparison, which free text would fail."""
    can_compare = (mark == EMPTY) & (answer != EMPTY) & (truth != EMPTY)
    return np.where(can_compare, meaning[answer] == meaning[truth], mark)


def _filled(slices: Coded, rows: Rows, item_slices: pd.Series) -> Coded:
    """The evidence's slices, and those of `items` where it gives none. Only slices with a held-out item are listed."""
    listed, names = pd.factorize(item_slices)
    position = pc.index_in(rows.item.values, pa.array(item_slices.index).cast(pa.string())).fill_null(-1).to_numpy()
    fallback = np.append(np.where(listed == EMPTY, EMPTY, listed + len(slices.values)), EMPTY)[position]
    codes = np.where(slices.codes == EMPTY, fallback, slices.codes).astype(np.int32)
    codes[rows.is_development] = EMPTY
    values = pa.concat_arrays([slices.values, pa.array(list(names), pa.string())])
    return Coded.among(codes, values).in_order()
