"""Evidence files, with the conditions of each row's columns settled."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rubric_pipeline.arrays import Flags
from rubric_pipeline.labels.columns import Coded, combinations
from rubric_pipeline.labels.hashes import Hashes, distinct, hash_rows, part
from rubric_pipeline.labels.meaning import Kind, Meanings, Standing
from rubric_pipeline.labels.sheaf import Sheaf
from rubric_pipeline.labels.standings import attribute
from rubric_pipeline.records.plan import Plan

_TRUTH = ("truth",)
_GENERATOR = ("generator_answer", "generator_correct")
_MODEL = ("evaluator_answer", "evaluator_correct", "evaluator_verdict")


@dataclass(frozen=True)
class EvidenceFiles:
    """The lists have an entry for each file. The rest have one for each row, with the files end to end."""

    names: list[str]
    sources: list[int]
    """Which of `held_out.evidence`'s sources named the file."""
    tables: list[pa.Table]
    """As the reader gave them."""
    item: Coded
    judge: Coded
    """Whose answer and verdict the row holds: a grader id, or "" where the evaluator names no model."""
    is_present_generator: Flags
    """Where False, the row's `generator_*` columns come from other conditions and must not count."""
    is_present_model: Flags
    """Where False, no column may count but `item_id`, `truth`, `slice` and `generator_*`."""


class EvidenceRows:
    def __init__(self, plan: Plan) -> None:
        self.sheaf = sheaf = Sheaf(plan, "evidence")
        said = (*_TRUTH, *_GENERATOR, *_MODEL)
        self.item, snapshot, named, *cells = sheaf.columns("item_id", "model", "grader_id", *said)
        columns = dict(zip(said, cells, strict=True))
        self._filled = [
            np.any([columns[n].codes >= 0 for n in names], axis=0) for names in (_TRUTH, _GENERATOR, _MODEL)
        ]

        judge = _judges(plan, named, snapshot)
        facet = Coded(self._facets(), pa.array(["truth", "generator", "answer"]))
        kind, found = combinations([judge, snapshot, facet])
        kinds = [Kind(grader=who or None, snapshot=model, facet=str(of)) for who, model, of in found]
        of_generator = [replace(each, snapshot=None, facet="generator") for each in kinds]
        item, meanings = part(self.item), Meanings(plan.history, kinds)
        self.item_hashes = item[0][:-1]
        """Of each of the values of `item`."""
        self.attributed = attribute(
            sheaf,
            [item, part(named)],
            [part(columns[name]) for name in (*_GENERATOR, *_MODEL)],
            sheaf.times("answered_at"),
            [self.item],
            kind,
            [meanings, Meanings(plan.history, of_generator)],
        )
        main, generator = self.attributed.standings
        own = judge.having(plan.configuration.evaluator.judge or "") & (main == Standing.SAME)
        # A blind answer is part of its own hash: writing a revision over a first answer loses that row.
        self._watched = [
            (self._filled[0], [item]),
            (self._filled[1] & (generator == Standing.SAME), [item]),
            (own & (columns["evaluator_answer"].codes >= 0), [item, part(columns["evaluator_answer"])]),
            *((own & (columns[name].codes >= 0), [item]) for name in ("evaluator_correct", "evaluator_verdict")),
        ]
        self.unfrozen = meanings.unfrozen(kind, main)
        self.n_set_aside = int(((main != Standing.SAME) & (self._filled[1] | self._filled[2])).sum())
        self.files = EvidenceFiles(
            names=[file.input.shown for file in sheaf.files],
            sources=[file.input.source_index for file in sheaf.files],
            tables=sheaf.tables,
            item=self.item,
            judge=judge,
            is_present_generator=generator == Standing.SAME,
            is_present_model=main == Standing.SAME,
        )

    def row_hashes(self) -> Hashes:
        """For each item, a hash for each thing that is known of it under the present conditions."""
        found = []
        for salt, (has, parts) in enumerate(self._watched):
            rows = np.flatnonzero(has & (self.item.codes >= 0))
            found.append(hash_rows(parts, rows, np.broadcast_to(salt, len(rows))))
        return distinct(np.concatenate(found))

    def _facets(self) -> np.ndarray:
        """A file's rows have the conditions of the most particular of its columns."""
        facets = np.zeros(self.sheaf.n_rows, np.int8)
        for file in self.sheaf.files:
            has: list[Flags] = [filled[file.rows].any() for filled in self._filled]
            facets[file.rows] = 2 if has[2] else 1 if has[1] else 0
        return facets


def _judges(plan: Plan, named: Coded, snapshot: Coded) -> Coded:
    """Whose row each is: the grader that it names, else the model that has its snapshot, else the evaluator's judge."""
    models, judge = plan.history.present.models, plan.configuration.evaluator.judge or ""
    owners = {
        entry.observed_model_snapshot: name for name, entry in sorted(models.items(), key=lambda e: e[0] == judge)
    }
    codes, pairs = combinations([named, snapshot])
    names = pa.array(
        [(name if judge else None) or owners.get(model or "", judge) for name, model in pairs], pa.string()
    )
    return Coded.among(codes, names)
