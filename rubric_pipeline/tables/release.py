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

RULES = (
    *("ground_truth", "min_items", "min_kappa", "min_alpha", "max_false_acceptance", "max_false_rejection"),
    *("max_missing_share", "max_unchecked_share", "min_evaluator_accuracy", "max_error_given_generator_error"),
    *("awaiting_labels", "counted_graders", "frozen_snapshot", "newest_labels", "lost_rows"),
)

RELEASE_CHECKS = table(
    "release_checks",
    "rule that applies, and place where it was checked",
    rule=word("The rule.", RULES),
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
