"""The newest labels judged on their own, so that a long good history cannot hide a bad week."""

from dataclasses import replace

import numpy as np

from rubric_pipeline.arrays import Flags, flags_at
from rubric_pipeline.config.evaluator import Rules, is_floor
from rubric_pipeline.drift.change import LEVEL, Change
from rubric_pipeline.drift.errors import Errors, common_unit, scan_errors
from rubric_pipeline.drift.timeline import Timeline
from rubric_pipeline.records.entries import Figure
from rubric_pipeline.release.checks import Check, Scope
from rubric_pipeline.release.on_gold import check_accuracy
from rubric_pipeline.scores.outcome import decide
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.stats.consensus import consensus
from rubric_pipeline.stats.intervals import Z_95
from rubric_pipeline.tables.evidence import ALL

RULE = "newest_labels"
_MEASURE = "counted labels' mean distance from gold"
_LEAST_RISE = 0.05
_LIFTED_BY = "Have those labels redone, or take them out of the label files, or exclude their grader, or sign off."


def judge_newest(timeline: Timeline, scored: Scored, rules: Rules) -> tuple[Change, Check] | None:
    """None where too few of the newest labels, or of the earlier, have gold.

    Only counted graders' labels on weighted or gated dimensions are judged, since no others reach a score.
    """
    labels, sample = timeline.labels, timeline.of_gold
    counted, errors = dict(zip(labels.ratings, scored.votes.counted, strict=True)), {}
    for key in (each.key for each in labels.rubric.scored if len(sample.ratings[each.key])):
        ratings = sample.ratings[key]
        reference = np.where(counted[key][ratings.grader], labels.gold[key][ratings.item], np.nan)
        errors[key] = Errors.of(ratings, reference, sample.band[key])
    if not errors or not len(sample.starts):
        return None
    scans = scan_errors(errors, None, len(sample.starts), is_signed=False)
    overall = [*scans.by_dimension.values()][-1]
    if not len(tested := np.flatnonzero(~np.isnan(overall.z[0]))):
        return None

    strength = scans.strengths(_LEAST_RISE, LEVEL).max(axis=(0, 1))
    worse = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    failures = ((each, _failures(timeline, scored, rules, sample.starts[each])) for each in worse)
    window, failed = next((each for each in failures if each[1]), (worse[0] if len(worse) else tested[-1], []))

    step, unit = common_unit([labels.ratings[key] for key in errors])
    at, start = (0, window), sample.starts[window]
    earlier, newest, margin = overall.earlier[at] * step, overall.newest[at] * step, Z_95 * overall.error[at] * step
    n_earlier, n_newest = int(overall.n_earlier[at]), int(overall.n_newest[at])
    finding = (
        f"The labels {timeline.since_in_words(start)} are {'' if len(worse) else 'not shown to be '}worse against gold "
        f"than the earlier ones: {newest:.2f} {unit} off on {n_newest:,} items, against {earlier:.2f} on {n_earlier:,}."
    )
    if failed:
        finding += f" By themselves they fail {' and '.join(dict.fromkeys(each.rule for each in failed))}."
        finding += f" {failed[0].finding}"
    elif len(worse):
        finding += " By themselves they are not shown to break a rule, so they do not hold the run."
    remedy = _LIFTED_BY if failed else None
    since = timeline.since(start)
    change = Change(
        RULE, finding, remedy, bool(len(worse)), _MEASURE, None, None, since, n_earlier, n_newest, earlier, newest
    )
    figures = {"estimate": newest, "low": max(newest - margin, 0), "high": newest + margin}
    return change, Check(RULE, "gold", not failed, finding, remedy, n=n_newest, **figures)


def _failures(timeline: Timeline, scored: Scored, rules: Rules, start: int) -> list[Check]:
    """The rules that the labels from batch `start` on fail, other than for want of items.

    Any few labels fail a rule on an interval. So the figure itself must miss the limit; or, with as many items as
    the rules ask for, its interval must lie wholly on the wrong side of the earlier labels'.
    """
    failed = []
    n_items, checks = _by_themselves(timeline, scored, rules, start, is_newest=True)
    for own, earlier in zip(checks, _by_themselves(timeline, scored, rules, start, is_newest=False)[1], strict=True):
        if own.passed or own.estimate is None:
            continue
        sign = -1 if is_floor(own.rule) else 1
        best, worst = (own.low, earlier.high) if sign > 0 else (own.high, earlier.low)
        is_apart = best is not None and worst is not None and sign * best > sign * worst
        if sign * own.estimate > sign * getattr(rules, own.rule) or (is_apart and n_items >= rules.min_items):
            failed.append(own)
    return failed


def _by_themselves(
    timeline: Timeline, scored: Scored, rules: Rules, start: int, is_newest: bool
) -> tuple[int, list[Check]]:
    """The rules of accuracy on the gold items that have labels on one side of `start`, scored from those alone.

    Where such an item has none on some dimension, its other labels stand in for its verdict, though not for kappa.
    """
    labels, votes, trial = timeline.labels, scored.votes, scored.trial
    sampled = np.flatnonzero(timeline.of_gold.items)
    chosen: list[Flags] = []
    ratings = []
    for every, batch, counted in zip(votes.ratings, timeline.batch.values(), votes.counted, strict=True):
        rows = every.rows_of(sampled)
        drawn = every.take(rows)
        is_own = ((batch[rows] >= start) == is_newest) & counted[drawn.grader]
        has_own = flags_at(drawn.item[is_own], votes.n_items)
        ratings.append(drawn.where(is_own | ~has_own[drawn.item]))
        chosen.append(has_own[trial.items])
    scores = [consensus(each.by_graders(counted)) for each, counted in zip(ratings, votes.counted, strict=True)]
    own = replace(votes, min_graders=1, ratings=ratings, consensus=scores).without_decisions().on(trial.items)
    trial = replace(trial, consensus=np.where(chosen, own.consensus, np.nan), verdict=decide(own).verdict)
    items = np.any(chosen, axis=0)
    return int(items.sum()), list(check_accuracy(labels, trial, items, Scope(rules, "gold", ALL, int(items.sum()))))


def later_labels_pass(timeline: Timeline, scored: Scored, rules: Rules) -> bool:
    """Whether the labels that came after the first batch pass every rule of accuracy by themselves."""
    return all(each.passed for each in _by_themselves(timeline, scored, rules, 1, is_newest=True)[1])


def inherited_hold(held: Figure) -> tuple[Change, Check]:
    """A hold on record whose labels cannot be told from the rest, as in a clone. It stands until later labels pass."""
    remedy = (
        "This is an earlier run's finding, and that run is not in this warehouse to say which labels they were. "
        "Restore it, give the labels a `time`, add labels that pass the rules by themselves, or sign off."
    )
    return Change(RULE, held.finding, remedy), Check(passed=False, remedy=remedy, **held.model_dump())
