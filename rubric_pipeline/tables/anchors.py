"""Which scale points graders cannot tell apart, and which they use."""

from rubric_pipeline.tables.declare import count, figure, flag, table, text, texts, word

CAUSES = ("panel", "grader", "cuts")
VERDICTS = ("confused", "no_pair_stands_out", "too_few_labels", "weak_throughout", "not_applicable")
MAX_POINTS_ALL_PAIRED = 101

ANCHOR_PAIRS = table(
    "anchor_pairs",
    f"two scale points of a dimension that is not continuous; on a scale of over {MAX_POINTS_ALL_PAIRED} points, "
    "only neighbours and points that were swapped",
    dimension=text("The dimension's key."),
    low=figure("The lower point.", null=False),
    high=figure("The higher point.", null=False),
    swaps=count("Pairs of labels on one item of which one is `low` and the other `high`."),
    n_pairs=count("Pairs of labels on one item of which either is `low` or `high`."),
    swap_rate=figure("`swaps` over `n_pairs`; null when that is 0. It is no verdict: some pair is always highest."),
    swap_rate_low=figure("The lower limit of its 95% interval."),
    swap_rate_high=figure("The upper limit of its 95% interval."),
    is_confused=flag("Whether a test names these two points. Only neighbours are tested."),
    cause=word(
        "Null unless confused: the panel cannot tell the two apart, the named graders cannot, "
        "or graders each put the cut between them in a different place.",
        CAUSES,
        null=True,
    ),
    graders=texts("The graders who confuse them, when the cause is `grader`. Otherwise empty."),
    step=figure(
        "How much higher the reference is on items scored `high` than on items scored `low`, in scale points: "
        "about 0.7 to 1 when healthy, 0 when fully confused. It is the named graders' when the cause is `grader`."
    ),
    step_low=figure("The lower limit of its 95% interval."),
    step_high=figure("The upper limit of its 95% interval."),
    other_steps=figure("The same graders' mean step between the dimension's other neighbours, for comparison."),
    cut_spread=figure("When the cause is `cuts`, how far apart graders put this cut, in scale points."),
    null_reason=text("Why `step` is null, and `swap_rate` if it is.", null=True),
    example_items=texts("For a confused pair, a few items that were given both scores, by graders or by gold."),
)

ANCHOR_VERDICTS = table(
    "anchor_verdicts",
    "dimension",
    dimension=text("The dimension's key."),
    verdict=word("What the tests of its anchors found.", VERDICTS),
    reason=text("The grounds for the verdict, as a sentence."),
    reference=word("What labels were compared with. Null if nothing was tested.", ("gold", "panel"), null=True),
    n_labels=count("The labels that were compared with the reference."),
    typical_step=figure("How much higher the reference is for a score one point higher. Null if nothing was tested."),
    unused_points=texts("The scale points that no grader gave. Empty on a continuous scale, or with no labels."),
)

SCORE_COUNTS = table(
    "score_counts",
    "scale point of a dimension, used or not; on a continuous scale, each of ten equal bins",
    dimension=text("The dimension's key."),
    score=figure("The point, or the bin's lower edge.", null=False),
    score_to=figure("The bin's upper edge, which only the last bin includes. Null for a point."),
    n=count("How many labels gave it."),
)
