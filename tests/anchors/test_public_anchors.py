import pytest

from rubric_pipeline.diagnoses.anchors import diagnose_anchors


@pytest.mark.parametrize("gold", ["gold.jsonl", None])
def test_the_pair_planted_in_rubric_kit_s_example_is_named_and_no_other(real, gold):
    pairs = diagnose_anchors(real("rubric-kit-example", "labels.jsonl", gold))["anchor_pairs"]
    (row,) = pairs[pairs["is_confused"]].itertuples()
    assert (row.dimension, row.low, row.high, row.graders) == ("instruction_following", 3, 4, ["anchor34"])
    assert (row.swaps, round(row.swap_rate, 3)) == (98, 0.213)


@pytest.mark.parametrize(
    ("source", "verdicts"),
    [
        (("hanna",), {"weak_throughout"}),
        (("summeval", "crowd.csv", "expert_median.csv"), {"weak_throughout"}),
        (("summeval", "experts.csv"), {"no_pair_stands_out"}),
        (("recipes",), {"no_pair_stands_out", "too_few_labels"}),
    ],
)
def test_verdicts_on_people_s_ratings(real, source, verdicts):
    assert set(diagnose_anchors(real(*source))["anchor_verdicts"]["verdict"]) <= verdicts
