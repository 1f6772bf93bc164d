"""Each item's score and status, and whether it needs a ruling."""

from dataclasses import dataclass, fields

import numpy as np

from rubric_pipeline.ratings import Flags, Floats, Ints
from rubric_pipeline.scores.formula import DECIMALS, Formula
from rubric_pipeline.scores.votes import Block, Votes
from rubric_pipeline.tables.scores import STATUSES

ACCEPTED, REJECTED, DISPUTED, INCOMPLETE = map(STATUSES.index, ("accepted", "rejected", "disputed", "incomplete"))
_MINORITY_ON_A_GATE, _MINORITY_ON_THE_THRESHOLD = 10, 4
"""One grader in so many disputes an item."""


@dataclass(frozen=True)
class Outcome:
    """Arrays with a column for each item. The matrices have a row for each dimension."""

    raw: Floats
    overall: Floats
    status: Ints
    gates: Flags
    flips: Flags
    gaps: Flags
    max_gap: Floats
    is_from_counted: Flags
    """Whether the counted graders alone would have queued it."""

    @property
    def is_queued(self) -> Flags:
        return np.asarray((self.flips | self.gaps).any(axis=0))

    @property
    def verdict(self) -> Floats:
        """1 for accepted, 0 for rejected, else NaN."""
        return np.select([self.status == ACCEPTED, self.status == REJECTED], [1.0, 0.0], np.nan)


def decide(votes: Votes) -> Outcome:
    formula = Formula(votes.rubric)
    parts = votes.in_blocks(lambda block: _decide(votes, formula, block))
    return Outcome(*(np.concatenate([getattr(part, each.name) for part in parts], axis=-1) for each in fields(Outcome)))


def _decide(votes: Votes, formula: Formula, block: Block) -> Outcome:
    is_decided = ~np.isnan(block.decision)
    everyone, counted = block.score, np.where(block.is_counted, block.score, np.nan)
    n_scores = np.array([block.count(~np.isnan(row)) for row in counted])
    n_not_applicable = np.array([block.count(row) for row in block.is_not_applicable & block.is_counted])
    has_say = np.asarray((~np.isnan(counted[formula.is_needed])).any(axis=0))
    if is_decided.any():
        ruling = block.decision[:, block.item]
        everyone, counted = (np.where(np.isnan(ruling), each, ruling) for each in (everyone, counted))

    is_left_out = (n_not_applicable > n_scores) & formula.may_not_apply[:, None] & ~is_decided
    is_lacking = (n_scores < votes.min_graders) & formula.is_needed[:, None] & ~is_decided & ~is_left_out
    score = np.where(is_decided, block.decision, np.where(is_left_out, np.nan, block.consensus))
    raw = np.where(is_lacking.any(axis=0), np.nan, formula.raw(score))

    tally = _Tally(formula, block, counted)
    decided_gates = is_decided[[row for row, _ in formula.gates]]
    applies = np.where(decided_gates, formula.trips(block.decision), tally.is_tripped & (2 * tally.n_low >= tally.n))
    overall = formula.overall(raw, formula.cap(applies))

    flips, (gaps, max_gap) = _Tally(formula, block, everyone).is_flip, _gaps(votes, block, everyone)
    is_queued = flips.any(axis=0) | gaps.any(axis=0)
    is_split = (tally.is_flip & _has_minority(tally.n_low, tally.n, _MINORITY_ON_A_GATE)).any(axis=0)
    accepts = _own_overall(formula, block, counted, score, applies) >= votes.acceptance_threshold
    is_split |= _has_minority(block.count(accepts & has_say), block.count(has_say), _MINORITY_ON_THE_THRESHOLD)
    status = np.select(
        [np.isnan(raw), is_queued & is_split, overall >= votes.acceptance_threshold],
        [INCOMPLETE, DISPUTED, ACCEPTED],
        REJECTED,
    )
    return Outcome(
        raw=raw,
        overall=overall,
        status=status.astype(np.int8),
        gates=formula.by_dimension(applies),
        flips=formula.by_dimension(flips),
        gaps=gaps,
        max_gap=max_gap,
        is_from_counted=tally.is_flip.any(axis=0) | _gaps(votes, block, counted)[0].any(axis=0),
    )


class _Tally:
    """For each gate and item: who scored its dimension, and how many of them trip it or one with a cap as low."""

    def __init__(self, formula: Formula, block: Block, score: Floats) -> None:
        trips = formula.trips(score)
        cap = formula.cap(trips)
        self.n, self.n_low = np.zeros((2, len(trips), block.n_items), np.int64)
        self.is_tripped = np.zeros(self.n.shape, bool)
        for index, (row, gate) in enumerate(formula.gates):
            has_scored = ~np.isnan(score[row])
            self.n[index] = block.count(has_scored)
            self.n_low[index] = block.count(has_scored & (cap <= gate.caps_overall_at))
            self.is_tripped[index, block.item[trips[index]]] = True
        self.is_flip = self.is_tripped & (self.n_low < self.n)


def _gaps(votes: Votes, block: Block, score: Floats) -> tuple[Flags, Floats]:
    """Where two scores are far enough apart, and each item's widest gap. Nominal scores are 1 apart, or equal."""
    spread = np.array([block.spread(row) for row in score]).round(DECIMALS)
    limits = []
    for row, dimension in zip(spread, votes.rubric.dimensions, strict=True):
        if dimension.metric == "nominal":
            np.minimum(row, 1, out=row)
        own = dimension.adjudicate_when_gap_at_least or votes.rubric.adjudicate_when_gap_at_least
        limits.append(1 if dimension.metric == "nominal" else own)
    return spread >= np.array(limits)[:, None], spread.max(axis=0)


def _own_overall(formula: Formula, block: Block, counted: Floats, score: Floats, applies: Flags) -> Floats:
    """Each sheet's overall. Where the grader has no counted score, the item's score and gates stand in."""
    is_gap, of_item = np.isnan(counted), score[:, block.item]
    filled = np.where(is_gap | np.isnan(of_item), of_item, counted)
    trips = np.where(is_gap[[row for row, _ in formula.gates]], applies[:, block.item], formula.trips(counted))
    return formula.overall(formula.raw(filled), formula.cap(trips))


def _has_minority(some: Ints, n: Ints, one_in: int) -> Flags:
    minority = np.minimum(some, n - some)
    return (minority > 0) & (minority * one_in >= n)
