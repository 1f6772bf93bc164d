"""What is wrong with the evidence as a whole: the rows set aside, and the faults that stop a run."""

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, flags_at
from rubric_pipeline.errors import refusal
from rubric_pipeline.evidence.cells import EMPTY
from rubric_pipeline.evidence.rows import Rows
from rubric_pipeline.evidence.set_aside import SetAside
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.phrases import examples
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.labels import EXCLUDED_LABELS, REASONS


def excluded_rows(rows: Rows, aside: SetAside) -> pd.DataFrame:
    """The rows set aside, in the order read."""
    which = np.flatnonzero(aside.is_any())
    is_named = rows.judge.map(bool, False, bool)
    return frame(
        EXCLUDED_LABELS,
        {
            "input": pd.Categorical.from_codes(np.zeros(len(which), np.int8), ["evidence"]),
            "file": rows.file.categorical(which),
            "line": rows.line[which],
            "reason": pd.Categorical.from_codes(aside.reason[which], REASONS),
            "item_id": rows.item.categorical(which),
            "grader_id": Coded(np.where(is_named, rows.judge.codes, EMPTY), rows.judge.values).categorical(which),
            "value": aside.values().categorical(which),
        },
    )


def unmatched_sources(rows: Rows) -> list[dict[str, str]]:
    """A notice for each source with items that no other has. Raises if it shares none at all."""
    sources = [source for source in np.unique(rows.source) if (rows.item.codes[rows.source == source] != EMPTY).any()]
    if len(sources) < 2:
        return []
    has_item = np.array([flags_at(rows.item.codes[rows.source == source], rows.n_items) for source in sources])
    n_sources = has_item.sum(axis=0)
    notices = []
    for has, source in zip(has_item, sources, strict=True):
        file = rows.file.listed[rows.file.codes[np.argmax(rows.source == source)]]
        is_alone = has & (n_sources == 1)
        if is_alone.sum() == has.sum():
            message = (
                f"it shares no item with the other sources of evidence. Its ids are like {_examples(rows, has)}, "
                f"and theirs like {_examples(rows, ~has)}."
            )
            remedy = "Sources are joined on `item_id`. Make the ids match, or name parts of one set with one glob."
            raise refusal(file, message, remedy)
        if is_alone.any():
            message = (
                f"{is_alone.sum():,} of the {has.sum():,} items of {file} are in no other source of evidence, "
                f"such as {_examples(rows, is_alone)}."
            )
            notices.append({"kind": "unmatched_ids", "message": message})
    return notices


def _examples(rows: Rows, which: Flags) -> str:
    return examples(rows.item.values.filter(which))
