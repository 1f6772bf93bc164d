"""Error overlap and the majority vote."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    given = rng.choice(["A", "B", "C", None], size=(200, 5), p=[0.35, 0.2, 0.15, 0.3])
    return pd.DataFrame(given, columns=["judge", "m1", "m2", "m3", "m4"]).rename_axis("item_id")


def long(answers):
    return answers.reset_index().melt("item_id", var_name="grader_id", value_name="evaluator_answer").assign(truth="A")


def test_other_models_change_nothing_about_the_judge(measure, answers):
    alone, together = measure(long(answers[["judge"]])), measure(long(answers))
    for name in ("evidence_metrics", "evidence_slices", "evidence_items"):
        pd.testing.assert_frame_equal(alone[name], together[name], check_categorical=False)
    assert alone["error_overlap"].empty
    assert alone["evidence_summary"].majority_reason[0] == "fewer than two models gave blind answers"


def test_overlap_matches_a_count_by_hand(measure, answers):
    overlap = measure(long(answers))["error_overlap"]
    assert len(overlap) == 10
    for row in overlap.itertuples():
        a, b = answers[[row.model_a, row.model_b]].dropna().to_numpy().T
        assert (row.n, row.both_wrong) == (len(a), sum((a != "A") & (b != "A")))
        assert row.same_wrong_answer == sum((a != "A") & (a == b))
        assert row.expected_both_wrong == pytest.approx(np.mean(a != "A") * np.mean(b != "A") * len(a))


def test_the_vote_matches_a_count_by_hand(measure, answers):
    votes = [Counter(row.dropna()) for _, row in answers.iterrows() if row.count() > 1]
    leads = np.array([vote["A"] - max(vote["B"], vote["C"]) for vote in votes])
    found = measure(long(answers))["evidence_summary"].iloc[0]
    assert (found.n_majority_items, found.n_majority_ties) == (len(votes), sum(leads == 0))
    assert found.majority_accuracy == np.mean(leads > 0)


def test_wrong_verdicts_overlap_too(measure):
    rows = "item_id,grader_id,generator_correct,evaluator_verdict\n"
    rows += (
        "1,judge,0,accept\n1,other,0,accept\n2,judge,1,reject\n2,other,1,accept\n3,judge,0,abstain\n3,other,0,accept"
    )
    found = measure(rows)["error_overlap"].iloc[0]
    assert list(found[["basis", "n", "a_wrong", "b_wrong", "both_wrong"]]) == ["verdicts", 2, 2, 1, 1]
