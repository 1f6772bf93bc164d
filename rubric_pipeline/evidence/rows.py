"""The rows of every evidence file as one set of arrays, with the cells that must not count made empty."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints, narrowest
from rubric_pipeline.evidence import cells
from rubric_pipeline.evidence.cells import EMPTY, UNREADABLE
from rubric_pipeline.evidence.set_aside import SetAside
from rubric_pipeline.labels.columns import NO_TIME, Coded, times_of
from rubric_pipeline.labels.evidence_rows import EvidenceFiles


@dataclass(frozen=True)
class Rows:
    """Each array has an entry for every row read. Codes are EMPTY, and times NO_TIME, where nothing counts."""

    source: Ints
    file: Coded
    line: Ints
    item: Coded
    judge: Coded
    slice: Coded
    answers: pa.Array
    """What the codes of `truth`, `generator_answer` and `answer` stand for."""
    meaning: Ints
    """Equivalent answers have the same entry."""
    truth: Ints
    generator_answer: Ints
    generator_mark: Ints
    answer: Ints
    mark: Ints
    verdict: Ints
    confidence: Coded
    answered_at: Ints
    revealed_at: Ints
    resolution: Coded
    is_development: Flags
    """For each item, not each row."""
    is_asked_for_answer: Flags
    """The row is the model's, and counts, and has a place for an answer. Left empty, that is an abstention."""
    is_asked_for_verdict: Flags

    @property
    def n_items(self) -> int:
        return len(self.item.values)


def gather(files: EvidenceFiles, equivalence: str, development: pd.Index) -> tuple[Rows, SetAside]:
    """All rows, and which of them are set aside for what they alone show."""
    tables, item = files.tables, files.item.in_order()
    file = np.repeat(np.arange(len(tables), dtype=narrowest(len(tables))), [len(table) for table in tables])
    is_development = np.asarray(pc.is_in(item.values, pa.array(development, pa.string())))
    (truth, generator_answer, answer), answers = cells.answers_of(
        tables, ("truth", "generator_answer", "evaluator_answer")
    )
    written = {
        name: cells.trimmed(Coded.of(tables, name))
        for name in ("generator_correct", "evaluator_correct", "evaluator_verdict")
    }
    generator_mark = cells.words(written["generator_correct"], cells.MARK_WORDS)
    mark = cells.words(written["evaluator_correct"], cells.MARK_WORDS)
    verdict = cells.words(written["evaluator_verdict"], cells.VERDICT_WORDS)
    confidence = Coded.of(tables, "confidence").in_order()
    slices = Coded.of(tables, "slice").in_order()
    resolution = cells.trimmed(Coded.of(tables, "resolution_ref")).in_order()
    answered_at, revealed_at = times_of(tables, "answered_at"), times_of(tables, "revealed_at")

    def has_column(*names: str) -> Flags:
        return np.array([any(name in table.column_names for name in names) for table in tables])[file]

    is_present_generator, is_present_model = files.is_present_generator, files.is_present_model
    asks_answer, asks_verdict = has_column("evaluator_answer", "evaluator_correct"), has_column("evaluator_verdict")
    is_other = ~is_present_generator & has_column("generator_answer", "generator_correct")
    is_other |= ~is_present_model & (asks_answer | asks_verdict | has_column("confidence", "answered_at"))

    aside = SetAside(len(file))
    in_development = item.spread(is_development, False)
    aside.add("development", in_development)
    aside.add("other_conditions", is_other)
    found = Coded.of(tables, "reason")
    for code, reason in enumerate(found.listed):
        aside.add(reason, found.codes == code)
    aside.add("missing_id", item.codes == EMPTY)
    is_void = is_present_generator & (generator_mark == UNREADABLE)
    aside.add("unreadable", is_void, written["generator_correct"])
    aside.add("unreadable", mark == UNREADABLE, written["evaluator_correct"])
    aside.add("unreadable", verdict == UNREADABLE, written["evaluator_verdict"])
    level = confidence.values.to_numpy()
    aside.add("off_scale", confidence.spread((level < 0) | (level > 1), False), confidence)

    # A row whose verdict cannot be read still says what is true of its item. So the item counts as missing, and a
    # judge cannot lose its hard items by failing on them. A row that the reader found damaged says nothing, because
    # its cells may have shifted.
    is_void |= in_development | (item.codes == EMPTY) | found.having("unreadable")
    is_heard = is_present_model & ~is_void & ~aside.is_invalid()
    is_silent = ~is_heard | aside.is_for("no_grade")
    for column in (truth, slices.codes):
        column[is_void] = EMPTY
    for column in (generator_answer, generator_mark):
        column[is_void | ~is_present_generator] = EMPTY
    for column in (answer, mark, verdict, confidence.codes, resolution.codes):
        column[is_silent] = EMPTY
    _empty_abstentions(answers, truth, answer, mark)

    rows = Rows(
        source=np.array(files.sources, np.int16)[file],
        file=Coded.among(file, pa.array(files.names)),
        line=np.concatenate([table["line"].to_numpy() for table in tables]),
        item=item,
        judge=files.judge.in_order(),
        slice=slices,
        answers=answers,
        meaning=cells.meanings(answers, equivalence),
        truth=truth,
        generator_answer=generator_answer,
        generator_mark=generator_mark,
        answer=answer,
        mark=mark,
        verdict=verdict,
        confidence=confidence,
        answered_at=np.where(is_silent, NO_TIME, answered_at),
        revealed_at=np.where(is_present_model & ~is_void, revealed_at, NO_TIME),
        resolution=resolution,
        is_development=is_development,
        is_asked_for_answer=is_heard & asks_answer,
        is_asked_for_verdict=is_heard & asks_verdict,
    )
    aside.add("duplicate", _is_duplicate(rows, ~aside.is_any()))
    return rows, aside


def _empty_abstentions(answers: pa.Array, truth: Ints, answer: Ints, mark: Ints) -> None:
    """The answer `abstain` is no answer, unless there are items to which it is the right one."""
    says_abstain = np.append(pc.equal(pc.utf8_lower(answers), "abstain"), False)
    if not says_abstain[truth].any():
        abstains = says_abstain[answer]
        answer[abstains] = mark[abstains] = EMPTY


def _is_duplicate(rows: Rows, is_kept: Flags) -> Flags:
    """Rows that say nothing but what an earlier row of the same source says."""
    speaker = rows.source.astype(np.int64) * len(rows.judge.values) + rows.judge.codes
    cell = speaker * (rows.n_items + 1) + rows.item.codes
    ordered = np.sort(cell)
    repeated = np.flatnonzero(is_kept & np.isin(cell, ordered[1:][ordered[1:] == ordered[:-1]]))
    columns = (
        *(cell, rows.slice.codes, rows.truth, rows.generator_answer, rows.generator_mark, rows.answer, rows.mark),
        *(rows.verdict, rows.confidence.codes, rows.answered_at, rows.revealed_at, rows.resolution.codes),
    )
    is_duplicate = np.zeros(len(cell), bool)
    is_duplicate[repeated] = pd.DataFrame(dict(enumerate(column[repeated] for column in columns))).duplicated()
    return is_duplicate
