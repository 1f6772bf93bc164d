"""Turns the rows that stand into arrays for each dimension, and into their tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Floats, Ints, flags_at, look_up, narrowest, run_starts
from rubric_pipeline.config.rubric import Dimension, Rubric
from rubric_pipeline.labels.columns import NO_TIME, index_of
from rubric_pipeline.labels.hashes import Hashes, hash_rows, part
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.labels.scored_rows import Answers, ScoredRows
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.labels import DECISIONS, GOLD, LABELS
from rubric_pipeline.threads import for_each, in_threads

_GIVEN = (None, "not_applicable", "no_grade", "blank", "off_scale", "unreadable")
"""A row with one of these reasons shows that its item was put to its grader."""


@dataclass(frozen=True)
class Settled:
    """One role's rows once repeats are settled, with their ids numbered."""

    rows: ScoredRows
    items: pa.Array
    graders: pa.Array
    item: Ints
    grader: Ints
    answers: dict[str, Answers]

    @classmethod
    def of(cls, rows: ScoredRows, rubric: Rubric) -> "Settled":
        is_given = rows.having(*_GIVEN) & (rows.item.codes >= 0)
        given = slice(None) if is_given.all() else is_given
        item, grader = in_threads(lambda ids: ids.in_order(given), (rows.item, rows.grader))
        answers = for_each(lambda dimension: rows.answers(dimension, item.codes, grader.codes), rubric.by_key)
        return cls(rows, item.values, grader.values, item.codes, grader.codes, answers)

    def numbers_in(self, graded: "Settled") -> Ints:
        """Each item's number among those graded, or -1."""
        numbers = np.full(len(self.items), -1, np.int32)
        # The few are hashed, and the many looked up.
        own = pc.index_in(graded.items, self.items).fill_null(-1).to_numpy() if len(self.items) else numbers
        numbers[own[own >= 0]] = np.flatnonzero(own >= 0)
        return numbers

    def ratings(self, dimension: Dimension, n_items: int, numbers: Ints | None = None) -> Ratings:
        """The scores, on those items that `numbers` gives another number, if it is given."""
        rows = self.answers[dimension.key].scored
        item: Ints = look_up(self.item, rows).astype(np.int32, copy=False)
        if numbers is not None:
            item = numbers[item]
            rows, item = rows[item >= 0], item[item >= 0]
        score, values = self.rows.score, np.array(dimension.points)
        if dimension.is_continuous:
            values = np.union1d(values, score.values.to_numpy()[flags_at(score.codes[rows], len(score.values))])
        point = score.spread(np.searchsorted(values, score.values.to_numpy()).astype(np.int32), 0, rows)
        # Gold may name no grader, and is then the work of one.
        grader = look_up(self.grader, rows).astype(np.int32)
        n_graders = len(self.graders) + bool(grader.min(initial=0) < 0)
        grader[grader < 0] = len(self.graders)
        return Ratings(item, grader, point, values, n_items, n_graders, dimension.metric, dimension.is_continuous)

    def cell_hashes(self, *reasons: str) -> Hashes:
        """The item and dimension of each row that stands or has one of `reasons`, sorted."""
        rows = np.flatnonzero(self.rows.having(None, "not_applicable", *reasons))
        return np.sort(hash_rows([part(self.rows.item), part(self.rows.dimension)], rows))


def assemble(rubric: Rubric, labels: Settled, gold: Settled, decisions: Settled, models: frozenset[str]) -> Labels:
    items, dimensions = labels.items, rubric.dimensions
    numbers, ruled = gold.numbers_in(labels), decisions.numbers_in(labels)
    panels = {each.key: gold.ratings(each, len(items), numbers) for each in dimensions}
    is_anonymous = any(panel.n_graders > len(gold.graders) for panel in panels.values())
    medians = {key: _lower_median(panel) for key, panel in panels.items()}
    marked = {key: np.unique(numbers[gold.item[each.not_applicable]]) for key, each in gold.answers.items()}
    return Labels(
        rubric=rubric,
        items=index_of(items),
        graders=index_of(labels.graders),
        ratings=for_each(lambda dimension: labels.ratings(dimension, len(items)), rubric.by_key),
        gold=medians,
        gold_not_applicable={key: each[(each >= 0) & np.isnan(medians[key][each])] for key, each in marked.items()},
        gold_panel=panels,
        gold_graders=pd.Index([*gold.graders.to_pylist(), *[""] * is_anonymous], dtype="str"),
        decisions={each.key: _unanimous(decisions.ratings(each, len(items), ruled)) for each in dimensions},
        not_applicable={
            key: (labels.item[each.not_applicable], labels.grader[each.not_applicable])
            for key, each in labels.answers.items()
        },
        models=models,
    )


def label_tables(built: Labels, labels: Settled, decisions: Settled) -> Tables:
    """`labels` lists each dimension's ratings in turn, in their own order."""
    ratings, rows = list(built.ratings.values()), _end_to_end(labels)
    ruled = _end_to_end(decisions)
    gold = {key: np.flatnonzero(~np.isnan(scores)) for key, scores in built.gold.items()}
    has_times = len(rows) and labels.rows.time.max() != NO_TIME
    time = labels.rows.time[rows] if has_times else np.broadcast_to(np.int64(NO_TIME), len(rows))
    grader_type = narrowest(len(built.graders))
    label_columns = {
        "item_id": built.item_ids(np.concatenate([each.item for each in ratings])),
        "grader_id": built.grader_ids(np.concatenate([each.grader.astype(grader_type) for each in ratings])),
        "dimension": built.dimension_keys([len(each) for each in ratings]),
        "score": labels.rows.scores(rows),
        "note": labels.rows.note.categorical(rows),
        "time": time.view("datetime64[us]"),
    }
    gold_columns = {
        "item_id": built.item_ids(np.concatenate(list(gold.values()))),
        "dimension": built.dimension_keys([len(each) for each in gold.values()]),
        "score": np.concatenate([built.gold[key][each] for key, each in gold.items()]),
    }
    decision_columns = {
        "item_id": decisions.rows.item.categorical(ruled),
        "dimension": decisions.rows.dimension.categorical(ruled),
        "score": decisions.rows.scores(ruled),
        "decided_by": decisions.rows.grader.categorical(ruled),
        "note": decisions.rows.note.categorical(ruled),
    }
    made: list[tuple[Any, dict[str, Any]]] = [
        (LABELS, label_columns),
        (GOLD, gold_columns),
        (DECISIONS, decision_columns),
    ]
    return {schema.name: frame(schema, columns) for schema, columns in made}


def _end_to_end(settled: Settled) -> Ints:
    return np.concatenate([each.scored for each in settled.answers.values()])


def _by_item(ratings: Ratings) -> tuple[Floats, Ints, Ints]:
    """The scores, ascending within each item; where each item's start; and how many it has."""
    starts = run_starts(ratings.item)
    return ratings.score[np.lexsort((ratings.point, ratings.item))], starts, np.diff(starts, append=len(ratings))


def _for_each_item(ratings: Ratings, starts: Ints, scores: Floats) -> Floats:
    if not len(ratings):
        return np.broadcast_to(np.nan, ratings.n_items)
    spread = np.full(ratings.n_items, np.nan)
    spread[ratings.item[starts]] = scores
    return spread


def _lower_median(ratings: Ratings) -> Floats:
    scores, starts, n = _by_item(ratings)
    return _for_each_item(ratings, starts, scores[starts + (n - 1) // 2])


def _unanimous(ratings: Ratings) -> Floats:
    scores, starts, n = _by_item(ratings)
    return _for_each_item(ratings, starts, np.where(scores[starts] == scores[starts + n - 1], scores[starts], np.nan))
