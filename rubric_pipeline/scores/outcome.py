"""Each item's score and status, and whether it needs a ruling."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from rubric_pipeline.arrays import DECIMALS, Flags, Floats, Ints
from rubric_pipeline.scores.block import Block, in_blocks
from rubric_pipeline.scores.votes import Votes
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

    @classmethod
    def of_blocks(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts], axis=-1) for each in fields(cls)))


def decide(votes: Votes) -> Outcome:
    return Outcome.of_blocks(in_blocks(votes, decide_block))


def decide_block(block: Block) -> Outcome:
    votes, formula = block.votes, block.formula
    is_decided = ~np.isnan(block.decision)
    everyone, counted = block.score, np.where(block.is_counted, block.score, np.nan)
    has_score = ~np.isnan(counted)
    n_scores, n_not_applicable = block.count(has_score), block.count(block.is_not_applicable & block.is_counted)
    has_say = np.asarray(has_score[formula.is_needed].any(axis=0))
    if is_decided.any():
        ruling = block.of_sheets(block.decision)
        everyone, counted = (np.where(np.isnan(ruling), each, ruling) for each in (everyone, counted))

    is_left_out = (n_not_applicable > n_scores) & formula.may_not_apply[:, None] & ~is_decided
    is_lacking = (n_scores < votes.min_graders) & formula.is_needed[:, None] & ~is_decided & ~is_left_out
    score = np.where(is_decided, block.decision, np.where(is_left_out, np.nan, block.consensus))
    raw = np.where(is_lacking.any(axis=0), np.nan, formula.raw(score))

    tally = _Tally(block, counted)
    decided_gates = is_decided[formula.gated_rows]
    applies = np.where(decided_gates, formula.trips(block.decision), tally.is_tripped & (2 * tally.n_low >= tally.n))
    overall = formula.overall(raw, formula.cap(applies))

    flips, (gaps, max_gap) = _Tally(block, everyone).is_flip, _gaps(block, everyone)
    is_queued = flips.any(axis=0) | gaps.any(axis=0)
    is_split = (tally.is_flip & _has_minority(tally.n_low, tally.n, _MINORITY_ON_A_GATE)).any(axis=0)
    accepts = _own_overall(block, counted, score, applies) >= votes.acceptance_threshold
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
        is_from_counted=np.asarray(tally.is_flip.any(axis=0) | _gaps(block, counted)[0].any(axis=0)),
    )


class _Tally:
    """For each gate and item: who scored its dimension, and how many of them trip it or one with a cap as low."""

    def __init__(self, block: Block, score: Floats) -> None:
        formula = block.formula
        trips = formula.trips(score)
        caps = np.array([gate.caps_overall_at for _, gate in formula.gates])[:, None]
        has_scored = ~np.isnan(score[formula.gated_rows])
        self.n, self.n_low = block.count(has_scored), block.count(has_scored & (formula.cap(trips) <= caps))
        self.is_tripped = block.count(trips) > 0
        self.is_flip = self.is_tripped & (self.n_low < self.n)


def _gaps(block: Block, score: Floats) -> tuple[Flags, Floats]:
    """Where two scores are far enough apart, and each item's widest gap. Nominal scores are 1 apart, or equal."""
    spread = np.array([block.spread(row) for row in score]).round(DECIMALS)
    rubric, limits = block.votes.rubric, []
    for row, dimension in zip(spread, rubric.dimensions, strict=True):
        if dimension.metric == "nominal":
            np.minimum(row, 1, out=row)
        own = dimension.adjudicate_when_gap_at_least or rubric.adjudicate_when_gap_at_least
        limits.append(1 if dimension.metric == "nominal" else own)
    return spread >= np.array(limits)[:, None], spread.max(axis=0)


def _own_overall(block: Block, counted: Floats, score: Floats, applies: Flags) -> Floats:
    """Each sheet's overall. Where the grader has no counted score, the item's score and gates stand in."""
    formula, is_gap, of_item = block.formula, np.isnan(counted), block.of_sheets(score)
    filled = np.where(is_gap | np.isnan(of_item), of_item, counted)
    trips = formula.trips(counted) | (is_gap[formula.gated_rows] & block.of_sheets(applies))
    return formula.overall(formula.raw(filled), formula.cap(trips))


def _has_minority(some: Ints, n: Ints, one_in: int) -> Flags:
    minority = np.minimum(some, n - some)
    return (minority > 0) & (minority * one_in >= n)
