"""The graded items that have gold, scored as if gold had not been used to choose their graders."""

from dataclasses import dataclass, replace

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints
from rubric_pipeline.diagnoses.calibration import counted_graders
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.scores.outcome import INCOMPLETE, decide
from rubric_pipeline.scores.votes import Votes, counted_or_all
from rubric_pipeline.stats.consensus import consensus
from rubric_pipeline.threads import in_threads

_SEED_OF_THE_HALVES = 0


@dataclass(frozen=True)
class GoldTrial:
    """Arrays have a column for each of `items`; matrices have a row for each dimension."""

    items: Ints
    gold: Floats
    truth: Floats
    """1 where gold's own gated score is accepted, 0 where rejected, NaN where gold is incomplete."""
    consensus: Floats
    verdict: Floats
    """The graders' likewise. NaN where they dispute it or it is incomplete."""
    is_incomplete: Flags


def try_against_gold(labels: Labels, votes: Votes) -> GoldTrial:
    """Decisions are ignored, and each half of the gold is scored by the graders that the other half counts.

    Otherwise dropping the graders who happened to miss these very items would flatter the rest.
    """
    has_gold = np.any([~np.isnan(scores) for scores in labels.gold.values()], axis=0)
    items = np.flatnonzero(has_gold)
    gold = np.array([scores[items] for scores in labels.gold.values()])
    trial = GoldTrial(
        items=items,
        gold=gold,
        truth=decide(_gold_as_a_grader(labels, votes, items, gold)).verdict,
        consensus=np.full(gold.shape, np.nan),
        verdict=np.full(len(items), np.nan),
        is_incomplete=np.zeros(len(items), bool),
    )
    is_first = np.random.default_rng(_SEED_OF_THE_HALVES).permutation(len(items)) % 2 == 0
    for half in (is_first, ~is_first) if len(items) else ():
        of_other_half = has_gold.copy()
        of_other_half[items[half]] = False
        counted = list(counted_or_all(labels, counted_graders(labels, of_other_half)).values())
        own = _counting(votes, counted, items[half])
        outcome = decide(own)
        trial.consensus[:, half], trial.verdict[half] = own.consensus, outcome.verdict
        trial.is_incomplete[half] = outcome.status == INCOMPLETE
    return trial


def _counting(votes: Votes, counted: list[Flags], items: Ints) -> Votes:
    def recounted(row: int) -> Floats:
        is_same = np.array_equal(votes.counted[row], counted[row])
        return votes.consensus[row] if is_same else consensus(votes.ratings[row].by_graders(counted[row]), items)

    scores = list(in_threads(recounted, range(len(counted))))
    return replace(votes, counted=counted, consensus=scores).without_decisions().on(items)


def _gold_as_a_grader(labels: Labels, votes: Votes, items: Ints, gold: Floats) -> Votes:
    ratings: list[Ratings] = []
    not_applicable: list[tuple[Ints, Ints]] = []
    for key, scores in zip(labels.gold, gold, strict=True):
        item = np.flatnonzero(~np.isnan(scores))
        values, point = np.unique(scores[item], return_inverse=True)
        ratings.append(Ratings(item, np.zeros_like(item), point, values, len(items), 1))
        marked = np.flatnonzero(np.isin(items, labels.gold_not_applicable.get(key, [])))
        not_applicable.append((marked, np.zeros_like(marked)))
    return replace(
        votes,
        min_graders=1,
        ratings=ratings,
        not_applicable=not_applicable,
        counted=[np.ones(1, bool)] * len(gold),
        consensus=list(gold),
        decisions=list(np.full(gold.shape, np.nan)),
    )
