"""What the rest of the panel makes of each label's item: the reference to use where there is no gold."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints, look_up, run_numbers
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.sampling import sample_for_fitting

MIN_PANEL = 3
"""Of two graders who differ, nothing says which one is off."""

_PASSES = 3
_CORRELATION_RANGE = (0.05, 0.85)
_KEPT_SHARE_OF_MEDIAN = 0.6
_CONTRARY_MARGIN = 0.3
_PRIOR_LABELS_FOR_OFFSET = 2
_PRIOR_LABELS_FOR_CORRELATION = 5


@dataclass(frozen=True)
class Panel:
    """Each array has an entry for each grader."""

    offset: Floats
    """How far above the median grader they score, in the scale's units. 0 if they share no item."""
    weight: Floats
    """Their weight in the others' references. 0 unless kept."""
    is_kept: Flags
    """Whether they follow the rest closely enough to be part of the reference."""
    is_weak: bool
    """Whether the median grader does not follow the rest at all, so that the reference means nothing."""

    def reference(self, ratings: Ratings) -> Floats:
        """For each label of some whole items, the other kept graders' weighted mean, offsets removed. NaN with none."""
        score = ratings.score - look_up(self.offset, ratings.grader)
        return _others_mean(run_numbers(ratings.item), score, look_up(self.weight, ratings.grader))[0]


_PANELS: WeakKeyDictionary[Ratings, Panel] = WeakKeyDictionary()


def panel_of(ratings: Ratings) -> Panel:
    """The graders' offsets and weights. Computed once for each `Ratings` object: do not write to its arrays.

    A grader's weight is r²/(1-r²), the signal-to-noise ratio of a one-factor model, r being their correlation
    with the rest. One whose r is under 0.6 of the median is left out, so a guesser or a reversed grader does not
    blur everyone else's reference. With one grader, or no item in common, every reference is NaN.
    """
    if ratings not in _PANELS:
        _PANELS[ratings] = _fit(ratings)
    return _PANELS[ratings]


def panel_against_gold(ratings: Ratings, gold: Floats) -> Panel:
    """The same account of the graders with gold, given for each label, as the reference. Offsets are from gold."""
    labels, score = ratings.n_by_grader, ratings.score
    offset = np.bincount(ratings.grader, score - gold, ratings.n_graders) / np.maximum(labels, 1)
    correlation, typical = _correlations(ratings.grader, score, gold, ratings.n_graders)
    return Panel(offset, np.zeros(len(labels)), _follows(correlation, typical), typical <= 0)


def _fit(ratings: Ratings) -> Panel:
    sample = sample_for_fitting(ratings)
    item, grader, score = run_numbers(sample.item), sample.grader.astype(np.intp), sample.score
    is_present = sample.n_by_grader > 0
    offset, weight = np.zeros(ratings.n_graders), is_present.astype(float)
    if not is_present.any():
        return Panel(offset, weight, is_present, is_weak=True)

    for _ in range(_PASSES):
        reference, others_share = _others_mean(item, score - offset[grader], weight[grader])
        has = ~np.isnan(reference)
        compared = grader[has], score[has], reference[has]
        offset = _offsets(*compared, others_share[has], offset)
        correlation, typical = _correlations(*compared, ratings.n_graders)
        is_kept = is_present & _follows(correlation, typical)
        signal = np.clip(correlation, *_CORRELATION_RANGE) ** 2
        weight = np.where(is_kept, signal / (1 - signal), 0)

    return Panel(offset, weight, is_kept, typical <= 0)


def _follows(correlation: Floats, typical: float) -> Flags:
    # Where nobody agrees, only a grader who runs against the rest is dropped: they may be the cause.
    return correlation >= (_KEPT_SHARE_OF_MEDIAN * typical if typical > 0 else typical - _CONTRARY_MARGIN)


def _others_mean(item: Ints, score: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The weighted mean of the other labels on each label's item, and their share of the item's weight."""
    weighted = weight * score
    total = np.bincount(item, weight)[item]
    others = total - weight
    others[others < 1e-9] = np.nan
    return (np.bincount(item, weighted)[item] - weighted) / others, others / total


def _offsets(grader: Ints, score: Floats, reference: Floats, others_share: Floats, offset: Floats) -> Floats:
    """One step of alternating least squares. A full step toward the others would make two graders swap places."""
    labels = np.bincount(grader, minlength=len(offset))
    residual = np.bincount(grader, (score - offset[grader] - reference) * others_share, len(offset))
    moved = (labels * offset + residual) / (labels + _PRIOR_LABELS_FOR_OFFSET)
    return np.where(labels > 0, moved - np.median(moved[labels > 0]), 0) if labels.any() else offset


def _correlations(grader: Ints, score: Floats, reference: Floats, n_graders: int) -> tuple[Floats, float]:
    """Each grader's Pearson correlation with the reference, 0 where either is constant; and the typical one."""
    labels = np.bincount(grader, minlength=n_graders)
    x, y = (
        each - (np.bincount(grader, each, n_graders) / np.maximum(labels, 1))[grader] for each in (score, reference)
    )
    xx, yy, xy = (np.bincount(grader, each, n_graders) for each in (x * x, y * y, x * y))
    varies = (xx > 1e-12) & (yy > 1e-12)
    own = np.divide(xy, np.sqrt(xx * yy), out=np.zeros(n_graders), where=varies)
    if not varies.any():
        return own, 0.0
    # In a crowd most graders give a handful of labels, whose correlation is 1 or -1 by accident.
    is_measured = varies & (labels >= min(2 * _PRIOR_LABELS_FOR_CORRELATION, labels[varies].max()))
    typical = float(np.median(own[is_measured]))
    return typical + (own - typical) * labels / (labels + _PRIOR_LABELS_FOR_CORRELATION), typical
