"""The tables that list items: all of them, those revised, and those that the two models differ on."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints, flags_at
from rubric_pipeline.evidence import cells
from rubric_pipeline.evidence.cells import EMPTY, REJECT, RIGHT
from rubric_pipeline.evidence.facts import marked
from rubric_pipeline.evidence.first_answers import UNVERIFIED
from rubric_pipeline.evidence.held_out import HeldOutItems
from rubric_pipeline.labels.columns import Coded
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.evidence import (
    ANSWER_STATES,
    EVIDENCE_DISAGREEMENTS,
    EVIDENCE_ITEMS,
    EVIDENCE_REVISIONS,
    VERDICTS,
)


def listings(items: HeldOutItems) -> Tables:
    """`evidence_items`, `evidence_disagreements` and `evidence_revisions`, each in the order of the item ids."""
    rows, facts, first = items.rows, items.facts, items.first
    shown = cells.storable(rows.answers)

    def answers(codes: Ints) -> pa.Array:
        return Coded(codes, shown).texts()

    def positions(which: Ints) -> dict[str, Any]:
        return {
            "item_id": rows.item.values.take(which),
            "slice": facts.slice.categorical(which),
            "truth": answers(facts.truth[which]),
            "generator_answer": answers(facts.generator_answer[which]),
            "generator_correct": _flags(facts.generator_correct[which]),
            "evaluator_answer": answers(first.answer[which]),
            "evaluator_correct": _flags(first.correct[which]),
            "evaluator_verdict": pd.Categorical.from_codes(first.verdict[which], VERDICTS),
        }

    held = np.flatnonzero(~rows.is_development)
    later = first.revisions[np.lexsort((rows.answered_at[first.revisions], rows.item.codes[first.revisions]))]
    revised = rows.item.codes[later]
    per_item = positions(held) | {
        "has_ground_truth": items.has_ground_truth[held],
        "answer_state": pd.Categorical.from_codes(first.state[held], ANSWER_STATES),
        "same_wrong_answer": pd.arrays.BooleanArray(
            items.is_same_answer[held], ~(items.are_both_wrong & items.can_compare_answers)[held]
        ),
        "confidence": Coded(first.confidence, rows.confidence.values).spread(rows.confidence.values, np.nan, held),
        "answered_at": first.answered_at[held].view("datetime64[us]"),
        "revealed_at": first.revealed_at[held].view("datetime64[us]"),
        "is_revised": flags_at(revised, rows.n_items)[held],
    }

    differing = np.flatnonzero(_differs(items))
    resolutions = Coded(first.resolution[differing], cells.storable(rows.resolution.values))
    disagreements = positions(differing) | {"resolution_ref": resolutions.texts()}

    new, generators = rows.meaning[rows.answer[later]], rows.meaning[facts.generator_answer[revised]]
    revisions = {
        "item_id": rows.item.values.take(revised),
        "file": rows.file.categorical(later),
        "line": rows.line[later],
        "first_answer": answers(first.answer[revised]),
        "first_correct": _flags(first.first_correct[revised]),
        "revised_answer": answers(rows.answer[later]),
        "revised_correct": _flags(marked(rows.answer[later], rows.mark[later], facts.truth[revised], rows.meaning)),
        "adopts_generator_answer": (new != EMPTY) & (new == generators) & ~items.is_same_answer[revised],
        "first_verdict": pd.Categorical.from_codes(first.verdict[revised], VERDICTS),
        "revised_verdict": pd.Categorical.from_codes(rows.verdict[later], VERDICTS),
        "revised_at": rows.answered_at[later].view("datetime64[us]"),
    }
    return {
        "evidence_items": frame(EVIDENCE_ITEMS, per_item),
        "evidence_disagreements": frame(EVIDENCE_DISAGREEMENTS, disagreements),
        "evidence_revisions": frame(EVIDENCE_REVISIONS, revisions),
    }


def _differs(items: HeldOutItems) -> Flags:
    generator, evaluator = items.facts.generator_correct, items.first.correct
    marks_differ = (generator != EMPTY) & (evaluator != EMPTY) & (generator != evaluator)
    # Free text can be right in two wordings.
    texts_differ = items.can_compare_answers & ~items.is_same_answer & ~((generator == RIGHT) & (evaluator == RIGHT))
    return marks_differ | (texts_differ & (items.first.state <= UNVERIFIED)) | (items.first.verdict == REJECT)


def _flags(marks: Ints) -> pd.arrays.BooleanArray:
    return pd.arrays.BooleanArray(marks == RIGHT, marks == EMPTY)
