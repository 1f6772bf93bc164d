"""Evidence about an evaluator: its answers and verdicts against ground truth, and a judge against people."""

from rubric_pipeline.tables.declare import coded, count, figure, flag, moment, table, text, word

ALL = "(all)"
METRICS = (
    "evaluator_accuracy",
    "evaluator_error_given_generator_error",
    "same_wrong_answer_given_both_wrong",
    "false_acceptance_given_generator_error",
    "false_rejection_given_generator_correct",
)
VERDICTS = ("accept", "reject", "abstain")
ANSWER_STATES = ("blind", "unverified", "not_blind", "abstained", "missing")

_SLICE = "The slice, or `(all)`."
_LOW, _HIGH = "The lower limit of its 95% interval.", "The upper limit of its 95% interval."
_LONG = "A long text is replaced by its digest."

PAIRED_COUNTS = table(
    "paired_counts",
    "slice of the held-out evidence, and `(all)`",
    slice=text(_SLICE),
    both_correct=count("Items that the generator and the evaluator's blind answer both got right.", null=True),
    generator_wrong_evaluator_correct=count("Items that only the evaluator got right.", null=True),
    generator_correct_evaluator_wrong=count("Items that only the generator got right.", null=True),
    both_wrong=count("Items that both got wrong.", null=True),
    same_wrong_answer=count("Of those, the items on which they gave the same answer.", null=True),
    generator_wrong_evaluator_accepts=count("Wrong answers of the generator that the evaluator accepted.", null=True),
    abstentions_and_missing=count(
        "Items with ground truth that lack the generator's answer, or a blind answer or a verdict of the evaluator "
        "where it gave such on other items."
    ),
    reason=text("Why some counts are null: what the evidence does not measure.", null=True),
)

EVIDENCE_METRICS = table(
    "evidence_metrics",
    "slice and metric",
    slice=text(_SLICE),
    metric=word("The rate.", METRICS),
    numerator=count("The items counted."),
    denominator=count("The items that they are counted among."),
    estimate=figure("The one over the other. Null when the denominator is 0."),
    low=figure("The lower limit of its 95% Wilson interval."),
    high=figure("The upper limit of its 95% Wilson interval."),
    reason=text("Why the estimate is null.", null=True),
)

EVIDENCE_SLICES = table(
    "evidence_slices",
    "slice of the held-out evidence, and `(all)`",
    slice=text(_SLICE),
    n_items=count("Items with ground truth, less development items and those that only other conditions' rows name."),
    n_verdicts=count("Of those, the items with an accept or a reject of an answer known to be right or wrong."),
    n_answers=count("Of those, the items with a blind answer that could be marked."),
    n_missing=count(
        "Of those, the items on which the evaluator abstained, failed, was not blind or has no row: "
        "on the verdict where verdicts were given, else on the answer."
    ),
    n_wrong=count("Of those, the items that the generator got wrong."),
    n_wrong_missing=count("The missing items among the generator's wrong answers."),
    has_verdicts=flag("Whether the evaluator gave verdicts, in any slice, under the present conditions."),
    has_answers=flag("Whether it gave answers of its own, in any slice, under the present conditions."),
    error_rate=figure("The evaluator's overall error rate: 1 less `evaluator_accuracy`, and null where that is."),
    error_rate_low=figure(_LOW),
    error_rate_high=figure(_HIGH),
    shares_errors=flag(
        "Whether the evaluator is wrong significantly more often where the generator is wrong than where it is right. "
        "Null where either rate is undefined.",
        null=True,
    ),
)

EVIDENCE_SUMMARY = table(
    "evidence_summary",
    "run that has held-out evidence",
    judge=text("The model that the evidence is about. Null where the evaluator names none.", null=True),
    n_rows=count("Rows read."),
    n_held_out=count("Items in the evidence that are not development items."),
    n_items=count("Of those, the items with ground truth."),
    n_development=count("Development items that were left out."),
    n_not_blind=count("First answers given after `revealed_at`, and left out."),
    n_unverified=count("First answers that count though they lack a time of answering or of revealing."),
    n_revised=count("Items on which the evaluator later changed its answer or its verdict."),
    n_other_conditions=count("Rows with cells that were given under other conditions."),
    n_invalid=count("Rows set aside for a fault."),
    n_disagreements=count("Items on which the generator and the evaluator differ."),
    n_unresolved=count("Of those, the items without a `resolution_ref`."),
    is_blinding_verified=flag("Whether every first answer has both times. Null where there are no answers.", null=True),
    oracle=text("The check or the adjudication behind the truth, as the evaluator's file names it.", null=True),
    oracle_is_executable=flag("Whether the oracle is a check that was run."),
    equivalence=word("When two answers are the same.", ("exact", "casefold", "numeric")),
    abstentions=word("What an abstention counts as.", ("exclude", "count_as_wrong")),
    held_out_digest=text("The SHA-256 of the set of held-out item ids."),
    ground_truth_digest=text("The SHA-256 of each item's `truth` and `generator_correct`, as given.", null=True),
    n_confidence=count("Marked blind answers that have a confidence."),
    brier_score=figure("The mean squared distance of confidence from being right (1) or wrong (0)."),
    calibration_error=figure("The mean distance of confidence from accuracy over `confidence_bins`, weighted by size."),
    confidence_reason=text("Why those two are null.", null=True),
    n_voters=count("Models with marked blind answers, the evaluator among them."),
    n_majority_items=count("Items that two or more of them answered."),
    n_majority_correct=count("Of those, the items on which the right answer had more votes than any other."),
    n_majority_ties=count("Of those, the items on which it tied for the most. They do not count as correct."),
    majority_accuracy=figure("The share of those items that the vote got right."),
    majority_accuracy_low=figure(_LOW),
    majority_accuracy_high=figure(_HIGH),
    majority_reason=text("Why it is null.", null=True),
)

EVIDENCE_ITEMS = table(
    "evidence_items",
    "held-out item",
    item_id=text("The item."),
    slice=coded("Its slice.", null=True),
    has_ground_truth=flag("Whether it has a truth, or an answer marked right or wrong."),
    truth=text(f"The right answer. {_LONG}", null=True),
    generator_answer=text(f"The generator's answer. {_LONG}", null=True),
    generator_correct=flag("Whether that is right.", null=True),
    evaluator_answer=text(f"The evaluator's first answer. {_LONG}", null=True),
    answer_state=word("What became of the first answer. The first two count.", ANSWER_STATES),
    evaluator_correct=flag("Whether it is right. Null unless it counts and could be marked.", null=True),
    same_wrong_answer=flag("Where both are wrong and both answers are known, whether they are the same.", null=True),
    evaluator_verdict=word("The evaluator's first verdict on the generator's answer.", VERDICTS, null=True),
    confidence=figure("The evaluator's confidence in its first answer, from 0 to 1."),
    answered_at=moment("When it gave that answer, in UTC."),
    revealed_at=moment("When it was first shown the generator's answer, in UTC."),
    is_revised=flag("Whether it later changed its answer or its verdict."),
)

EVIDENCE_REVISIONS = table(
    "evidence_revisions",
    "later row in which the evaluator changed its answer or its verdict",
    item_id=text("The item."),
    file=coded("The file of the revision."),
    line=count("Its line."),
    first_answer=text(f"The first answer, which is the one that counts. {_LONG}", null=True),
    first_correct=flag("Whether that is right.", null=True),
    revised_answer=text(f"The later answer. {_LONG}", null=True),
    revised_correct=flag("Whether that is right.", null=True),
    adopts_generator_answer=flag("Whether the answer changed to the generator's."),
    first_verdict=word("The first verdict, which is the one that counts.", VERDICTS, null=True),
    revised_verdict=word("The later verdict.", VERDICTS, null=True),
    revised_at=moment("When it was revised, in UTC."),
)

EVIDENCE_DISAGREEMENTS = table(
    "evidence_disagreements",
    "held-out item on which the evaluator's blind answer differs from the generator's, or its verdict is reject",
    item_id=text("The item."),
    slice=coded("Its slice.", null=True),
    truth=text(f"The right answer. {_LONG}", null=True),
    generator_answer=text(f"The generator's answer. {_LONG}", null=True),
    generator_correct=flag("Whether that is right.", null=True),
    evaluator_answer=text(f"The evaluator's first answer. {_LONG}", null=True),
    evaluator_correct=flag("Whether that is right.", null=True),
    evaluator_verdict=word("The evaluator's first verdict.", VERDICTS, null=True),
    resolution_ref=text("Where the disagreement was settled. Null while it is unresolved.", null=True),
)

CONFIDENCE_BINS = table(
    "confidence_bins",
    "tenth of the range of confidence that holds a marked blind answer",
    confidence_from=figure("The bin's lower edge, which belongs to it.", null=False),
    confidence_to=figure("Its upper edge, which belongs to the next bin unless it is 1.", null=False),
    n=count("Answers in the bin."),
    n_correct=count("Those that are right."),
    mean_confidence=figure("Their mean confidence.", null=False),
    accuracy=figure("The share that are right.", null=False),
    low=figure(_LOW, null=False),
    high=figure(_HIGH, null=False),
)

ERROR_OVERLAP = table(
    "error_overlap",
    "two models with marked items in common, and kind of judgement",
    basis=word("Whether the errors are wrong blind answers or wrong verdicts.", ("answers", "verdicts")),
    model_a=text("One model."),
    model_b=text("The other."),
    n=count("Items on which both were marked."),
    a_wrong=count("Of those, the items that the first got wrong."),
    b_wrong=count("Of those, the items that the second got wrong."),
    both_wrong=count("Of those, the items that both got wrong."),
    expected_both_wrong=figure("How many both would get wrong if their errors were unrelated.", null=False),
    same_wrong_answer=count("Items on which they gave the same wrong answer. Null for verdicts.", null=True),
)

VALIDITY_VERDICTS = ("passes", "fails")

JUDGE_VALIDITY = table(
    "judge_validity",
    "model and dimension on which gold is a panel of people, and `(all)`",
    grader_id=text("The judge."),
    dimension=text("The dimension's key, or `(all)`, where each item and dimension is one unit."),
    people_alpha=figure("The panel's own agreement. For `(all)`, that of the dimension on which it is lowest."),
    people_alpha_low=figure(_LOW),
    people_alpha_high=figure(_HIGH),
    n_items=count("Units that the judge and two or more people scored."),
    n_people=count("People with 30 or more of those units. Only they are tested."),
    epsilon=figure("The handicap that the judge is given for being cheaper than a person.", null=False),
    winning_rate=figure("The share of those people whom the judge beats in the alternative annotator test."),
    advantage=figure("How often the judge is at least as close to the other people as a person is, on average."),
    constant_advantage=figure("The advantage of the best judge that gives every item one score."),
    prmse=figure(
        "The share of the variance of true scores that the judge explains. For `(all)`, the dimensions' mean."
    ),
    verdict=word(
        "Whether the judge can stand in for a person. Null where nobody can say.", VALIDITY_VERDICTS, null=True
    ),
    reason=text("Why it has that verdict or none, and why any figure is null."),
)

CORRECTED_RATES = table(
    "corrected_rates",
    "rate of acceptance",
    quantity=word(
        "What is accepted: graded items, or the generator's answers in the evidence.",
        ("acceptance_rate", "evidence_acceptance_rate"),
    ),
    observed=figure("The share accepted among the items without ground truth, or among all if every item has it."),
    estimate=figure("The share that ground truth would accept."),
    low=figure(_LOW),
    high=figure(_HIGH),
    method=word("How it was corrected.", ("prediction_powered", "rogan_gladen", "ground_truth"), null=True),
    n_checked=count("Items with a verdict and ground truth."),
    n_unchecked=count("Items with a verdict alone."),
    reason=text("Why the estimate is null.", null=True),
)
