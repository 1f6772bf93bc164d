"""The paired table and its rates."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from rubric_pipeline.simulation.evidence import simulate_evidence

ACCURACY, SHARED = "evaluator_accuracy", "evaluator_error_given_generator_error"
SAME = "same_wrong_answer_given_both_wrong"
ACCEPTANCE, REJECTION = "false_acceptance_given_generator_error", "false_rejection_given_generator_correct"


def rate(tables, metric, name="(all)"):
    return tables["evidence_metrics"].set_index(["slice", "metric"]).loc[name, metric]


def fraction(tables, metric):
    return rate(tables, metric).numerator, rate(tables, metric).denominator


def ragged(seed, n=300):
    """Simulated evidence in which any cell may be blank."""
    rows, rng = simulate_evidence(n, seed, weak_slice="math", abstention=0.1), np.random.default_rng(seed)
    late = rng.random(n) < 0.1
    rows.loc[late, "answered_at"] += pd.Timedelta(minutes=1)
    for name in rows.columns.drop("item_id"):
        rows[name] = rows[name].mask(rng.random(n) < 0.08)
    return rows


def by_hand(rows, count_as_wrong):
    """Numerators and denominators, one row at a time."""
    top, bottom = Counter(), Counter()
    for row in rows.dropna(subset=["truth", "generator_answer"]).itertuples():
        right = row.generator_answer == row.truth
        outcomes = {}
        if count_as_wrong if pd.isna(row.evaluator_answer) else not row.answered_at > row.revealed_at:
            outcomes[ACCURACY] = row.evaluator_answer == row.truth
            if not right:
                outcomes[SHARED] = not outcomes[ACCURACY]
                if outcomes[SHARED]:
                    outcomes[SAME] = row.evaluator_answer == row.generator_answer
        if count_as_wrong or row.evaluator_verdict in ("accept", "reject"):
            outcomes[REJECTION if right else ACCEPTANCE] = row.evaluator_verdict != ("accept" if right else "reject")
        for metric, outcome in outcomes.items():
            for name in ("(all)", row.slice):
                top[name, metric] += outcome
                bottom[name, metric] += 1
    return top, bottom


@pytest.mark.parametrize("abstentions", ["exclude", "count_as_wrong"])
@pytest.mark.parametrize("seed", range(3))
def test_rates_match_a_count_by_hand_and_scipys_intervals(measure, seed, abstentions):
    rows = ragged(seed)
    top, bottom = by_hand(rows, abstentions == "count_as_wrong")
    metrics = measure(rows, abstentions=abstentions)["evidence_metrics"]
    assert list(metrics.slice.unique()) == ["(all)", "code", "math", "reading"]
    for row in metrics.itertuples():
        assert (row.numerator, row.denominator) == (top[row.slice, row.metric], bottom[row.slice, row.metric])
        assert (row.low, row.high) == pytest.approx(
            binomtest(row.numerator, row.denominator).proportion_ci(method="wilson")
        )


def test_no_table_depends_on_the_order_of_rows_or_on_how_they_are_split(measure):
    rows = ragged(4)
    whole, mixed = measure(rows), rows.sample(frac=1, random_state=0)
    facts = ["slice", "truth", "generator_answer"]
    for tables in (
        measure(mixed),
        measure([mixed[:100], mixed[100:]]),
        measure(rows[["item_id", *facts]], mixed.drop(columns=facts)),
        measure(rows.drop(columns=["answered_at", "revealed_at"]), mixed[["item_id", "answered_at", "revealed_at"]]),
    ):
        tables["evidence_summary"]["n_rows"] = len(rows)
        for name, table in whole.items():
            pd.testing.assert_frame_equal(tables[name], table, check_categorical=False, check_exact=True)


def test_no_false_acceptance_in_fifty_still_has_a_wide_interval(measure):
    tables = measure(pd.DataFrame({"item_id": range(50), "generator_correct": 0, "evaluator_verdict": "reject"}))
    found = rate(tables, ACCEPTANCE)
    assert (found.estimate, found.low, round(found.high, 4)) == (0, 0, 0.0713)


def test_a_slice_without_wrong_answers_has_a_null_rate_and_says_why(measure):
    tables = measure("item_id,slice,generator_correct,evaluator_verdict\n1,easy,true,accept\n2,hard,false,accept")
    found = rate(tables, ACCEPTANCE, "easy")
    assert (found.numerator, found.denominator, found.reason) == (0, 0, "no wrong answers judged")
    assert np.isnan([found.estimate, found.low, found.high]).all()
    assert rate(tables, ACCEPTANCE, "hard").estimate == 1


def test_abstaining_on_wrong_answers_shows_as_missing(measure):
    truths = "item_id,generator_correct\na,0\nb,0\nc,0\nd,0\ne,1\nf,1"
    verdicts = "item_id,evaluator_verdict\na,Reject\nb, abstain\nc,\ne,accept\nf,abstain"
    lenient, strict = measure(truths, verdicts), measure(truths, verdicts, abstentions="count_as_wrong")
    for tables in (lenient, strict):
        found = tables["evidence_slices"].iloc[0]
        assert list(found[["n_items", "n_verdicts", "n_missing", "n_wrong", "n_wrong_missing"]]) == [6, 2, 4, 4, 3]
        assert (found.has_verdicts, found.has_answers) == (True, False)
        assert tables["paired_counts"].generator_wrong_evaluator_accepts[0] == 0
    assert (fraction(lenient, ACCEPTANCE), fraction(lenient, REJECTION)) == ((0, 1), (0, 1))
    assert (fraction(strict, ACCEPTANCE), fraction(strict, REJECTION)) == ((2, 3), (1, 2))
    assert fraction(strict, ACCURACY) == (0, 0)


@pytest.mark.parametrize(
    ("equivalence", "truth", "answer", "is_right"),
    [
        ("exact", "Paris", "Paris ", True),
        ("exact", "Paris", "paris", False),
        ("exact", "007", "7", False),
        ("casefold", "Straße", "STRASSE", True),
        ("casefold", "1.0", "1", False),
        ("numeric", "1000", "1e3", True),
        ("numeric", "1,000.50", "1000.5", True),
        ("numeric", "0", "-0.0", True),
        ("numeric", "1,5", "15", False),
        ("numeric", "9007199254740993", "9007199254740992", False),
        ("numeric", "none", "none", True),
        ("exact", "abstain", "abstain", True),
    ],
)
def test_equivalence(measure, equivalence, truth, answer, is_right):
    rows = pd.DataFrame({"item_id": ["a"], "truth": truth, "evaluator_answer": answer})
    assert fraction(measure(rows, equivalence=equivalence), ACCURACY) == (is_right, 1)


def test_the_answer_abstain_is_an_abstention(measure):
    tables = measure("item_id,truth,evaluator_answer\n1,A,A\n2,B,Abstain")
    assert fraction(tables, ACCURACY) == (1, 1)
    assert list(tables["evidence_items"].answer_state) == ["unverified", "abstained"]


def test_marks_overrule_the_comparison_of_free_text(measure):
    tables = measure(
        """item_id,truth,generator_answer,evaluator_answer,generator_correct,evaluator_correct
        1,4,it is four,four,yes,TRUE
        2,4,five,five,0,0
        3,4,,,0,0"""
    )
    assert list(tables["paired_counts"].iloc[0, 1:6]) == [1, 0, 0, 2, 1]
    assert fraction(tables, SAME) == (1, 1)
    assert tables["evidence_disagreements"].empty


def test_shared_errors_are_named_only_where_they_are_shared(measure):
    generator = np.arange(400) % 2
    unrelated, related = np.arange(400) // 2 % 2, np.where(np.arange(400) < 200, generator, 1)
    for evaluator, is_shared in ((unrelated, False), (related, True)):
        rows = pd.DataFrame({"item_id": range(400), "generator_correct": generator, "evaluator_correct": evaluator})
        found = measure(rows)["evidence_slices"].iloc[0]
        assert (found.shares_errors, found.error_rate) == (is_shared, 1 - evaluator.sum() / 400)


def test_items_give_the_slice_where_evidence_has_none(measure):
    slices = {"1": "unused", "2": "code", "9": "absent"}
    tables = measure("item_id,slice,generator_correct\n1,math,1\n2,,1\n3,,0", slices=slices)
    assert list(tables["evidence_slices"][["slice", "n_items"]].itertuples(index=False)) == [
        ("(all)", 3),
        ("code", 1),
        ("math", 1),
    ]


def test_digests_pin_the_items_and_their_truth_but_not_the_evaluator(measure):
    def digests(rows, **settings):
        summary = measure(f"item_id,truth,evaluator_answer\n{rows}", **settings)["evidence_summary"].iloc[0]
        return np.array([summary.held_out_digest, summary.ground_truth_digest])

    pinned = digests("a,X,X\nbc,Y,Y")
    assert list(digests("bc,Y,Q\na,X,", equivalence="casefold") == pinned) == [True, True]
    assert list(digests("a,X,X\nbc,Y,Y\nd,Z,Z", development=["d"]) == pinned) == [True, True]
    assert list(digests("a,Y,X\nbc,X,Y") == pinned) == [True, False]
    assert list(digests("ab,X,X\nc,Y,Y") == pinned) == [False, False]


def test_the_simulated_judge_has_the_rates_asked_for(measure):
    tables = measure(simulate_evidence(30_000, 1, weak_slice="math", weakness=0.3, false_acceptance=0.1))
    found = [rate(tables, ACCEPTANCE, name).estimate for name in ("code", "math", "reading")]
    assert found == pytest.approx([0.1, 0.4, 0.1], abs=0.03)
    assert rate(tables, REJECTION).estimate == pytest.approx(0.05, abs=0.01)
    assert tables["evidence_slices"].shares_errors.all()
    assert tables["evidence_summary"].is_blinding_verified[0]
