"""The newest items beside the earlier ones: their mix, and the headline figures on them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.drift.change import LEVEL, Change
from rubric_pipeline.drift.errors import step_of
from rubric_pipeline.drift.timeline import Timeline
from rubric_pipeline.stats.alpha import alpha
from rubric_pipeline.stats.differences import z_of_difference
from rubric_pipeline.stats.intervals import ratio
from rubric_pipeline.stats.scan import critical_z, scan, share_z, window_starts

_MIN_ITEMS = 20
_WINDOWS = 3
"""Only the shortest: an old change in the items is not worth a line every night."""
_LEAST_SHARE, _LEAST_STEPS, _LEAST_ALPHA = 0.05, 0.25, 0.1
_MOST_SLICES = 5
_ON_A_NEW_MIX = "Check that gold covers the new kind of item: figures from the earlier mix may not hold on it."
_CAUSES = {"grader": "a grader drifted", "panel": "the panel changed", "mix": "the mix of items changed"}


class NewestItems:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, first = timeline, timeline.of_items
        sizes = np.bincount(first[first >= 0], minlength=len(timeline.moments))
        starts = window_starts(sizes)
        before = np.cumsum(sizes)[starts - 1]
        self._starts = starts[np.minimum(before, sizes.sum() - before) >= _MIN_ITEMS][-_WINDOWS:]
        self._band = np.where(first >= 0, np.searchsorted(self._starts, first, side="right"), -1)

    def mix(self, slices: pd.Categorical) -> list[Change]:
        """What differs in the items themselves: the shares of the slices, and the scores that gold gives."""
        return [*self._slices(slices), *self._gold()] if len(self._starts) else []

    def figures(self, verdict: Floats, causes: list[Change]) -> list[Change]:
        """The acceptance rate and alpha, each with whichever of the `causes` were found."""
        found = [*self._acceptance(verdict), *self._agreement()] if len(self._starts) else []
        remedy = None
        if kinds := [words for kind, words in _CAUSES.items() if any(each.kind == kind for each in causes)]:
            why = f"What may explain it: {' and '.join(kinds)}."
        else:
            why = "No grader was seen to drift and the panel is the same: the items changed, or all graders together."
            remedy = "Give gold scores to some of the newest items, which tells those two apart."
        return [replace(each, finding=f"{each.finding} {why}", remedy=remedy) for each in found]

    def _slices(self, slices: pd.Categorical) -> Iterator[Change]:
        moves = self._moved_shares(slices.codes, len(slices.categories), np.arange(len(slices.categories)))
        for number, change in moves[:_MOST_SLICES]:
            name = str(slices.categories[number])
            finding = f"The mix of items changed: the slice {name} {change.finding}"
            yield replace(change, finding=finding, remedy=_ON_A_NEW_MIX, measure="share of items", subject=name)

    def _acceptance(self, verdict: Floats) -> Iterator[Change]:
        for _, change in self._moved_shares(np.nan_to_num(verdict, nan=-1).astype(np.int8), 2, np.array([1])):
            yield replace(
                change, kind="figure", finding=f"The share accepted {change.finding}", measure="share accepted"
            )

    def _moved_shares(self, code: Ints, n_codes: int, tested: Ints) -> list[tuple[int, Change]]:
        """The codes whose share of the items that have one has moved, the clearest first."""
        n_bands, has = len(self._starts) + 1, (code >= 0) & (self._band >= 0)
        counts = np.bincount(code[has].astype(np.int64) * n_bands + self._band[has], minlength=n_codes * n_bands)
        running = counts.reshape(n_codes, n_bands).cumsum(axis=1)
        earlier, newest = running[:, :-1], running[:, -1:] - running[:, :-1]
        n_earlier, n_newest = earlier.sum(axis=0), newest.sum(axis=0)
        z = np.abs(share_z(newest, n_newest, earlier, n_earlier))[tested]
        before, now = ratio(earlier, n_earlier)[tested], ratio(newest, n_newest)[tested]
        z = np.where((z > critical_z(LEVEL, 2 * z.size)) & (np.abs(now - before) >= _LEAST_SHARE), z, 0)
        moves = []
        for row in np.argsort(-z.max(axis=1), kind="stable")[: np.count_nonzero(z.any(axis=1))]:
            window = z[row].argmax()
            figures = n_earlier[window], n_newest[window], before[row, window], now[row, window]
            moves.append((int(tested[row]), self._change("mix", window, ".0%", *figures)))
        return moves

    def _gold(self) -> Iterator[Change]:
        labels, n_windows = self._timeline.labels, len(self._starts)
        for key, gold in labels.gold.items():
            item = np.flatnonzero(~np.isnan(gold) & (self._band >= 0))
            if labels.ratings[key].metric == "nominal" or not len(item):
                continue
            as_one = np.zeros_like(item)
            found = scan(gold[item], as_one, item, as_one, self._band[item], (1, n_windows))
            matters = np.abs(found.change[0]) >= _LEAST_STEPS * step_of(labels.ratings[key])
            z = np.nan_to_num(np.abs(found.z[0])) * matters
            if z.max() > critical_z(LEVEL, 2 * n_windows * len(labels.gold)):
                figures = (
                    each[0, z.argmax()] for each in (found.n_earlier, found.n_newest, found.earlier, found.newest)
                )
                change = self._change("mix", z.argmax(), ".2f", *figures)
                finding = f"The mix of items changed: gold's own mean score on {key} {change.finding}"
                yield replace(change, finding=finding, remedy=_ON_A_NEW_MIX, measure="mean gold score", dimension=key)

    def _agreement(self) -> Iterator[Change]:
        sample = self._timeline.of_all
        limit = critical_z(LEVEL, 2 * len(self._starts) * len(sample.ratings))
        for key, ratings in sample.ratings.items():
            band, moves = self._band[ratings.item], []
            for window in range(len(self._starts)):
                sides = ratings.where(band <= window), ratings.where(band > window)
                earlier, newest = map(alpha, sides)
                z = abs(z_of_difference(earlier, newest))
                if z > limit and abs(newest.value - earlier.value) >= _LEAST_ALPHA:
                    n_items = (len(np.unique(each.item)) for each in sides)
                    moves.append((z, self._change("figure", window, "z.2f", *n_items, earlier.value, newest.value)))
            if moves:
                change = max(moves, key=lambda move: move[0])[1]
                yield replace(change, finding=f"Alpha on {key} {change.finding}", measure="alpha", dimension=key)

    def _change(self, kind: str, window: int | np.integer, form: str, *figures: float) -> Change:
        """A row whose finding still lacks its subject."""
        start, (n_earlier, n_newest, earlier, newest) = self._starts[window], figures
        finding = (
            f"went from {earlier:{form}} on {int(n_earlier):,} earlier items to {newest:{form}} on {int(n_newest):,} "
            f"{self._timeline.since_in_words(start)}."
        )
        since = self._timeline.since(start)
        return Change(
            kind, finding, since=since, n_earlier=int(n_earlier), n_newest=int(n_newest), earlier=earlier, newest=newest
        )
