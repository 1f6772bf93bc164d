"""Each grader's own overall score for each item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, Floats, Ints, narrowest
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.scores.block import Block
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.lists import name_lists
from rubric_pipeline.tables.scores import GRADER_SCORES


class Sheets(NamedTuple):
    """Arrays with a column for each item and grader. `gates` has a row for each dimension."""

    item: Ints
    grader: Ints
    raw: Floats
    overall: Floats
    gates: Flags


def score_sheets(block: Block) -> Sheets:
    formula = block.formula
    is_answered = ~np.isnan(block.score) | (block.is_not_applicable & formula.may_not_apply[:, None])
    raw = np.where(is_answered[formula.is_needed].all(axis=0), formula.raw(block.score), np.nan)
    trips = formula.trips(block.score)
    item, grader = (block.item + block.items.start).astype(np.int32), block.grader.astype(narrowest(block.n_graders))
    return Sheets(item, grader, raw, formula.overall(raw, formula.cap(trips)), formula.by_dimension(trips))


def grader_scores(labels: Labels, blocks: Sequence[Sheets]) -> pd.DataFrame:
    sheets = Sheets(*(np.concatenate(each, axis=-1) for each in zip(*blocks, strict=True)))
    columns = {
        "item_id": labels.item_ids(sheets.item),
        "grader_id": labels.grader_ids(sheets.grader),
        "raw": sheets.raw,
        "overall": sheets.overall,
        "gates": name_lists(labels.rubric.keys, sheets.gates),
    }
    return frame(GRADER_SCORES, columns)
