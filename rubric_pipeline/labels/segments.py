"""Finds, in a file as it is now, rows that were read before, from their digests alone.

A segment records the sum of its rows' hashes. Rows that were appended, prepended or sorted in after them leave the old
ones side by side in some order, and a running sum finds that stretch exactly. A small sample of the hashes shows
whether the rows are there at all and whether their scores were rewritten.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.digests import digest_of
from rubric_pipeline.labels.columns import NO_TIME, microseconds
from rubric_pipeline.labels.hashes import Hashes, decode, encode, is_among, lowest
from rubric_pipeline.records.entries import Segment

MAX_CORRECTED_SHARE = 1 / 20
_SAMPLED_A_DIMENSION, _FEWEST_SAMPLED, _MOST_SAMPLED = 128, 512, 8192
_SCORE_BITS = np.uint64(0xFFFF)


@dataclass(frozen=True)
class Prints:
    """A file's rows as hashes."""

    identity: Hashes
    """Of what a row is about: its item, grader, dimension and time."""
    content: Hashes
    """Of that and its score."""
    time: Ints
    sort_keys: Callable[[], Iterator[Ints]]
    """Other orders in which an export may have grown at one end."""
    n_dimensions: int
    """A rewording may touch only one, so each needs its share of the sample."""

    @property
    def digest(self) -> str:
        return digest_of([len(self.content), int(self.content.sum())])[:16]

    def segment(self, rows: Flags, key: str, is_dated: bool, assigned_for: str | None) -> Segment:
        chosen = slice(None) if rows.all() else rows
        identity, content, time = self.identity[chosen], self.content[chosen], self.time[chosen]
        sampled = lowest(identity, min(max(_SAMPLED_A_DIMENSION * self.n_dimensions, _FEWEST_SAMPLED), _MOST_SAMPLED))
        return Segment(
            key=key,
            n=len(identity),
            identities=int(identity.sum()),
            contents=int(content.sum()),
            sample=encode(np.sort(_packed(identity[sampled], content[sampled]))),
            last_time=None if time.min() == NO_TIME else np.datetime64(int(time.max()), "us").item(),
            is_dated=is_dated,
            assigned_for=assigned_for,
        )


@dataclass(frozen=True)
class Sighting:
    """What a segment's sample shows about some rows."""

    rows: Ints
    """The rows that are in the sample."""
    is_rewritten: Flags
    """For each, whether its score differs."""
    n_others: int
    """Rows that would be in the sample if the segment had them."""
    is_whole: bool
    """Whether every sampled row is there, with its score."""


def holds(prints: Prints, among: Flags, segment: Segment) -> bool:
    """Whether the rows `among` seem to include the segment's. Most files are ruled out by the first row sampled."""
    return all(sight(prints, among, segment, size).is_whole for size in (1, _MOST_SAMPLED))


def sight(prints: Prints, among: Flags, segment: Segment, size: int = _MOST_SAMPLED) -> Sighting:
    sample = decode(segment.sample)[:size]
    identities = sample & ~_SCORE_BITS
    ceiling = np.uint64(2**64 - 1) if segment.n <= len(sample) else sample[-1] | _SCORE_BITS
    near = np.flatnonzero((prints.identity <= ceiling) & among)
    rows = near[is_among(prints.identity[near] & ~_SCORE_BITS, identities)]
    packed = _packed(prints.identity[rows], prints.content[rows])
    return Sighting(
        rows, ~is_among(packed, sample), len(near) - len(rows), bool(is_among(sample, np.sort(packed)).all())
    )


def locate(prints: Prints, among: Flags, segment: Segment, sighting: Sighting) -> Flags | None:
    """Which of the rows `among` are the segment's, or None if they cannot be told from the rest."""
    found = np.zeros(len(among), bool)
    for order in _orders(prints, among):
        if (start := _stretch(prints, order, segment)) is not None:
            stretch = slice(start, start + segment.n)
            found[stretch if isinstance(order, slice) else order[stretch]] = True
            return found
    sampled = prints.identity[sighting.rows] & ~_SCORE_BITS
    if len(sampled) - len(np.unique(sampled)) > _n_repeats(segment):
        # An item was graded again, and which of the two rows is the old one must never be judged by its score.
        return None
    if segment.n <= len(decode(segment.sample)):
        found[sighting.rows] = True
        return found
    if segment.last_time and prints.time.min() != NO_TIME:
        return among & (prints.time <= microseconds(segment.last_time))
    return among if sighting.n_others == 0 and among.sum() < segment.n else None


def _orders(prints: Prints, among: Flags) -> Iterator[Ints | slice]:
    rows = slice(None) if among.all() else np.flatnonzero(among)
    yield rows
    for key in prints.sort_keys():
        yield np.flatnonzero(among)[np.argsort(key[rows], kind="stable")]


def _stretch(prints: Prints, order: Ints | slice, segment: Segment) -> int | None:
    """Where the segment's rows start, if they lie side by side."""
    starts = _starts(prints.identity[order], segment.n, segment.identities)
    if len(starts) > 1:
        # A second round of the same items matches too. Only the old round as a whole, unchanged, says where it is.
        unchanged = _starts(prints.content[order], segment.n, segment.contents)
        starts = unchanged if len(unchanged) else starts
    return int(starts[0]) if len(starts) else None


def _starts(hashes: Hashes, n: int, total: int) -> Ints:
    if n > len(hashes):
        return np.zeros(0, int)
    steps = np.append(hashes[:n].sum(), hashes[n:] - hashes[: len(hashes) - n])
    return np.flatnonzero(np.cumsum(steps) == np.uint64(total))


def _n_repeats(segment: Segment) -> int:
    identities = decode(segment.sample) & ~_SCORE_BITS
    return len(identities) - len(np.unique(identities))


def _packed(identity: Hashes, content: Hashes) -> Hashes:
    return (identity & ~_SCORE_BITS) | (content & _SCORE_BITS)
