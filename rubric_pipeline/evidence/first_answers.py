"""One model's first answer and first verdict on each item. What it said later never replaces them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints, flags_at
from rubric_pipeline.evidence import cells
from rubric_pipeline.evidence.cells import ABSTAIN, ACCEPT, EMPTY, REJECT, RIGHT, WRONG
from rubric_pipeline.evidence.facts import Facts, marked, one_value
from rubric_pipeline.evidence.rows import Rows
from rubric_pipeline.evidence.set_aside import SetAside
from rubric_pipeline.labels.columns import NO_TIME, Coded
from rubric_pipeline.tables.evidence import ANSWER_STATES, VERDICTS

BLIND, UNVERIFIED, NOT_BLIND, ABSTAINED, MISSING = range(len(ANSWER_STATES))
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True)
class FirstAnswers:
    """Each array has an entry for every item, but `revisions`."""

    answer: Ints
    state: Ints
    first_correct: Ints
    """Whether the first answer is right, blind or not."""
    verdict: Ints
    abstains_on_verdict: Flags
    confidence: Ints
    answered_at: Ints
    revealed_at: Ints
    resolution: Ints
    revisions: Ints
    """The rows that change a first answer or a first verdict."""
    has_answers: bool
    """Whether the model gave answers, and there is something to mark them by."""
    has_verdicts: bool

    @property
    def correct(self) -> Ints:
        """Whether the blind answer is right."""
        return np.where(self.state <= UNVERIFIED, self.first_correct, np.int8(EMPTY))

    @property
    def is_decided(self) -> Flags:
        return (self.verdict == ACCEPT) | (self.verdict == REJECT)

    def counted_answer(self, abstentions: str, has_ground_truth: Flags) -> Ints:
        """RIGHT, WRONG or EMPTY, once abstentions have been handled."""
        is_penalised = (abstentions == "count_as_wrong" and self.has_answers) & (self.state == ABSTAINED)
        return np.where(is_penalised & has_ground_truth, np.int8(WRONG), self.correct)

    def counted_verdict(self, abstentions: str, generator_correct: Ints) -> Ints:
        """Whether the verdict is RIGHT or WRONG, or EMPTY, once abstentions have been handled."""
        is_penalised = (abstentions == "count_as_wrong" and self.has_verdicts) & self.abstains_on_verdict
        is_right = self.is_decided & ((self.verdict == ACCEPT) == (generator_correct == RIGHT))
        return np.where((self.is_decided | is_penalised) & (generator_correct != EMPTY), is_right, np.int8(EMPTY))


class _Timeline:
    """One model's rows, and the means to find what each item's earliest says."""

    def __init__(self, rows: Rows, own: Ints, aside: SetAside, is_in_order: bool) -> None:
        self.own, self.aside, self.is_in_order, self.n_items = own, aside, is_in_order, rows.n_items
        self.item, self.time = rows.item.codes[own], rows.answered_at[own]
        self.is_torn = np.zeros(rows.n_items, bool)

    def earliest(self, time: Ints, among: Flags) -> Ints:
        among = among & (time != NO_TIME)
        earliest = np.full(self.n_items, _NEVER)
        np.minimum.at(earliest, self.item[among], time[among])
        earliest[earliest == _NEVER] = NO_TIME
        return earliest

    def first(self, column: Coded, among: Flags | bool = True, meaning: Ints | None = None) -> Ints:
        """Each item's first value. Rows that differ and cannot be put in order are a conflict."""
        code = column.codes[self.own]
        is_given = among & (code != EMPTY)
        contends = is_given & ((self.time == NO_TIME) | (self.time == self.earliest(self.time, is_given)[self.item]))
        if self.is_in_order:
            contenders = np.flatnonzero(contends)
            contends[:] = False
            contends[contenders[np.unique(self.item[contenders], return_index=True)[1]]] = True
        value, differs = one_value(self.item[contends], code[contends], self.n_items, meaning)
        self.aside.add("conflict", self.own[contends & differs[self.item]], column)
        self.is_torn |= differs
        return value

    def has(self, is_so: Flags) -> Flags:
        """For each item, whether any of its rows is so."""
        return flags_at(self.item[is_so], self.n_items) & ~self.is_torn


def first_answers(rows: Rows, own: Ints, facts: Facts, aside: SetAside, is_in_order: bool) -> FirstAnswers:
    """The first answers in the rows numbered `own`. With `is_in_order`, rows without a time came in the order read."""
    timeline, meaning = _Timeline(rows, own, aside, is_in_order), rows.meaning
    item, said, said_mark, said_verdict = timeline.item, rows.answer[own], rows.mark[own], rows.verdict[own]
    answer = timeline.first(Coded(rows.answer, rows.answers), meaning=meaning)
    keeps_answer = (said == EMPTY) | (meaning[said] == meaning[answer[item]])
    mark = timeline.first(Coded(rows.mark, cells.MARKS), keeps_answer)
    keeps_answer &= (said_mark == EMPTY) | (said_mark == mark[item])
    confidence = timeline.first(rows.confidence, keeps_answer)
    verdict = timeline.first(Coded(rows.verdict, pa.array(VERDICTS)))
    for column in (answer, mark, confidence, verdict):
        column[timeline.is_torn] = EMPTY
    mark[facts.is_torn] = EMPTY

    is_answer, is_asked = (said != EMPTY) | (said_mark != EMPTY), rows.is_asked_for_answer[own]
    answered_at = timeline.earliest(timeline.time, is_answer & keeps_answer)
    # The times may be in a source of their own.
    answered_at = np.where(answered_at == NO_TIME, timeline.earliest(timeline.time, ~is_asked), answered_at)
    revealed_at = timeline.earliest(rows.revealed_at[own], np.ones(len(own), bool))
    has_answer = timeline.has(is_answer)
    state = np.full(rows.n_items, MISSING, np.int8)
    state[timeline.has(is_asked)] = ABSTAINED
    state[has_answer] = UNVERIFIED
    is_timed = has_answer & (answered_at != NO_TIME) & (revealed_at != NO_TIME)
    state[is_timed] = np.where(answered_at > revealed_at, NOT_BLIND, BLIND)[is_timed]

    changes = ~keeps_answer | ((said_verdict != EMPTY) & (said_verdict != verdict[item]))
    can_be_marked = (facts.truth != EMPTY).any() or (said_mark != EMPTY).any()
    return FirstAnswers(
        answer=answer,
        state=state,
        first_correct=marked(answer, mark, facts.truth, meaning),
        verdict=verdict,
        abstains_on_verdict=timeline.has(rows.is_asked_for_verdict[own]) & ((verdict == EMPTY) | (verdict == ABSTAIN)),
        confidence=confidence,
        answered_at=np.where(has_answer, answered_at, NO_TIME),
        revealed_at=revealed_at,
        resolution=one_value(item, rows.resolution.codes[own], rows.n_items)[0],
        revisions=own[changes & ~timeline.is_torn[item] & ~aside.is_any()[own]],
        has_answers=bool(is_answer.any() and can_be_marked),
        has_verdicts=bool((said_verdict != EMPTY).any()),
    )
