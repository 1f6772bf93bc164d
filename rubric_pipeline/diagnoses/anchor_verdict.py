"""One dimension's verdict on its anchors: which reference to use, what the tests name, and what a silence means."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from rubric_pipeline.arrays import Flags, Floats, Ints, run_starts
from rubric_pipeline.config.rubric_file import MAX_POINTS_ALL_ANCHORED
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.confusions import Confusions, find_confusions
from rubric_pipeline.stats.cuts import find_open_cut
from rubric_pipeline.stats.intervals import Z_95
from rubric_pipeline.stats.panel import Panel, panel_against_gold, panel_of
from rubric_pipeline.stats.sampling import sample_of_items
from rubric_pipeline.stats.steps import Steps, measure_steps

_TESTED_LABELS = 60_000
_TESTED_LABELS_A_GRADER = 3_000
_LEAST_GOLD_ITEMS = 30
_GOLD_SHARE_THAT_REPLACES_PANEL = 0.8
_WEAK_STEP = 0.35
_SOUND_STEP = 0.6


@dataclass(frozen=True)
class Named:
    """A confused pair: the step from the point at this position to the next."""

    step: int
    cause: str
    graders: Ints = field(default_factory=lambda: np.array([], dtype=int))
    cut_spread: float = np.nan


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str
    reference: str | None = None
    steps: Steps | None = None
    named: tuple[Named, ...] = ()


@dataclass(frozen=True)
class _Comparison:
    """The kept graders' labels against one reference, in positions on the scale."""

    reference: str
    ratings: Ratings
    steps: Steps


def judge_anchors(ratings: Ratings, gold: Floats, n_dimensions: int) -> Verdict:
    """Tests against gold and against the panel, as far as each exists. Gold's word comes first."""
    if untested := _untested(ratings):
        return untested
    comparisons = _comparisons(ratings, gold)
    if not comparisons:
        if ratings.grader.min() == ratings.grader.max() and np.isnan(gold[ratings.item]).all():
            return Verdict("not_applicable", "There is one grader and no gold, so nothing to compare scores with.")
        return Verdict("too_few_labels", "No item has two graders whose scores can be compared, or gold.")

    verdicts = [_judge(each, n_dimensions * len(comparisons)) for each in comparisons]
    return _with_open_cut(_choose(verdicts[0], verdicts[-1]), comparisons[-1].ratings, n_dimensions)


def _choose(by_gold: Verdict, by_panel: Verdict) -> Verdict:
    if by_gold.named:
        is_fuller = {each.step for each in by_gold.named} < {each.step for each in by_panel.named}
        return by_panel if is_fuller else by_gold
    # A panel that agrees with itself and not with gold has a worse trouble than two anchors.
    return by_gold if by_gold.verdict == "weak_throughout" or by_panel.verdict == "too_few_labels" else by_panel


def _untested(ratings: Ratings) -> Verdict | None:
    if ratings.is_continuous:
        return Verdict("not_applicable", "A continuous scale has no neighbouring points to confuse.")
    if ratings.metric == "nominal":
        return Verdict("not_applicable", "A nominal scale has no order to test. Its swap rates are given.")
    if len(ratings.values) > MAX_POINTS_ALL_ANCHORED:
        reason = f"Neighbours are not tested on a scale of {len(ratings.values)} points. Its swap rates are given."
        return Verdict("not_applicable", reason)
    if not len(ratings):
        return Verdict("too_few_labels", "There are no labels.")
    if ratings.point.min() == ratings.point.max():
        return Verdict("too_few_labels", "Every label has the same score, so no two points can be compared.")
    return None


def _comparisons(ratings: Ratings, gold: Floats) -> list[_Comparison]:
    positions, gaps = np.arange(len(ratings.values), dtype=float), np.diff(ratings.values)
    if gaps.min() < gaps.max():
        # Points with uneven gaps are still one step apart each.
        ratings, gold = replace(ratings, values=positions), np.interp(gold, ratings.values, positions)

    with_gold = ratings.with_gold(gold)
    has_enough_gold = len(run_starts(with_gold.item)) >= _LEAST_GOLD_ITEMS
    found = []
    if not has_enough_gold or len(with_gold) < _GOLD_SHARE_THAT_REPLACES_PANEL * len(ratings):
        panel = panel_of(ratings)
        found += _compare("panel", ratings, panel, panel.reference)
    if has_enough_gold or (len(with_gold) and not found):
        panel = panel_against_gold(with_gold, gold[with_gold.item])
        found = _compare("gold", with_gold, panel, lambda some: gold[some.item]) + found
    return found


def _compare(name: str, ratings: Ratings, panel: Panel, reference_of: Callable[[Ratings], Floats]) -> list[_Comparison]:
    sample = sample_of_items(ratings, _TESTED_LABELS, _TESTED_LABELS_A_GRADER)
    reference = reference_of(sample)
    is_used = panel.is_kept[sample.grader] & ~np.isnan(reference)
    if not is_used.any():
        return []
    kept, lowest, gap = sample.where(is_used), ratings.values[0], ratings.values[1] - ratings.values[0]
    return [_Comparison(name, kept, measure_steps(kept, (reference[is_used] - lowest) / gap, panel.offset / gap))]


def _judge(comparison: _Comparison, n_families: int) -> Verdict:
    steps = comparison.steps
    confusions = find_confusions(steps, n_families)
    named = _named(comparison, confusions)
    against = "gold" if comparison.reference == "gold" else "the other graders"

    def verdict(word: str, reason: str) -> Verdict:
        return Verdict(word, reason, comparison.reference, steps, tuple(named))

    if named:
        who = "the panel" if any(each.cause == "panel" for each in named) else "the graders named"
        reason = f"Against {against}, one step up the scale brings hardly any better items, as scored by {who}."
        if comparison.reference == "panel" and steps.labels.any(1).sum() == 2:
            reason += " With two graders and no gold, it is hard to say whether one is confused or both."
        return verdict("confused", reason)
    if steps.slope < _WEAK_STEP and steps.slope + Z_95 * steps.slope_error < _SOUND_STEP:
        reason = f"Against {against}, a score one point higher means an item only {max(steps.slope, 0):.2f}"
        return verdict("weak_throughout", f"{reason} points better on average, so no one pair of anchors is to blame.")
    return verdict(*_silence(confusions.is_testable, against))


def _with_open_cut(verdict: Verdict, ratings: Ratings, n_dimensions: int) -> Verdict:
    """Cuts are compared among graders who tell all the points apart, since a coin flip moves a cut too."""
    if verdict.verdict == "weak_throughout" or any(named.cause == "panel" for named in verdict.named):
        return verdict
    is_sound = np.ones(ratings.n_graders, dtype=bool)
    for named in verdict.named:
        is_sound[named.graders] = False
    found = find_open_cut(ratings.by_graders(is_sound), n_dimensions)
    if found is None or any(named.step == found.cut for named in verdict.named):
        return verdict
    reason = "Graders who agree on the other boundaries put one of them in different places."
    return replace(
        verdict,
        verdict="confused",
        reason=f"{verdict.reason} {reason}" if verdict.named else reason,
        named=(*verdict.named, Named(found.cut, "cuts", cut_spread=found.spread)),
    )


def _named(comparison: _Comparison, confusions: Confusions) -> list[Named]:
    named = []
    for step in map(int, np.flatnonzero(confusions.by_panel | confusions.by_grader.any(0))):
        graders = np.flatnonzero(confusions.by_grader[:, step])
        measured = np.flatnonzero(comparison.steps.precision[:, step])
        if comparison.reference == "gold" and len(measured) == 1:
            graders = measured
        named.append(Named(step, "grader" if len(graders) else "panel", graders))
    return named


def _silence(is_testable: Flags, against: str) -> tuple[str, str]:
    tested, pairs = int(is_testable.sum()), len(is_testable)
    if tested == pairs:
        return "no_pair_stands_out", f"Against {against}, no two neighbouring points are shown to be confused."
    untested = f"{pairs - tested} of the {pairs} pairs of neighbouring points" if tested else "every pair of points"
    if 2 * tested < pairs:
        return "too_few_labels", f"For {untested}, too few labels can be compared with {against} to show a confusion."
    reason = f"Against {against}, no pair is shown to be confused, but {untested} had too few labels."
    return "no_pair_stands_out", reason
