"""How well graders agree with each other."""

from typing import get_args

from rubric_pipeline.ratings import Metric
from rubric_pipeline.tables.declare import coded, count, figure, table, text, word

NO_ALPHA = ("no variation", "no overlap", "one grader", "awaiting labels")
READINGS = ("solid", "tentative", "weak", "broken", "worse than chance", "skewed", *NO_ALPHA)

AGREEMENT = table(
    "agreement",
    "dimension",
    dimension=text("The dimension's key."),
    metric=word("How alpha measures the distance between two scores.", get_args(Metric)),
    n_items=count("Items with a label."),
    n_paired_items=count("Items with two or more labels, the only ones that agreement can use."),
    n_labels=count("Labels kept."),
    n_graders=count("Graders with a label."),
    alpha=figure("Krippendorff's alpha: 1 is perfect agreement, 0 is chance, and below 0 is worse than chance."),
    alpha_low=figure("The lower limit of alpha's 95% interval."),
    alpha_high=figure("The upper limit of alpha's 95% interval."),
    alpha_nominal=figure("Alpha if every difference counts the same. Null on a continuous scale."),
    alpha_ordinal=figure(
        "Alpha if a difference counts by the labels ranked within it. Null unless scores have an order."
    ),
    alpha_interval=figure("Alpha if a difference counts by its square. Null unless scores have an order."),
    exact=figure("The share of all pairs of labels on one item that are equal, 0 to 1."),
    exact_low=figure("The lower limit of its 95% interval."),
    exact_high=figure("The upper limit of its 95% interval."),
    exact_by_chance=figure("What `exact` would be if the same labels were dealt to the items at random."),
    commonest_score=figure("The score given most often, the lowest on a tie."),
    commonest_share=figure("The share of labels that give that score."),
    reading=word(
        "Alpha in a word: solid from 0.8, tentative from 0.667, weak from 0.4, else broken. It is skewed where alpha "
        "is low because nearly all scores are one value, and repeats `reason` where alpha is null.",
        READINGS,
    ),
    reason=word("Why alpha is null.", NO_ALPHA, null=True),
)

GRADER_PAIRS = table(
    "grader_pairs",
    "dimension and two graders with five or more items in common",
    grader_a=coded("The grader whose id sorts first."),
    grader_b=coded("The other grader."),
    dimension=coded("The dimension's key."),
    n=count("Items that both labelled."),
    exact=figure("The share of those items on which their scores are equal.", null=False),
    kappa=figure("Cohen's kappa, in which every difference counts the same."),
    weighted_kappa=figure("Kappa with quadratic weights on the scores' values. On a nominal dimension, plain kappa."),
    weighted_kappa_low=figure("The lower limit of the weighted kappa's 95% interval."),
    weighted_kappa_high=figure("The upper limit of the weighted kappa's 95% interval."),
    reason=word("Why the kappas are null.", ("no variation",), null=True),
)
