"""Each release rule in plain words."""

from collections.abc import Callable
from dataclasses import dataclass

from rubric_pipeline.report.words import decimal, percent


@dataclass(frozen=True)
class Rule:
    """A rule in plain words. One on a figure has `measure`, a sentence for the figure and its n, and `goal`."""

    failure: str
    action: str
    measure: str = ""
    goal: str = ""
    write: Callable[..., str] = percent


# In the order in which they matter: a run that lacks its inputs fails the later rules because of that.
RULES = {
    "awaiting_labels": Rule("Awaiting labels", "Collect labels"),
    "lost_rows": Rule("Rows that an earlier run had are gone", "Restore the missing rows"),
    "frozen_snapshot": Rule("Grades come from a model that was not frozen", "Freeze the model that graded"),
    "ground_truth": Rule("The scores are unchecked", "Check the scores against ground truth"),
    "counted_graders": Rule("Gold shows no grader to be usable", "Find other graders"),
    "newest_labels": Rule("The newest labels are worse than the earlier ones", "Review the newest labels"),
    "min_items": Rule("Too few items have ground truth", "Add ground truth", "the count is {n}"),
    "min_kappa": Rule(
        "Scores are too far from gold",
        "Bring the scores closer to gold",
        "kappa is {figure} over {n} item{s}",
        "scores match gold",
        decimal,
    ),
    "max_false_acceptance": Rule(
        "Too many bad items are accepted",
        "Stop bad items from being accepted",
        "the evaluator accepts {figure} of {n} bad item{s}",
        "few bad items are accepted",
    ),
    "max_false_rejection": Rule(
        "Too many good items are rejected",
        "Stop good items from being rejected",
        "the evaluator rejects {figure} of {n} good item{s}",
        "few good items are rejected",
    ),
    "min_alpha": Rule(
        "Graders agree too little",
        "Raise the graders' agreement",
        "alpha is {figure} over {n} item{s}",
        "graders agree",
        decimal,
    ),
    "min_evaluator_accuracy": Rule(
        "The evaluator's own answers are wrong too often",
        "Use a more accurate evaluator",
        "it is right on {figure} of {n} item{s}",
        "the evaluator's own answers are right",
    ),
    "max_error_given_generator_error": Rule(
        "The evaluator shares too many of the generator's errors",
        "Use an evaluator with other blind spots",
        "it is wrong on {figure} of the generator's {n} error{s}",
        "the evaluator avoids the generator's errors",
    ),
    "max_missing_share": Rule(
        "Too many items got no judgement", "Fill in the items that got no judgement", "that is {figure} of {n} item{s}"
    ),
    "max_unchecked_share": Rule(
        "Too many labels come from unchecked graders", "Check every grader", "they gave {figure} of {n} label{s}"
    ),
}
