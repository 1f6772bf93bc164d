"""The adjudication queue, and what an adjudicator needs to see of its first items."""

from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Flags, Ints, distinct_rows, stable_order
from rubric_pipeline.labels.ingest import Ingested
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.scores.outcome import DISPUTED
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.lists import name_lists
from rubric_pipeline.tables.scores import ADJUDICATION_QUEUE, ITEM_TEXTS, WORKLIST, WORKLIST_SIZE


def adjudicate(ingested: Ingested, scored: Scored, anchor_pairs: pd.DataFrame) -> Tables:
    assert ingested.graded
    labels, notes, examples = ingested.graded.labels, ingested.tables["labels"]["note"], anchor_pairs["example_items"]
    outcome, keys = scored.outcome, labels.rubric.keys
    queued = np.flatnonzero(outcome.is_queued)
    is_disputed, is_flip = outcome.status == DISPUTED, np.asarray(outcome.flips.any(axis=0))
    is_last = ~outcome.is_from_counted & ~is_disputed
    queued = queued[np.lexsort([each[queued] for each in (-outcome.max_gap, ~is_flip, is_last, ~is_disputed)])]
    flips, gaps = outcome.flips.take(queued, axis=1), outcome.gaps.take(queued, axis=1)
    columns = {
        "item_id": labels.item_ids(queued),
        "rank": np.arange(1, len(queued) + 1),
        "is_gate_flip": is_flip[queued],
        "max_gap": outcome.max_gap[queued],
        "reason": _reasons(keys, flips, gaps),
        "dimensions": name_lists(keys, flips | gaps),
        "is_disputed": is_disputed[queued],
        "is_from_uncounted": ~outcome.is_from_counted[queued],
    }
    first = queued[:WORKLIST_SIZE]
    shown = pa.array(labels.items[first].union(pd.Index(examples.explode().dropna().unique(), dtype="str")).array)
    texts = ingested.items.texts_of(shown)
    return {
        "adjudication_queue": frame(ADJUDICATION_QUEUE, columns),
        "worklist": _worklist(labels, notes, scored.votes.counted, first),
        "item_texts": frame(ITEM_TEXTS, {"item_id": shown.filter(texts.is_valid()), "text": texts.drop_null()}),
    }


def _reasons(keys: list[str], flips: Flags, gaps: Flags) -> pd.Categorical:
    example, codes = distinct_rows([*flips, *gaps], flips.shape[1])
    reasons = []
    for flipped, apart in zip(flips[:, example].T.tolist(), gaps[:, example].T.tolist(), strict=True):
        causes = {"gate flip": list(compress(keys, flipped)), "gap": list(compress(keys, apart))}
        reasons.append("; ".join(f"{cause} on {', '.join(where)}" for cause, where in causes.items() if where))
    return pd.Categorical(pd.array(reasons, dtype="str")).take(codes)


def _worklist(labels: Labels, notes: pd.Series, counted: list[Flags], first: Ints) -> pd.DataFrame:
    rank = np.zeros(len(labels.items), np.int32)
    rank[first] = np.arange(1, len(first) + 1)
    listed, parts, offset = np.sort(first), [], 0
    for ratings, is_counted in zip(labels.ratings.values(), counted, strict=True):
        rows = ratings.rows_of(listed)
        grader = ratings.grader[rows]
        parts.append(
            (ratings.item[rows], grader, ratings.values[ratings.point[rows]], is_counted[grader], rows + offset)
        )
        offset += len(ratings)
    item, grader, score, is_counted, row = map(np.concatenate, zip(*parts, strict=True))
    order = stable_order(rank[item])
    columns = {
        "rank": rank[item[order]],
        "item_id": labels.item_ids(item[order]),
        "dimension": labels.dimension_keys([len(part[0]) for part in parts]).take(order),
        "grader_id": labels.grader_ids(grader[order]),
        "score": score[order],
        "is_counted": is_counted[order],
        "note": notes.array.take(row[order]).remove_unused_categories(),
    }
    return frame(WORKLIST, columns)
