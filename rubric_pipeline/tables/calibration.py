"""What kind of grader each one is."""

from rubric_pipeline.tables.declare import coded, count, figure, flag, table, text, texts, word

FINDINGS = ("constant", "reversed", "noise", "generous", "harsh", "central", "good", "copy")
DISQUALIFYING = ("constant", "reversed", "noise")
"""A grader is not counted where gold shows one of these, and their bias is an artefact."""
NO_FINDING = ("no reference", "too few graders", "too few items", "no variation", "weak panel", "inconclusive")

CALIBRATION = table(
    "calibration",
    "grader and dimension on which they have labels",
    grader_id=coded("The grader."),
    dimension=coded("The dimension's key."),
    reference=word(
        "What the grader is compared with. Findings against the panel are relative to it, and only advise. "
        "Null where there is nothing to compare with.",
        ("gold", "panel"),
        null=True,
    ),
    n=count("The grader's labels that have a reference. The figures in this row rest on them."),
    n_labels=count("All of the grader's labels on this dimension."),
    n_gold=count("Those of them on items with a gold score."),
    exact=figure("The share of the `n` labels that equal the reference."),
    exact_low=figure("The lower limit of its 95% interval."),
    exact_high=figure("The upper limit of its 95% interval."),
    within_one=figure("The share at most one point from the reference. Null on a nominal dimension."),
    within_one_low=figure("The lower limit of its 95% interval."),
    within_one_high=figure("The upper limit of its 95% interval."),
    bias=figure("The mean of score less reference; above 0 is generous. Null on a nominal dimension."),
    bias_low=figure("The lower limit of the bias's 95% interval."),
    bias_high=figure("The upper limit of the bias's 95% interval."),
    residual_sd=figure("The standard deviation of score less reference: the error that a shift would not remove."),
    gamma=figure(
        "Goodman and Kruskal's gamma: 1 if the grader puts items in the reference's order, 0 if they guess, "
        "-1 if they reverse it. A shift does not change it. Null on a nominal dimension."
    ),
    weighted_kappa=figure("Kappa against the reference, with quadratic weights. On a nominal dimension, plain kappa."),
    weighted_kappa_low=figure("The lower limit of the weighted kappa's 95% interval."),
    weighted_kappa_high=figure("The upper limit of the weighted kappa's 95% interval."),
    findings=texts(
        "What the labels show, of " + ", ".join(f"`{each}`" for each in FINDINGS) + ". Empty is insufficient evidence."
    ),
    is_counted=flag(
        "Whether the grader's scores enter the consensus. False where gold shows them to be `constant`, `reversed` "
        "or `noise`, unless that would leave nobody."
    ),
    reason=word("Why a figure is null, or why there is no finding about the grader's accuracy.", NO_FINDING, null=True),
)

COPIES = table(
    "copies",
    "dimension and two graders whose labels match more often than the panel's agreement makes credible",
    dimension=text("The dimension's key."),
    grader_a=text("The grader whose id sorts first. The labels cannot say which of the two, if either, is the source."),
    grader_b=text("The other grader."),
    n=count("Items that both labelled."),
    n_different=count("Those of them on which their scores differ."),
    alpha=figure("The dimension's alpha with both graders."),
    alpha_without=figure("Alpha without one grader of each such pair on this dimension: the one with fewer labels."),
    reason=text("Why `alpha_without` is null.", null=True),
)

GRADER_GROUPS = table(
    "grader_groups",
    "grader and dimension on which the panel splits into groups with no item in common",
    dimension=coded("The dimension's key."),
    group=count("The group's number, from 1, the one with most labels first. Groups are not compared."),
    grader_id=coded("The grader."),
)
