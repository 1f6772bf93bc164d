"""Several models on the same items: how their errors overlap, and what their vote would score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from rubric_pipeline.arrays import Ints
from rubric_pipeline.evidence.cells import EMPTY, RIGHT, WRONG
from rubric_pipeline.evidence.facts import Facts
from rubric_pipeline.evidence.first_answers import FirstAnswers
from rubric_pipeline.stats.intervals import share_of
from rubric_pipeline.tables.declare import frame
from rubric_pipeline.tables.evidence import ERROR_OVERLAP


@dataclass(frozen=True)
class Marks:
    """What is kept of one model, for each item. Abstentions are left out: they are neither an error nor a vote."""

    answers: Ints
    verdicts: Ints
    wrong_answer: Ints
    """The meaning of a blind answer that is wrong, where the answer itself is known."""

    @classmethod
    def of(cls, first: FirstAnswers, facts: Facts, meaning: Ints) -> Self:
        wrong_answer = np.where(first.correct == WRONG, meaning[first.answer], EMPTY)
        return cls(first.correct, first.counted_verdict("exclude", facts.generator_correct), wrong_answer)


def error_overlap(models: Mapping[str, Marks]) -> pd.DataFrame:
    return frame(ERROR_OVERLAP, [*_overlaps(models, "answers"), *_overlaps(models, "verdicts")])


def _overlaps(models: Mapping[str, Marks], basis: str) -> Iterator[dict[str, Any]]:
    is_marked = {name: getattr(marks, basis) != EMPTY for name, marks in models.items()}
    is_wrong = {name: getattr(marks, basis) == WRONG for name, marks in models.items()}
    for a, b in combinations(sorted(name for name in models if is_marked[name].any()), 2):
        if not (n := np.count_nonzero(is_marked[a] & is_marked[b])):
            continue
        a_wrong, b_wrong = np.count_nonzero(is_wrong[a] & is_marked[b]), np.count_nonzero(is_wrong[b] & is_marked[a])
        yield {
            "basis": basis,
            "model_a": a or "(evaluator)",
            "model_b": b,
            "n": n,
            "a_wrong": a_wrong,
            "b_wrong": b_wrong,
            "both_wrong": np.count_nonzero(is_wrong[a] & is_wrong[b]),
            "expected_both_wrong": a_wrong * b_wrong / n,
            "same_wrong_answer": _same_wrong(models[a], models[b]) if basis == "answers" else None,
        }


def _same_wrong(a: Marks, b: Marks) -> int | None:
    are_known = (a.wrong_answer != EMPTY) & (b.wrong_answer != EMPTY)
    if not are_known.any() and ((a.answers == WRONG) & (b.answers == WRONG)).any():
        return None
    return int(np.count_nonzero(are_known & (a.wrong_answer == b.wrong_answer)))


def majority_vote(models: Mapping[str, Marks]) -> dict[str, Any]:
    """The summary's columns on the vote. Wrong answers known only by their marks are taken to be one answer."""
    voters = [marks for marks in models.values() if (marks.answers != EMPTY).any()]
    counts = {"n_voters": len(voters), "n_majority_items": 0, "n_majority_correct": 0, "n_majority_ties": 0}
    if len(voters) < 2:
        return counts | {"majority_reason": "fewer than two models gave blind answers"}
    marks = np.stack([each.answers for each in voters])
    is_voted = (marks != EMPTY).sum(axis=0) >= 2
    if not is_voted.any():
        return counts | {"majority_reason": "no item was answered by two models"}
    marks, wrong_answers = marks[:, is_voted], np.stack([each.wrong_answer[is_voted] for each in voters])
    is_wrong, for_right = marks == WRONG, (marks == RIGHT).sum(axis=0)
    for_wrong = np.zeros_like(for_right)
    for ballot, is_cast in zip(wrong_answers, is_wrong, strict=True):
        np.maximum(for_wrong, (is_cast & is_wrong & (wrong_answers == ballot)).sum(axis=0), out=for_wrong)
    n, n_correct = len(for_right), int((for_right > for_wrong).sum())
    accuracy = share_of(n_correct, n)
    return counts | {
        "n_majority_items": n,
        "n_majority_correct": n_correct,
        "n_majority_ties": int((for_right == for_wrong).sum()),
        "majority_accuracy": accuracy.value,
        "majority_accuracy_low": accuracy.low,
        "majority_accuracy_high": accuracy.high,
    }
