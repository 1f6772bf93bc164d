"""The run, and why it is released or held."""

from rubric_pipeline.tables.declare import count, figure, flag, moment, table, text, texts, word

RUN = table(
    "run",
    "run",
    run_id=text("The run's id, which is its folder's name. Ids sort by time."),
    evaluator=text("The evaluator's name."),
    status=word("Whether `gated_scores` may be read.", ("released", "held")),
    hold_reasons=texts("Why it is held, and what would lift each hold. Empty when it is released."),
    is_signed_off=flag("Whether it is released only because a person accepted its hold reasons."),
    is_checked=flag("Whether any score or verdict was checked against ground truth."),
    created_at=moment("When it was made, in UTC.", null=False),
    previous_run_id=text("The evaluator's run before this one.", null=True),
    previous_key=text("That run's key.", null=True),
    rubric_name=text("The rubric's name.", null=True),
    rubric_version=text("The rubric's version.", null=True),
    rubric_hash=text("The digest of the parsed rubric.", null=True),
    generator_digest=text("The digest of the generator's entry.", null=True),
    acceptance_threshold=figure("An overall score at or above this is accepted."),
    format_version=count("The version of the warehouse's format."),
    fingerprint=text("The digest of everything that the run depends on."),
    labels_digest=text("The digest of the label files.", null=True),
    gold_digest=text("The digest of the gold files.", null=True),
    decisions_digest=text("The digest of the decision files.", null=True),
    items_digest=text("The digest of the item files.", null=True),
    development_digest=text("The digest of the files of development items.", null=True),
    evidence_digest=text("The digest of the evidence files.", null=True),
    n_labels=count("Labels kept."),
    n_excluded=count("Rows set aside, of every input."),
    n_graders=count("Graders."),
    n_items=count("Items graded."),
    n_gold_items=count("Graded items that have gold."),
    n_queued=count("Items in the adjudication queue."),
    n_gate_flips=count("Queued items that are gate flips."),
    n_accepted=count("Items accepted."),
    n_rejected=count("Items rejected."),
    n_disputed=count("Items disputed."),
    n_incomplete=count("Items incomplete."),
    n_gated=count("Items that are accepted or rejected and not held out: the rows of `gated_scores` on release."),
)

RULES = {
    "ground_truth": "Scores were checked against gold, or verdicts against evidence.",
    "min_items": "Enough items have ground truth, overall and in each slice.",
    "min_kappa": "The consensus agrees with gold on each weighted or gated dimension.",
    "min_alpha": "Counted graders agree with each other on each weighted or gated dimension.",
    "max_false_acceptance": "Few items that ground truth rejects are accepted, overall and in each slice.",
    "max_false_rejection": "Few items that ground truth accepts are rejected, overall and in each slice.",
    "max_missing_share": "Few items with ground truth are abstained, failed or incomplete.",
    "max_unchecked_share": "Few labels come from graders who were not checked against ground truth.",
    "min_evaluator_accuracy": "The evaluator's own blind answers are right often enough.",
    "max_error_given_generator_error": "The evaluator is not too often wrong where the generator is.",
    "awaiting_labels": "Every dimension has labels under the present conditions.",
    "counted_graders": "On every dimension, gold leaves some grader to count.",
    "frozen_snapshot": "Every snapshot that a model's rows name has been frozen.",
    "newest_labels": "The newest labels are not both worse against gold than the rest and failing by themselves.",
    "lost_rows": "Gold, evidence and decisions have every row that an earlier run of the key had.",
}

RELEASE_CHECKS = table(
    "release_checks",
    "rule that applies, and place where it was checked",
    rule=word("The rule.", list(RULES)),
    basis=word("What it was checked on.", ("labels", "gold", "evidence", "decisions")),
    slice=text("The slice, or `(all)`."),
    subject=text("The dimension, or whatever else within the slice the check is about.", null=True),
    passed=flag("Whether it passes. A sign-off does not change this."),
    threshold=figure("The limit in force."),
    n=count("How many items or labels the figure rests on.", null=True),
    estimate=figure("The figure. Null where it is undefined, or the rule has none."),
    low=figure("The lower limit of its 95% interval."),
    high=figure("The upper limit of its 95% interval."),
    finding=text("What was found, as a sentence."),
    remedy=text("What would lift the hold. Null where it passes.", null=True),
    more_items=count("About how many more items with ground truth would lift it, if that is all it lacks.", null=True),
)

SIGN_OFFS = table(
    "sign_offs",
    "sign-off that this evaluator has had",
    signed_by=text("Who signed."),
    signed_at=moment("When, in UTC.", null=False),
    reason=text("Why, in their words."),
    signed_run_id=text("The run whose hold reasons they accepted."),
    accepted=texts("Those hold reasons."),
    is_in_force=flag("Whether it covers this run."),
    lapsed_because=text("Why it does not.", null=True),
)

CARRY_OVERS = table(
    "carry_overs",
    "carry-over that labels of this run count by",
    carried_by=text("Who stated that the edit changed no meaning."),
    carried_at=moment("When, in UTC.", null=False),
    reason=text("Why, in their words."),
    from_key=text("The configuration that the labels were given under."),
    to_key=text("The configuration that they were carried to."),
)

RULES_IN_FORCE = table(
    "rules",
    "release rule or setting in force",
    name=text("Its name in the evaluator's file."),
    value=text("Its value, as JSON. An earlier, stricter value stands in for one that was loosened."),
)
