"""What has moved over time, and why."""

from rubric_pipeline.tables.declare import coded, count, figure, flag, moment, table, text, word

KINDS = ("summary", "newest_labels", "grader", "panel", "mix", "figure")
RUNS_IN_TREND = 90

CHANGES = table(
    "changes",
    "thing that moved by more than chance, after a first row that says what was compared",
    kind=word(
        "What the row is: what was compared, or why nothing could be; the newest labels judged on their own; "
        "a grader who drifted; a change in who grades; a change in the items or slices; or a headline figure that "
        "moved, whose finding says which of those causes were found.",
        KINDS,
    ),
    is_change=flag("False for the summary, and for newest labels that are no worse than the earlier ones."),
    measure=text("What `earlier` and `newest` are, in a few words.", null=True),
    dimension=text("The dimension's key. Null where the row is about all of them.", null=True),
    subject=text("The grader or the slice, where the row is about one.", null=True),
    since=moment("When the newest labels begin: the day of their `time`, else the run that first had them."),
    n_earlier=count("How many items the earlier figure rests on.", null=True),
    n_newest=count("How many items the newest figure rests on.", null=True),
    earlier=figure("The measure before `since`."),
    newest=figure("The measure from `since` on."),
    finding=text("What was found, in whole sentences."),
    remedy=text("What to do about it. Null where nothing is needed.", null=True),
)

TREND = table(
    "trend",
    f"dimension and each of the evaluator's last {RUNS_IN_TREND} runs under the same wording and models, oldest first",
    run_id=text("The run. The last is this one. An earlier one may have been pruned."),
    run_key=text("That run's key. It differs from `config_key` where weights, gates or the threshold have changed."),
    created_at=moment("When that run was made, in UTC.", null=False),
    status=word("That run's status.", ("released", "held")),
    acceptance_rate=figure("The share accepted of its accepted and rejected items. Null where it had none."),
    dimension=text("The dimension's key."),
    n_labels=count("Its labels on this dimension."),
    alpha=figure("Krippendorff's alpha over all of them."),
    alpha_low=figure("The lower limit of alpha's 95% interval."),
    alpha_high=figure("The upper limit of alpha's 95% interval."),
    kappa=figure("The consensus's weighted kappa against gold. On a nominal dimension, plain kappa."),
    kappa_low=figure("The lower limit of kappa's 95% interval."),
    kappa_high=figure("The upper limit of kappa's 95% interval."),
    reason=text("Why alpha or kappa is null.", null=True),
)

ARRIVALS = table(
    "arrivals",
    "item that came after the evaluator's first run, and label that came after the rest of its item's",
    item_id=coded("The item."),
    grader_id=coded(
        "The label's grader. Null on an item's row, which stands for its labels that have none.", null=True
    ),
    dimension=coded("The label's dimension. Null on an item's row.", null=True),
    arrived_at=moment("When the run that first had it was made, in UTC.", null=False),
)

GOLD_VERDICTS = table(
    "gold_verdicts",
    "graded item that has gold",
    item_id=coded("The item."),
    gold_accepts=flag("Whether gold's own gated score is accepted. Null where gold is incomplete.", null=True),
    graders_accept=flag(
        "Whether the graders' is, as the release rules judge it: without decisions, and with the counted graders "
        "chosen on the other half of the gold. Null where it is disputed or incomplete.",
        null=True,
    ),
)
