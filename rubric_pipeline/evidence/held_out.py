"""The held-out items as the evaluator met them: the one view that every table of evidence is made from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints, flags_at
from rubric_pipeline.evidence.cells import EMPTY, WRONG
from rubric_pipeline.evidence.facts import Facts
from rubric_pipeline.evidence.first_answers import FirstAnswers
from rubric_pipeline.evidence.rows import Rows
from rubric_pipeline.labels.columns import Coded


@dataclass(frozen=True)
class HeldOutItems:
    """Arrays have an entry for every item of `rows`. Development items have nothing but their id."""

    rows: Rows
    facts: Facts
    first: FirstAnswers
    abstentions: str
    is_of_other_conditions: Flags
    """For each row."""

    @cached_property
    def was_given(self) -> Flags:
        """An item that only an earlier configuration's rows name was never put to this one."""
        return flags_at(self.rows.item.codes[~self.is_of_other_conditions], self.rows.n_items)

    @cached_property
    def has_ground_truth(self) -> Flags:
        return self.facts.has_ground_truth | (self.first.first_correct != EMPTY)

    @cached_property
    def can_compare_answers(self) -> Flags:
        return (self.facts.generator_answer != EMPTY) & (self.first.answer != EMPTY)

    @cached_property
    def is_same_answer(self) -> Flags:
        meaning = self.rows.meaning
        return self.can_compare_answers & (meaning[self.facts.generator_answer] == meaning[self.first.answer])

    @cached_property
    def are_both_wrong(self) -> Flags:
        """Both answered, and wrongly. An abstention is not an answer here, whatever it counts as."""
        return (self.facts.generator_correct == WRONG) & (self.first.correct == WRONG)

    def digest_of_ids(self) -> str:
        return _digest(self.rows.item.values.filter(~self.rows.is_development))

    def digest_of_ground_truth(self) -> str | None:
        """It covers nothing that the evaluator said, so that two evaluators checked on one truth have one digest."""
        truth, mark = self.facts.truth, self.facts.generator_mark
        which = np.flatnonzero((truth != EMPTY) | (mark != EMPTY))
        if not len(which):
            return None
        truths = Coded(truth[which], self.rows.answers).texts().fill_null("")
        return _digest(self.rows.item.values.take(which), truths, marks=mark[which])


def _digest(*columns: pa.Array, marks: Ints | None = None) -> str:
    """Lengths go in with the bytes, so that no two lists of texts run together alike. No column may be a slice."""
    digest = hashlib.sha256()
    for texts in columns:
        lengths = pc.binary_length(texts).to_numpy().astype("<i4")
        digest.update(lengths)
        digest.update(memoryview(texts.buffers()[2] or b"")[: lengths.sum()])
    if marks is not None:
        digest.update(marks.astype(np.int8).data)
    return digest.hexdigest()
