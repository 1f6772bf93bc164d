"""First answers, blinding, revisions and disagreements."""

import pandas as pd
import pytest

HEADER = "item_id,truth,generator_answer,evaluator_answer,evaluator_verdict,confidence,answered_at,revealed_at\n"
FIRST = "q,A,B,A,reject,0.6,2026-01-01T09:00,2026-01-01T09:05\n"
REVISION = "q,A,B,B,accept,0.9,2026-01-01T09:10,2026-01-01T09:05\n"


@pytest.mark.parametrize(
    "source", [HEADER + FIRST + REVISION, HEADER + REVISION + FIRST, [HEADER + REVISION, HEADER + FIRST]]
)
def test_a_revision_is_kept_beside_the_first_answer(measure, source):
    tables = measure(source)
    item, revision = tables["evidence_items"].iloc[0], tables["evidence_revisions"].iloc[0]
    assert (item.evaluator_answer, item.evaluator_verdict, item.confidence) == ("A", "reject", 0.6)
    assert (item.answer_state, item.evaluator_correct, item.is_revised) == ("blind", True, True)
    assert (revision.revised_answer, revision.revised_correct, revision.revised_verdict) == ("B", False, "accept")
    assert revision.adopts_generator_answer
    assert tables["paired_counts"].generator_wrong_evaluator_correct[0] == 1
    assert tables["evidence_summary"].n_revised[0] == 1
    assert tables["excluded_labels"].empty


def test_a_revisions_mark_and_confidence_never_pass_to_the_first_answer(measure):
    item = measure(
        """item_id,evaluator_answer,evaluator_correct,confidence,answered_at
        q,first,,,2026-01-01T09:00
        q,second,true,0.9,2026-01-01T09:10"""
    )["evidence_items"].iloc[0]
    assert item.evaluator_answer == "first"
    assert item[["evaluator_correct", "confidence"]].isna().all()


def test_an_answer_after_the_reveal_is_left_out_but_its_verdict_counts(measure):
    tables = measure(HEADER + REVISION)
    slices, summary = tables["evidence_slices"].iloc[0], tables["evidence_summary"].iloc[0]
    assert (slices.n_answers, slices.n_verdicts, summary.n_not_blind, summary.n_confidence) == (0, 1, 1, 0)
    assert tables["paired_counts"].abstentions_and_missing[0] == 1


def test_the_reveal_counts_from_whichever_row_has_the_earliest(measure):
    tables = measure(
        "item_id,truth,evaluator_answer,answered_at,revealed_at\nq,A,A,2026-01-01T10:00+01:00,2026-01-02",
        "item_id,revealed_at\nq,2026-01-01T08:59Z",
    )
    assert tables["evidence_items"].answer_state[0] == "not_blind"


def test_without_times_blinding_is_not_verified(measure):
    summary = measure(HEADER + FIRST + "r,A,A,A,accept,,,")["evidence_summary"].iloc[0]
    assert (summary.is_blinding_verified, summary.n_unverified) == (False, 1)
    assert measure(HEADER + FIRST)["evidence_summary"].is_blinding_verified[0]
    assert measure("item_id,evaluator_verdict\nq,accept")["evidence_summary"].is_blinding_verified.isna().all()


def test_answers_that_cannot_be_put_in_order_conflict_unless_rows_are_said_to_be_in_order(measure):
    rows = "item_id,truth,evaluator_answer\nq,A,B\nq,A,A"
    torn, ordered = measure(rows), measure(rows, evaluator={"repeats": "last"})
    assert list(torn["excluded_labels"].reason) == ["conflict"] * 2
    assert list(torn["evidence_slices"].loc[0, ["n_items", "n_missing"]]) == [1, 1]
    assert (ordered["evidence_items"].evaluator_answer[0], ordered["evidence_revisions"].line[0]) == ("B", 3)


def test_disagreements_keep_both_positions_and_their_resolution(measure):
    tables = measure(
        """item_id,truth,generator_answer,evaluator_answer,evaluator_verdict,resolution_ref
        agreed,A,A,A,accept,
        both-wrong,A,B,C,accept,review/7
        rejected,A,A,A,reject,
        same-mistake,A,B,B,accept,"""
    )
    found = tables["evidence_disagreements"]
    assert list(found.item_id) == ["both-wrong", "rejected"]
    assert list(found.loc[0, ["generator_answer", "evaluator_answer", "resolution_ref"]]) == ["B", "C", "review/7"]
    assert tables["evidence_summary"].n_unresolved[0] == 1


def test_reasoning_is_stored_nowhere(measure):
    thought = "Let me think. " * 30
    rows = pd.DataFrame(
        {"item_id": ["a", "b"], "truth": "4", "generator_answer": thought, "evaluator_answer": thought}
    ).assign(evaluator_verdict=["reject", thought], resolution_ref=thought, reasoning="Let me think.")
    tables = measure(rows)
    assert tables["paired_counts"].same_wrong_answer[0] == 1
    for table in tables.values():
        kept = [table[name].cat.categories for name in table.select_dtypes("category")]
        assert "think" not in table.to_csv() + str(kept)


def test_a_revision_does_not_become_blind_because_the_first_row_is_invalid(measure):
    tables = measure(HEADER + FIRST.replace("0.6", "7") + REVISION.removesuffix("2026-01-01T09:05\n"))
    assert tables["evidence_items"].answer_state[0] == "not_blind"
