"""Evidence files, with the conditions of each row's columns settled."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Flags
from rubric_pipeline.labels.columns import Coded, index_of
from rubric_pipeline.labels.evidence_file import EvidenceFile
from rubric_pipeline.labels.hashes import Hashes, distinct, hash_rows, part
from rubric_pipeline.labels.meaning import Kind, Meanings, Standing
from rubric_pipeline.labels.sheaf import Sheaf, combinations
from rubric_pipeline.records.plan import Plan

_TRUTH = ("truth",)
_GENERATOR = ("generator_answer", "generator_correct")
_MODEL = ("evaluator_answer", "evaluator_correct", "evaluator_verdict")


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
        self.attributed = sheaf.attribute(
            [part(self.item), part(named)],
            [part(columns[name]) for name in (*_GENERATOR, *_MODEL)],
            sheaf.times("answered_at"),
            [self.item],
            kind,
            [Meanings(plan.history, kinds), Meanings(plan.history, of_generator)],
        )
        main, generator = self.attributed.standings
        own = judge.having(plan.configuration.evaluator.judge or "") & (main == Standing.SAME)
        item = part(self.item)
        # A blind answer is part of its own hash: writing a revision over a first answer loses that row.
        self._watched = [
            (self._filled[0], [item]),
            (self._filled[1] & (generator == Standing.SAME), [item]),
            (own & (columns["evaluator_answer"].codes >= 0), [item, part(columns["evaluator_answer"])]),
            *((own & (columns[name].codes >= 0), [item]) for name in ("evaluator_correct", "evaluator_verdict")),
        ]
        self.unfrozen: Counter[tuple[str, str]] = Counter()
        for index, n in enumerate(np.bincount(kind[main == Standing.UNFROZEN])):
            self.unfrozen += {(str(found[index][0]), str(found[index][1])): int(n)}
        self.n_set_aside = int(((main != Standing.SAME) & (self._filled[1] | self._filled[2])).sum())
        self.files = [
            EvidenceFile(
                file=file.input.shown,
                source_index=file.input.source_index,
                table=table,
                judge=pd.Categorical.from_codes(judge.codes[file.rows], index_of(judge.values)),
                is_present_generator=generator[file.rows] == Standing.SAME,
                is_present_model=main[file.rows] == Standing.SAME,
            )
            for file, table in zip(sheaf.files, sheaf.tables, strict=True)
        ]

    def row_hashes(self) -> Hashes:
        """For each item, a hash for each thing that is known of it under the present conditions."""
        found = []
        for salt, (has, parts) in enumerate(self._watched):
            rows = np.flatnonzero(has & (self.item.codes >= 0))
            found.append(hash_rows(parts, rows, np.full(len(rows), salt)))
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
