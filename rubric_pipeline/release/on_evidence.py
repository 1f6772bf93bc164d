"""The rules on an evaluator's verdicts and blind answers, against held-out evidence."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rubric_pipeline.config.evaluator import Rules
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.release.checks import Check, Scope
from rubric_pipeline.tables.declare import Tables
from rubric_pipeline.tables.evidence import ALL

_IMPROVE = "Change the judge's model or prompt and collect new evidence, or have a person sign off."
_ON_VERDICTS = (
    ("max_false_acceptance", "false_acceptance_given_generator_error", "false acceptance", "wrong answers"),
    ("max_false_rejection", "false_rejection_given_generator_correct", "false rejection", "correct answers"),
)
_ON_ANSWERS = (
    ("min_evaluator_accuracy", "evaluator_accuracy", "the evaluator's accuracy", "blind answers"),
    (
        "max_error_given_generator_error",
        "evaluator_error_given_generator_error",
        "the evaluator's error rate where the generator errs",
        "blind answers on the generator's errors",
    ),
)


def check_evidence(evidence: Tables, rules: Rules, slices: list[str]) -> Iterator[Check]:
    counts = {row.slice: row for row in evidence["evidence_slices"].itertuples()}
    rates = {(row.slice, row.metric): row for row in evidence["evidence_metrics"].itertuples()}
    is_measured = ALL in counts and (counts[ALL].has_verdicts or counts[ALL].has_answers)
    asked = [each for each in _ON_ANSWERS if getattr(rules, each[0]) is not None]
    if not is_measured:
        yield from (
            Scope(rules, "evidence", ALL, 0).rate(rule, what, 0, 0, among, "") for rule, _, what, among in asked
        )
        return
    for name in [ALL, *slices]:
        scope = Scope(rules, "evidence", name, int(counts[name].n_items) if name in counts else 0)
        yield scope.enough_items()
        if not scope.n_items:
            continue
        own = counts[name]
        for rule, metric, what, among in (*_ON_VERDICTS[: 2 * bool(own.has_verdicts)], *asked):
            rate = rates[name, metric]
            yield scope.rate(rule, what, int(rate.numerator), int(rate.denominator), among, _IMPROVE)
        remedy = "Have the evaluator judge those items."
        yield scope.share(
            "max_missing_share", "items are abstained or missing", int(own.n_missing), scope.n_items, remedy
        )
        if own.n_wrong:
            # Where wrong answers are rare, a judge could duck nearly all of them and stay under the limit overall.
            what = "of the generator's wrong answers are abstained or missing"
            among_wrong = scope.share("max_missing_share", what, int(own.n_wrong_missing), int(own.n_wrong), remedy)
            if (among_wrong.low or 0) > rules.max_missing_share:
                yield replace(among_wrong, subject="wrong answers")


def check_coverage(labels: Labels, judge: str, rules: Rules) -> Iterator[Check]:
    """Evidence about one model says nothing of the other graders whose scores would be released with its own."""
    by_grader = labels.n_labels_by_grader()
    if n_labels := int(np.sum(by_grader)):
        others = int(np.sum(by_grader * (labels.graders != judge)))
        what = f"labels come from graders other than {judge}, whom the evidence is about"
        remedy = "Add gold, or give those graders an evaluator of their own."
        yield Scope(rules, "evidence", ALL, 0).share("max_unchecked_share", what, others, n_labels, remedy)
