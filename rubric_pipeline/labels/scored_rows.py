"""Rows of labels, gold or decisions, each either kept or given the reason that it is not."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints, narrowest, stable_order
from rubric_pipeline.config.rubric import Dimension
from rubric_pipeline.config.source import Role
from rubric_pipeline.labels import repeats
from rubric_pipeline.labels.columns import NO_TIME, Coded, combinations, microseconds
from rubric_pipeline.labels.hashes import part
from rubric_pipeline.labels.meaning import Kind, Meanings, Standing
from rubric_pipeline.labels.sheaf import Sheaf
from rubric_pipeline.labels.standings import attribute
from rubric_pipeline.readers.cells import slug
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.labels import EXCLUDED_LABELS, REASONS

KEPT = -1
_FIELDS = ("item_id", "grader_id", "dimension", "score", "value", "note", "reason", "rubric_version", "model")
ITEM_REF = "id:"
"""Starts the `item_ref` of queue.csv: the id, percent-encoded, in a form that no spreadsheet takes for a number."""


@dataclass(frozen=True)
class Answers:
    """The rows that stand on one dimension, sorted by item and grader."""

    scored: Ints
    not_applicable: Ints


class ScoredRows:
    def __init__(self, plan: Plan, role: Role) -> None:
        # With no evaluator file to freeze a model in, each observed model is a grader of its own.
        splits_models = plan.configuration.project.is_loose
        self._plan, self._evaluator = plan, plan.configuration.evaluator
        self.sheaf = sheaf = Sheaf(plan, role)
        self.item, self.written_grader, self.dimension, self.score, self.value, self.note, as_read, version, model = (
            sheaf.columns(*_FIELDS)
        )
        self.grader, self.time = self.written_grader, sheaf.times("time")
        if role == "decisions":
            refs, adjudicators = sheaf.columns("item_ref", "decided_by")
            self.item = _prefer(_decoded(refs), self.item)
            self.written_grader = self.grader = _prefer(adjudicators, self.grader)
        sheaf.tables.clear()

        is_excluded = self._by_excluded_graders() if role == "labels" else np.False_
        if role == "labels":
            self.grader = _by_model(self.grader, model) if splits_models else self._merged_graders()
        if role != "labels" or splits_models:
            model = model.with_values(pa.nulls(len(model.values), pa.string()))
        elif is_excluded.any():
            model = Coded(np.where(is_excluded, -1, model.codes), model.values)

        self.reason = np.full(sheaf.n_rows, KEPT, np.int8)
        reason_read = as_read.map(REASONS.index, KEPT, np.int8)
        self._set_aside_other_conditions(version, model, reason_read == REASONS.index("blank"))
        self.exclude(is_excluded, "excluded_grader")
        self._exclude_faults(reason_read)

    def exclude(self, rows: Flags | np.bool_, reason: str) -> None:
        """Gives the reason to those of `rows` that have none yet."""
        if rows.any():
            self.reason[rows & (self.reason == KEPT)] = REASONS.index(reason)

    def having(self, *reasons: str | None) -> Flags:
        """The rows with one of the reasons. None stands for those that are kept."""
        codes = [KEPT if reason is None else REASONS.index(reason) for reason in reasons]
        return reduce(np.logical_or, (self.reason == code for code in codes))

    def answers(self, dimension: Dimension, item: Ints, grader: Ints) -> Answers:
        """Settles repeats on a dimension. `item` and `grader` number each row's ids, from -1 for none."""
        rows = np.flatnonzero(self.dimension.having(dimension.key) & self.having(None, "not_applicable"))
        cell = item[rows].astype(np.int64) * (int(grader.max(initial=0)) + 2) + grader[rows] + 1
        order = stable_order(cell)
        rows, cell = rows[order].astype(narrowest(len(self.reason))), cell[order]
        is_next_same = cell[1:] == cell[:-1]
        if is_next_same.any():
            again = np.append(is_next_same, False) | np.append(False, is_next_same)
            self._settle(rows[again], cell[again])
        reason = self.reason[rows]
        return Answers(rows[reason == KEPT], rows[reason == REASONS.index("not_applicable")])

    def scores(self, rows: Ints) -> Any:
        return self.score.spread(self.score.values.to_numpy(), np.nan, rows)

    def excluded(self) -> pd.DataFrame:
        rows = np.flatnonzero(self.reason != KEPT)
        columns = {
            "input": pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [self.sheaf.role]),
            "file": self.sheaf.file_of(rows),
            "line": self.sheaf.lines_of(rows),
            "reason": pd.Categorical.from_codes(self.reason[rows], REASONS),
            "item_id": self.item.categorical(rows),
            "grader_id": self.written_grader.categorical(rows),
            "dimension": self.dimension.categorical(rows),
            "value": self.value.categorical(rows),
        }
        return frame(EXCLUDED_LABELS, columns)

    def _by_excluded_graders(self) -> Flags | np.bool_:
        """A rule on a grader also holds for the ids that are merged into them. A row with no time may be late."""
        rules, never = self._evaluator.graders, np.iinfo(np.int64).max
        if not rules:
            return np.False_

        def since(grader: str | None) -> int:
            if (rule := rules.get(grader or "")) is None:
                return never
            own = NO_TIME if rule.exclude else microseconds(rule.exclude_from) if rule.exclude_from else never
            return min(own, since(rule.same_as))

        start = self.grader.map(since, never, np.int64)
        return (start != never) & ((self.time >= start) | (self.time == NO_TIME))

    def _merged_graders(self) -> Coded:
        merged = {grader: rule.same_as for grader, rule in self._evaluator.graders.items() if rule.same_as}
        return self.grader.with_values(pa.array([merged.get(each, each) for each in self.grader.listed], pa.string()))

    def _set_aside_other_conditions(self, version: Coded, model: Coded, is_blank: Flags) -> None:
        history = self._plan.history
        models = {name for each in history.known.values() for name in each.models if self.sheaf.role == "labels"}
        named = [each if each in models or len(model.values) else None for each in self.grader.listed]
        who = self.grader.with_values(pa.array(named, pa.string()))
        kind, found = combinations([who, self.dimension, version, model])
        meanings = Meanings(history, [Kind(*each) for each in found])  # type: ignore[arg-type]
        slugs = pa.array([slug(each) for each in self.dimension.listed], pa.string())
        identity = [part(self.item), part(self.written_grader), part(self.dimension, slugs)]
        self.attributed = attribute(
            self.sheaf,
            identity,
            [part(self.score)],
            self.time,
            [self.item, self.written_grader],
            kind,
            [meanings],
            is_blank,
        )
        (standing,) = self.attributed.standings
        self.attributed.standings.clear()
        self.unfrozen = meanings.unfrozen(kind, standing)
        self.exclude((standing != Standing.SAME) & (standing != Standing.IMPOSSIBLE), "other_conditions")

    def _exclude_faults(self, as_read: Ints) -> None:
        rubric = self._plan.configuration.rubric
        lacks_id = _is_blank(self.item) | (self.sheaf.role == "labels" and _is_blank(self.grader))
        is_known = self.dimension.map(lambda key: rubric is not None and key in rubric.keys, False, bool)
        self.exclude(as_read == REASONS.index("unreadable"), "unreadable")
        self.exclude(as_read == REASONS.index("blank"), "blank")
        self.exclude(lacks_id, "missing_id")
        self.exclude(~is_known, "unknown_dimension")
        np.copyto(self.reason, as_read, where=self.reason == KEPT)
        scores = self.score.values.to_numpy()
        for dimension in rubric.dimensions if rubric else []:
            points = dimension.points
            is_on = (
                (scores >= points[0]) & (scores <= points[-1]) if dimension.is_continuous else np.isin(scores, points)
            )
            if not is_on.all():
                self.exclude(self.dimension.having(dimension.key) & ~self.score.spread(is_on, True), "off_scale")

    def _settle(self, rows: Ints, cell: Ints) -> None:
        with_note = self.note.spread(pc.rank(self.note.values).to_numpy(), 0, rows)
        answer = np.nan_to_num(self.scores(rows), nan=np.inf)
        outcome = repeats.settle(cell, answer, self.time[rows], with_note, self._evaluator.repeats == "last")
        for code, reason in enumerate(repeats.OUTCOMES):
            if reason:
                self.reason[rows[outcome == code]] = REASONS.index(reason)


def _is_blank(ids: Coded) -> Flags:
    return ids.spread(pc.equal(pc.utf8_trim_whitespace(ids.values), "").to_numpy(zero_copy_only=False), True)


def _decoded(refs: Coded) -> Coded:
    ids = [unquote(ref.removeprefix(ITEM_REF)) if ref.startswith(ITEM_REF) else None for ref in refs.listed]
    return refs.with_values(pa.array(ids, pa.string()))


def _prefer(first: Coded, second: Coded) -> Coded:
    """`first`, and `second` where it is empty."""
    codes = np.where(first.codes >= 0, first.codes.astype(np.int64) + len(second.values), second.codes)
    return Coded.among(codes, pa.concat_arrays([second.values, first.values]))


def _by_model(grader: Coded, model: Coded) -> Coded:
    """Where one id covers several snapshots, each becomes `id@snapshot`."""
    if not len(model.values):
        return grader
    codes, pairs = combinations([grader, model])
    n_snapshots = Counter(name for name, snapshot in pairs if snapshot)
    names = [f"{name}@{snapshot}" if name and snapshot and n_snapshots[name] > 1 else name for name, snapshot in pairs]
    return Coded.among(codes, pa.array(names, pa.string()))
