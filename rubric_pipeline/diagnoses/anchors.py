"""The tables about a rubric's anchors: which points are used, which are swapped, and which are confused."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Floats, Ints
from rubric_pipeline.diagnoses.anchor_verdict import Named, Verdict, judge_anchors
from rubric_pipeline.diagnoses.columns import stacked
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.ratings import Ratings
from rubric_pipeline.stats.confusions import pool
from rubric_pipeline.stats.intervals import Z_95
from rubric_pipeline.stats.swaps import swap_rates
from rubric_pipeline.tables.anchors import ANCHOR_PAIRS, ANCHOR_VERDICTS, MAX_POINTS_ALL_PAIRED, SCORE_COUNTS
from rubric_pipeline.tables.declare import Tables, frame
from rubric_pipeline.threads import in_threads

_BINS = 10
_EXAMPLES = 5

Columns = dict[str, Any]


def diagnose_anchors(labels: Labels) -> Tables:
    """`anchor_pairs`, `anchor_verdicts` and `score_counts`, in the rubric's order of dimensions."""
    keys = labels.rubric.keys
    pairs, verdicts, counts = zip(*in_threads(partial(_diagnose, labels), keys), strict=True)
    paired = {key: each for key, each in zip(keys, pairs, strict=True) if each}
    return {
        "anchor_pairs": frame(ANCHOR_PAIRS, stacked(paired) if paired else ()),
        "anchor_verdicts": frame(ANCHOR_VERDICTS, verdicts),
        "score_counts": frame(SCORE_COUNTS, stacked(dict(zip(keys, counts, strict=True)))),
    }


def _diagnose(labels: Labels, key: str) -> tuple[Columns, Columns, Columns]:
    ratings = labels.ratings[key]
    verdict = judge_anchors(ratings, labels.gold[key], len(labels.rubric.keys))
    counts = _score_counts(ratings)
    pairs = {} if ratings.is_continuous else _pairs(labels, key, verdict)
    return pairs, _verdict_row(key, verdict, ratings, counts["n"]), counts


def _score_counts(ratings: Ratings) -> Columns:
    n, score = ratings.n_by_point, ratings.values
    score_to = np.full(len(score), np.nan)
    if ratings.is_continuous:
        # Rounded, so that a score of 0.3 falls in the bin that is said to start there.
        edges = np.array([float(f"{edge:.12g}") for edge in np.linspace(score[0], score[-1], _BINS + 1)])
        n = np.bincount(np.searchsorted(edges[1:-1], score, side="right"), n, _BINS).astype(np.int64)
        score, score_to = edges[:-1], edges[1:]
    return {"score": score, "score_to": score_to, "n": n}


def _verdict_row(key: str, verdict: Verdict, ratings: Ratings, counts: Ints) -> Columns:
    unused = ratings.values[counts == 0] if len(ratings) and not ratings.is_continuous else []
    return {
        "dimension": key,
        "verdict": verdict.verdict,
        "reason": verdict.reason,
        "reference": verdict.reference,
        "n_labels": int(verdict.steps.labels.sum()) if verdict.steps else 0,
        "typical_step": verdict.steps.slope if verdict.steps else np.nan,
        "unused_points": [f"{point:.0f}" for point in unused],
    }


def _pairs(labels: Labels, key: str, verdict: Verdict) -> Columns:
    ratings = labels.ratings[key]
    swaps = swap_rates(ratings)
    low, high = np.triu_indices(len(ratings.values), 1)
    if len(ratings.values) > MAX_POINTS_ALL_PAIRED:
        is_listed = (high == low + 1) | (swaps.swaps[low, high] > 0)
        low, high = low[is_listed], high[is_listed]
    row_of_step = np.flatnonzero(high == low + 1)

    cause = np.full(len(low), None)
    step, error, other_steps, cut_spread = np.full((4, len(low)), np.nan)
    graders, examples = {}, {}
    if verdict.steps:
        panel = pool(verdict.steps)
        step[row_of_step], error[row_of_step] = panel.step, panel.step_error
        other_steps[row_of_step] = panel.others(-1).step
        for named in verdict.named:
            row = row_of_step[named.step]
            cause[row], cut_spread[row] = named.cause, named.cut_spread
            graders[row] = labels.graders[named.graders]
            examples[row] = labels.items[_examples(ratings, labels.gold[key], named)]
            if len(named.graders):
                theirs = pool(verdict.steps, named.graders)
                step[row], error[row] = theirs.step[named.step], theirs.step_error[named.step]
                other_steps[row] = theirs.others(-1).step[named.step]

    null_reason = np.full(len(low), "only neighbouring points have a step" if verdict.steps else "not tested", object)
    if verdict.steps:
        null_reason[row_of_step] = "no grader gave both points where the reference can tell them apart"
    null_reason[~np.isnan(step)] = None
    null_reason[swaps.pairs[low, high] == 0] = "no item with two labels was given either point"
    return {
        "low": ratings.values[low],
        "high": ratings.values[high],
        "swaps": swaps.swaps[low, high],
        "n_pairs": swaps.pairs[low, high],
        "swap_rate": swaps.rate[low, high],
        "swap_rate_low": swaps.low[low, high],
        "swap_rate_high": swaps.high[low, high],
        "is_confused": pd.notna(cause),
        "cause": cause,
        "graders": _lists(graders, len(low)),
        "step": step,
        "step_low": step - Z_95 * error,
        "step_high": step + Z_95 * error,
        "other_steps": other_steps,
        "cut_spread": cut_spread,
        "null_reason": null_reason,
        "example_items": _lists(examples, len(low)),
    }


def _lists(by_row: dict[int, pd.Index], n_rows: int) -> pa.Array:
    """A list of texts for each row, empty but for the few in `by_row`."""
    choice = np.zeros(n_rows, dtype=int)
    choice[list(by_row)] = np.arange(len(by_row)) + 1
    return pa.array([[], *map(list, by_row.values())], pa.list_(pa.string())).take(choice)


def _examples(ratings: Ratings, gold: Floats, named: Named) -> Ints:
    """The items on which the points were most often swapped, by the named graders if any. Gold counts as a label."""
    is_suspect = np.isin(np.arange(ratings.n_graders), named.graders) | (not len(named.graders))
    swaps = np.zeros(ratings.n_items)
    for given, other in ((named.step, named.step + 1), (named.step + 1, named.step)):
        gave = np.bincount(ratings.item[(ratings.point == given) & is_suspect[ratings.grader]], minlength=len(swaps))
        opposed = np.bincount(ratings.item[ratings.point == other], minlength=len(swaps))
        swaps += gave * (opposed + (gold == ratings.values[other]))
    swapped = np.flatnonzero(swaps)
    return swapped[np.argsort(-swaps[swapped], kind="stable")[:_EXAMPLES]]
