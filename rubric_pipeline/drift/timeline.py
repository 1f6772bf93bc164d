"""The labels in the order that they came: in batches, each a day or a run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Flags, Ints, flags_at, look_up, narrowest, tally
from rubric_pipeline.drift.arrivals import Arrivals, first_of_items
from rubric_pipeline.labels.columns import NO_TIME
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.scan import window_starts

_DAY = 86_400_000_000
_ROWS_AT_A_TIME = 1 << 20
_LABELS_SAMPLED = 300_000
_SEED_OF_THE_SAMPLE = 0


@dataclass(frozen=True)
class Sample:
    """Whole items, thinned where there are very many, and least among the newest."""

    starts: Ints
    """The batch at which each window begins, the longest window first."""
    items: Flags
    ratings: dict[str, Ratings]
    band: dict[str, Ints]
    """For each label, how many of the windows hold it."""


@dataclass(frozen=True)
class Timeline:
    labels: Labels
    moments: Ints
    """When each batch came, in microseconds, ascending. Only a batch with a label is listed."""
    batch: dict[str, Ints]
    """For each dimension and label."""
    is_dated: bool
    """Whether labels are placed by their own `time`."""

    @classmethod
    def of(cls, labels: Labels, arrivals: Arrivals, time: Ints) -> "Timeline":
        """Labels are placed by their day and then by their arrival; with no time, or all on one day, by that alone."""
        latest = time.max(initial=NO_TIME)
        is_dated = latest != NO_TIME and time.min(where=time != NO_TIME, initial=latest) // _DAY < latest // _DAY
        moments, batch = arrivals.moments, arrivals.run
        if is_dated:
            moments, batch = _by_day(arrivals, time)
        elif len(moments) > 1:
            is_used = flags_at(batch, len(moments))
            moments, batch = moments[is_used], look_up((np.cumsum(is_used) - 1).astype(batch.dtype), batch)
        ends = np.cumsum([len(each) for each in labels.ratings.values()])
        return cls(labels, moments, dict(zip(labels.ratings, np.split(batch, ends[:-1]), strict=True)), bool(is_dated))

    def since(self, batch: int) -> np.datetime64:
        return np.datetime64(int(self.moments[batch]), "us")

    def since_in_words(self, batch: int) -> str:
        if self.moments[batch] % _DAY == 0:
            return f"since {self.since(batch).astype('datetime64[D]')}"
        return f"since the run of {str(self.since(batch).astype('datetime64[m]')).replace('T', ' ')} UTC"

    @cached_property
    def of_items(self) -> Ints:
        """For each item, the batch of its first label. -1 where it has none."""
        n_items = len(self.labels.items)
        first = np.full(n_items, -1, np.int32)
        for key, ratings in self.labels.ratings.items():
            own = first_of_items(ratings.item, self.batch[key], n_items)
            first = np.where((first < 0) | ((own >= 0) & (own < first)), own, first)
        return first

    @cached_property
    def of_all(self) -> Sample:
        return self._sample(self.labels.ratings, self.batch)

    @cached_property
    def of_gold(self) -> Sample:
        """The labels that have a gold score."""
        ratings, batch = {}, {}
        for key, each in self.labels.ratings.items():
            rows = each.rows_of(np.flatnonzero(~np.isnan(self.labels.gold[key])))
            ratings[key], batch[key] = each.take(rows), self.batch[key][rows]
        return self._sample(ratings, batch)

    def _sample(self, ratings: dict[str, Ratings], batch: dict[str, Ints]) -> Sample:
        sizes = np.sum([tally(each, len(self.moments)) for each in batch.values()], axis=0)
        starts = window_starts(sizes)
        band = np.searchsorted(starts, np.arange(len(sizes)), side="right").astype(np.int8)
        in_band = np.bincount(band, sizes)
        # Each band may have as many as any other, and what the small ones leave goes to the large.
        ordered = np.sort(in_band)
        most = ((_LABELS_SAMPLED - np.cumsum(ordered) + ordered) / np.arange(len(ordered), 0, -1)).max()
        share = (most / np.maximum(in_band, 1))[band].astype(np.float32)
        draw = np.random.default_rng(_SEED_OF_THE_SAMPLE).random(len(self.labels.items), np.float32)
        items = np.zeros(len(draw), bool)
        for key, each in ratings.items():
            items[each.item[look_up(draw, each.item) < look_up(share, batch[key])]] = True
        drawn = np.flatnonzero(items)
        kept = {key: each.rows_of(drawn) for key, each in ratings.items()}
        sampled = {key: each.take(kept[key]) for key, each in ratings.items()}
        return Sample(starts, items, sampled, {key: band[batch[key][kept[key]]] for key in ratings})


def _by_day(arrivals: Arrivals, time: Ints) -> tuple[Ints, Ints]:
    found, parts = [], []
    for first in range(0, len(time), _ROWS_AT_A_TIME):
        rows = slice(first, first + _ROWS_AT_A_TIME)
        run = arrivals.run[rows]
        # A microsecond for each run keeps one day's labels in the order that they arrived.
        moment = np.where(time[rows] == NO_TIME, arrivals.moments[run], time[rows] // _DAY * _DAY + run)
        codes, distinct = pd.factorize(moment)
        found.append(distinct)
        parts.append(codes.astype(narrowest(len(distinct))))
    moments = np.unique(np.concatenate(found))
    numbers = (np.searchsorted(moments, each).astype(narrowest(len(moments))) for each in found)
    batch = np.concatenate([each[codes] for each, codes in zip(numbers, parts, strict=True)])
    return np.where(np.isin(moments, arrivals.moments), moments, moments // _DAY * _DAY), batch
