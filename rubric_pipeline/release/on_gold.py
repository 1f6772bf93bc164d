"""The rules on an evaluator's scores, against gold and among its graders."""

from collections.abc import Iterator

import numpy as np

from rubric_pipeline.arrays import Flags, Ints, tally
from rubric_pipeline.config.evaluator import Rules
from rubric_pipeline.labels.ingest import Graded
from rubric_pipeline.labels.labels import Labels
from rubric_pipeline.release.checks import Check, Scope
from rubric_pipeline.scores.against_gold import GoldTrial
from rubric_pipeline.scores.scoring import Scored
from rubric_pipeline.stats.alpha import alpha
from rubric_pipeline.stats.kappa import weighted_kappa
from rubric_pipeline.tables.evidence import ALL

MIN_GOLD_ITEMS_A_GRADER = 8
_IMPROVE = "Improve or replace the people or the model that miss gold, or clarify the anchors, and label again."


def check_panel(labels: Labels, scored: Scored, rules: Rules) -> Iterator[Check]:
    """What can hold a run with no ground truth at all."""
    for key in scored.uncountable:
        finding = f"Gold shows every grader of {key} to be noise, reversed or constant, so all were counted."
        remedy = "Have other graders label it, or check the gold."
        yield Check("counted_graders", "gold", False, finding, remedy, subject=key)
    needed = {dimension.key for dimension in labels.rubric.scored}
    for (key, ratings), counted in zip(labels.ratings.items(), scored.votes.counted, strict=True):
        if not len(ratings):
            remedy = "Collect labels on it, or carry the earlier ones over if an edit changed no meaning."
            yield Check("awaiting_labels", "labels", False, f"{key} is awaiting labels.", remedy, subject=key)
        elif rules.min_alpha is not None and key in needed:
            own = ratings.by_graders(counted)
            if own.grader.min() != own.grader.max():
                n = int((np.bincount(own.item) > 1).sum())
                remedy = "Rewrite the anchors that graders confuse, or retrain those who stray, and label again."
                yield Scope(rules, "labels", ALL, n).coefficient("min_alpha", "alpha", key, alpha(own), n, remedy)


def check_gold(graded: Graded, trial: GoldTrial, rules: Rules, slices: list[str]) -> Iterator[Check]:
    labels = graded.labels
    unchecked, given = _labels_by_item(labels)
    for name in [ALL, *slices]:
        in_slice = np.ones(len(labels.items), bool) if name == ALL else np.asarray(graded.slice == name)
        chosen = in_slice[trial.items]
        scope = Scope(rules, "gold", name, int((chosen & ~np.isnan(trial.truth)).sum()))
        yield scope.enough_items()
        if name == ALL or scope.n_items:
            yield from check_accuracy(labels, trial, chosen, scope)
        if scope.n_items:
            n_missing = int((chosen & ~np.isnan(trial.truth) & trial.is_incomplete).sum())
            remedy = "Grade those items again."
            yield scope.share("max_missing_share", "items are failed or incomplete", n_missing, scope.n_items, remedy)
        if n_labels := int(given[in_slice].sum()):
            what = f"labels come from graders with fewer than {MIN_GOLD_ITEMS_A_GRADER} gold items"
            remedy = "Give those graders gold items, or exclude them."
            yield scope.share("max_unchecked_share", what, int(unchecked[in_slice].sum()), n_labels, remedy)


def check_accuracy(labels: Labels, trial: GoldTrial, chosen: Flags, scope: Scope) -> Iterator[Check]:
    """Kappa and the two error rates, on the `chosen` items of the trial. Kappa is a rule overall only."""
    for dimension in labels.rubric.scored if scope.slice == ALL else []:
        row, ratings = labels.rubric.keys.index(dimension.key), labels.ratings[dimension.key]
        if len(ratings):
            gold, consensus = trial.gold[row, chosen], trial.consensus[row, chosen]
            found, n = weighted_kappa(gold, consensus, ratings.values), int((~np.isnan(gold + consensus)).sum())
            yield scope.coefficient("min_kappa", "the consensus's weighted kappa", dimension.key, found, n, _IMPROVE)
    for rule, what, truth, among in (
        ("max_false_acceptance", "false acceptance", 0, "items that gold rejects"),
        ("max_false_rejection", "false rejection", 1, "items that gold accepts"),
    ):
        verdicts = trial.verdict[chosen & (trial.truth == truth) & ~np.isnan(trial.verdict)]
        yield scope.rate(rule, what, int((verdicts != truth).sum()), len(verdicts), among, _IMPROVE)


def _labels_by_item(labels: Labels) -> tuple[Ints, Ints]:
    """For each item, its labels from graders with too few gold items, and all its labels."""
    n_gold = {key: ratings.with_gold(labels.gold[key]).n_by_grader for key, ratings in labels.ratings.items()}
    # Gold on one dimension says nothing of another, but one that no score depends on needs none of its own.
    needed, anywhere = {dimension.key for dimension in labels.rubric.scored}, np.max(list(n_gold.values()), axis=0)
    unchecked, given = np.zeros((2, len(labels.items)), np.int64)
    for key, ratings in labels.ratings.items():
        is_unchecked = (n_gold[key] if key in needed else anywhere) < MIN_GOLD_ITEMS_A_GRADER
        given += tally(ratings.item, len(given))
        unchecked += tally(ratings.by_graders(is_unchecked).item, len(given))
    return unchecked, given
