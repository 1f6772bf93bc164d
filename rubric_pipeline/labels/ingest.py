"""Reads every input of a run, and decides which rows count."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.errors import Problems
from rubric_pipeline.labels import notices
from rubric_pipeline.labels.assemble import Settled, assemble, label_tables
from rubric_pipeline.labels.columns import not_among
from rubric_pipeline.labels.evidence_rows import EvidenceFiles, EvidenceRows
from rubric_pipeline.labels.exclusions import refuse_too_many_invalid
from rubric_pipeline.labels.hashes import distinct, hash_values, numbered
from rubric_pipeline.labels.items import Items, refuse_unreadable
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.labels.lost_rows import lost_rows
from rubric_pipeline.labels.registration import InForce, rules_in_force
from rubric_pipeline.labels.scored_rows import ScoredRows
from rubric_pipeline.labels.sheaf import ReadFile, Sheaf
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.records.store import Addition
from rubric_pipeline.tables.declare import Tables, frame, merged
from rubric_pipeline.tables.labels import INPUTS, NOTICES


@dataclass(frozen=True)
class Graded:
    """The labels, and what else is known of their items and graders."""

    labels: Labels
    slice: pd.Categorical
    """For each item."""
    is_held_out: Flags
    n_failed: Ints
    """For each grader."""


@dataclass(frozen=True)
class Ingested:
    plan: Plan
    graded: Graded | None
    """None for an evaluator with held-out evidence alone."""
    evidence: EvidenceFiles
    items: Items
    in_force: InForce
    unfrozen: Counter[tuple[str, str]]
    """Rows by grader and snapshot, where no configuration has frozen the snapshot."""
    lost: dict[str, int]
    files: list[ReadFile]
    tables: Tables
    additions: list[Addition]
    """What publishing this run adds to the records."""


def ingest(plan: Plan, problems: Problems | None = None) -> Ingested:
    """Given `problems`, too many invalid rows are noted there and stop nothing."""
    rubric, history = plan.configuration.rubric, plan.history
    with Problems() as unread:
        with unread.gather():
            labels = ScoredRows(plan, "labels")
        with unread.gather():
            gold = ScoredRows(plan, "gold")
        with unread.gather():
            decisions = ScoredRows(plan, "decisions")
        with unread.gather():
            evidence = EvidenceRows(plan)
        with unread.gather():
            items = Items(plan)
        refuse_unreadable(development := Sheaf(plan, "development"))

    of_gold_alone = not_among(gold.item.values, evidence.item.values)
    with_truth = pa.concat_arrays([of_gold_alone, evidence.item.values])
    hashes = np.concatenate([hash_values(of_gold_alone), evidence.item_hashes])
    in_force = rules_in_force(history, with_truth, hashes, development.columns("item_id")[0].values)
    gold.exclude(gold.item.numbers_in(in_force.development) >= 0, "development")
    set_aside: dict[str, int] = {
        rows.sheaf.role: int(rows.having("other_conditions").sum()) for rows in (labels, gold, decisions)
    }
    has_times = any("time" in file.understood.columns for file in labels.sheaf.files)
    attributed = [labels.attributed, gold.attributed, decisions.attributed, evidence.attributed]
    keys = {key for each in attributed for key in each.keys_set_aside}
    found = list(notices.set_aside(history, {**set_aside, "evidence": evidence.n_set_aside}, keys, has_times))
    found += [{"kind": "looser_rule", "message": message} for message in in_force.overruled]

    graded, tables, row_hashes = None, [], {"evidence": evidence.row_hashes()}
    if rubric:
        settled, settled_gold, ruled = (Settled.of(rows, rubric) for rows in (labels, gold, decisions))
        # Gold that is contradicted is lost. A contradicted ruling only sends its item back to the queue.
        row_hashes["gold"] = numbered(settled_gold.cell_hashes("development"))
        row_hashes["decisions"] = distinct(ruled.cell_hashes("conflict"))
        built = assemble(rubric, settled, settled_gold, ruled, frozenset(history.present.models))
        held_out = not_among(with_truth, in_force.development)
        failed = settled.grader[labels.having("no_grade")]
        graded = Graded(
            labels=built,
            slice=items.slices_of(settled.items),
            is_held_out=pc.is_in(settled.items, held_out).to_numpy(zero_copy_only=False),
            n_failed=np.bincount(failed, minlength=len(settled.graders)),
        )
        kept = label_tables(built, settled, ruled)
        excluded = {rows: rows.excluded() for rows in (labels, gold, decisions)}
        tables = [kept, *({"excluded_labels": each} for each in excluded.values())]
        for rows in (labels, gold):
            with problems.gather() if problems else nullcontext():
                refuse_too_many_invalid(plan.configuration, excluded[rows], rows.sheaf.n_rows)
        found += [*notices.awaiting(built), *notices.on_decisions(kept["decisions"], excluded[decisions])]
        for role, ids in (("gold", settled_gold.items), ("decisions", ruled.items)):
            found += notices.unmatched(role, ids, settled.items)
        found += [*notices.similar("item", settled.items), *notices.similar("grader", settled.graders)]
        found += notices.unknown_graders(plan.configuration, labels.written_grader.listed, bool(evidence.sheaf.files))

    lost, seen = lost_rows(history, row_hashes)
    sheaves = (labels.sheaf, gold.sheaf, decisions.sheaf, items.sheaf, development, evidence.sheaf)
    files = [file for sheaf in sheaves for file in sheaf.files]
    read = [addition for each in attributed for addition in each.additions]
    return Ingested(
        plan=plan,
        graded=graded,
        evidence=evidence.files,
        items=items,
        in_force=in_force,
        unfrozen=labels.unfrozen + evidence.unfrozen,
        lost=lost,
        files=files,
        tables=merged([*tables, {"inputs": _inputs(files), "notices": frame(NOTICES, found)}]),
        additions=[*read, *in_force.additions, *seen],
    )


def _inputs(files: list[ReadFile]) -> pd.DataFrame:
    rows = [
        {
            "input": file.input.role,
            "file": file.input.shown,
            "digest": file.digest,
            "format": file.understood.format,
            "layout": file.understood.layout,
            "n_rows": file.rows.stop - file.rows.start,
        }
        for file in files
    ]
    return frame(INPUTS, rows)
