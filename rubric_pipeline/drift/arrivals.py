"""When each label first arrived, found by matching this run's labels with the previous run's.

Arrays have an entry for each row of the table `labels`.
"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, Ints, narrowest
from rubric_pipeline.drift.label_index import LabelIndex
from rubric_pipeline.drift.previous import Previous
from rubric_pipeline.labels.columns import NO_TIME
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.labels.segments import MAX_CORRECTED_SHARE
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.tables.drift import ARRIVALS
from rubric_pipeline.warehouse.database import Connection

_REPEATS = ("duplicate", "superseded")


@dataclass(frozen=True)
class Arrivals:
    moments: Ints
    """When runs were made, in microseconds, ascending. The first is NO_TIME and stands for the first run."""
    run: Ints
    """For each label, the position in `moments` of the run that first had it."""
    rescored: Ints
    """How many scores are lower, and how many higher, than in the previous run: (2, dimensions, graders)."""

    @classmethod
    def all_at_once(cls, labels: Labels, n_labels: int) -> "Arrivals":
        rescored = np.zeros((2, len(labels.ratings), len(labels.graders)), np.int64)
        return cls(np.array([NO_TIME]), np.broadcast_to(np.int8(0), n_labels), rescored)


def trace_arrivals(
    labels: Labels, tables: Tables, previous: Previous, connection: Connection, at: datetime
) -> Arrivals:
    """A label that the previous run lacks arrives `at`.

    One whose score was changed where it stood keeps its place: to call only the changed ones new would pick out the
    disagreements. One that was given again, in a further row, is new.
    """
    index, own = LabelIndex(labels, tables["labels"], connection), tables["labels"]
    known = connection.execute("SELECT DISTINCT epoch_us(arrived_at) AS at FROM arrivals").fetchnumpy()["at"]
    moments = np.append(NO_TIME, np.sort(known))
    # The order must hold even if this machine's clock is behind.
    moments = np.append(moments, max(np.datetime64(at, "us").astype(np.int64), moments[-1] + 1))
    newest, kind = len(moments) - 1, narrowest(len(moments))

    of_item = np.zeros(len(labels.items), kind)
    query = "SELECT number, epoch_us(arrived_at) AS at FROM arrivals JOIN item_id_numbers USING (item_id)"
    items = connection.execute(f"{query} WHERE grader_id IS NULL").fetchnumpy()
    of_item[items["number"]] = np.searchsorted(moments, items["at"])

    run, moved, score = np.full(len(own), newest, kind), np.zeros(len(own), np.int8), own["score"].to_numpy()
    for rows, earlier in index.matches("labels", "score"):
        run[rows], moved[rows] = of_item[index.item[rows]], np.sign(score[rows] - earlier)
    for rows, moment in index.matches("arrivals", "epoch_us(arrived_at)"):
        run[rows] = np.searchsorted(moments, moment)
    run[_given_again(index, tables["excluded_labels"], moved != 0)] = newest

    if not previous.is_alike:
        starts_afresh = ~previous.still_counts(labels)[index.dimension, index.grader]
        run[starts_afresh] = moved[starts_afresh] = 0
    rescored = Arrivals.all_at_once(labels, 0).rescored
    rows = np.flatnonzero(moved)
    np.add.at(rescored, ((moved[rows] > 0).view(np.int8), index.dimension[rows], index.grader[rows]), 1)
    return Arrivals(moments, run, rescored)


def arrivals_table(labels: Labels, own: pd.DataFrame, arrivals: Arrivals) -> pd.DataFrame:
    """Most labels come with the rest of their item, so a row for each item says nearly all."""
    if len(arrivals.moments) == 1:
        return frame(ARRIVALS)
    item = own["item_id"].array.codes
    of_item = first_of_items(item, arrivals.run, len(labels.items))
    later, late = np.flatnonzero(of_item > 0), np.flatnonzero(arrivals.run != of_item[item])
    rows = np.append(np.full(len(later), -1), late)
    columns = {
        "item_id": labels.item_ids(np.append(later, item[late])),
        **{name: own[name].array.take(rows, allow_fill=True) for name in ("grader_id", "dimension")},
        "arrived_at": arrivals.moments[np.append(of_item[later], arrivals.run[late])].view("datetime64[us]"),
    }
    return frame(ARRIVALS, columns)


def first_of_items(item: Ints, position: Ints, n_items: int) -> Ints:
    """For each item, the lowest position among its labels. -1 where it has none."""
    none = np.iinfo(position.dtype).max
    first = np.full(n_items, none, position.dtype)
    np.minimum.at(first, item, position)
    first[first == none] = -1
    return first


def _given_again(index: LabelIndex, excluded: pd.DataFrame, has_moved: Flags) -> Ints:
    """The labels that have more rows than they had, unless so few differ that the further rows are only a copy."""
    if not has_moved.any():
        return np.empty(0, np.intp)
    repeats = excluded[(excluded["input"] == "labels") & excluded["reason"].isin(_REPEATS)]
    numbers = [
        np.append(ids.get_indexer(repeats[name].cat.categories), -1)[repeats[name].array.codes]
        for name, ids in index.ids.items()
    ]
    more = np.zeros(len(has_moved), np.int32)
    np.add.at(more, index.rows_of(*numbers)[0], np.int32(1))
    source = f"(FROM excluded_labels WHERE input = 'labels' AND reason IN {_REPEATS})"
    for rows, one in index.matches(source, "1"):
        np.subtract.at(more, rows, one)
    again = np.flatnonzero(more > 0)
    return again if has_moved[again].sum() > MAX_CORRECTED_SHARE * len(again) else again[:0]
