"""Rows that are set aside, and evidence that is refused."""

import pytest

from rubric_pipeline.errors import InputError


def excluded(tables):
    rows = tables["excluded_labels"].astype({"value": object}).fillna({"value": ""})
    assert set(rows.input) <= {"evidence"}
    return list(rows[["file", "line", "reason", "value"]].itertuples(index=False, name=None))


BAD = """item_id,generator_correct,evaluator_verdict,confidence
a,0,reject,0.5
b,0,maybe,0.5
c,0,reject,7
d,perhaps,accept,0.5
,1,accept,0.5
a,0,reject,0.5"""


def test_each_bad_row_is_listed_with_its_file_line_and_cell(measure):
    assert excluded(measure(BAD)) == [
        ("0.csv", 3, "unreadable", "maybe"),
        ("0.csv", 4, "off_scale", "7"),
        ("0.csv", 5, "unreadable", "perhaps"),
        ("0.csv", 6, "missing_id", ""),
        ("0.csv", 7, "duplicate", ""),
    ]


def test_an_item_with_an_unreadable_verdict_counts_as_missing(measure):
    assert list(measure(BAD)["evidence_slices"].loc[0, ["n_items", "n_verdicts", "n_wrong_missing"]]) == [3, 1, 2]


def test_too_many_invalid_rows_are_refused(measure):
    with pytest.raises(InputError, match="4 of 6 rows") as error:
        measure(BAD, evaluator={"max_invalid_share": 0.5})
    assert '0.csv, line 3: unreadable: "maybe"' in str(error.value)


@pytest.mark.parametrize("column", ["truth", "generator_answer", "generator_correct", "slice"])
def test_two_truths_for_one_item_are_a_conflict(measure, column):
    tables = measure(f"item_id,{column},evaluator_correct\na,0,1\nb,1,1", f"item_id,{column}\nb,1\na,1")
    assert [row[:3] for row in excluded(tables)] == [("0.csv", 2, "conflict"), ("1.csv", 3, "conflict")]
    assert list(tables["evidence_items"].has_ground_truth) == [False, True]


def test_equivalent_truths_are_no_conflict(measure):
    assert excluded(measure("item_id,truth\na,1.0", "item_id,truth\na,1", equivalence="numeric")) == []


def test_sources_that_share_no_item_are_refused(measure):
    with pytest.raises(InputError, match=r'0\.csv: it shares no item.*"Item-1".*"item-1"'):
        measure("item_id,truth\nItem-1,A", "item_id,evaluator_answer\nitem-1,A")


def test_items_that_only_one_source_has_are_counted(measure):
    tables = measure("item_id,truth\n7,A\n007,A", "item_id,evaluator_answer\n7,A")
    assert list(tables["notices"].message) == [
        '1 of the 2 items of 0.csv are in no other source of evidence, such as "007".'
    ]
    assert tables["evidence_slices"].n_missing[0] == 1


def test_a_slice_cannot_take_the_name_of_the_whole(measure):
    with pytest.raises(InputError, match="Rename it"):
        measure("item_id,slice,truth\na,(all),A")


def test_development_items_are_left_out_and_counted(measure):
    tables = measure("item_id,slice,truth,evaluator_answer\na,x,A,A\nb,y,A,B", development=["b", "z"])
    assert excluded(tables) == [("0.csv", 3, "development", "")]
    assert list(tables["evidence_items"].item_id) == ["a"]
    assert list(tables["evidence_slices"].slice) == ["(all)", "x"]
    assert (tables["evidence_summary"].n_development[0], tables["evidence_slices"].error_rate[0]) == (1, 0)


ROWS = "item_id,truth,generator_answer,evaluator_answer,evaluator_verdict\na,A,B,B,accept\nb,A,A,A,nonsense"


@pytest.mark.parametrize("change", ["stale", "stale_generator"])
def test_a_changed_model_starts_with_no_evidence(measure, change):
    tables = measure(ROWS, abstentions="count_as_wrong", evaluator={"max_invalid_share": 0}, **{change: [2, 3]})
    found = tables["evidence_slices"].iloc[0]
    assert (found.n_items, found.n_wrong, found.has_answers, found.has_verdicts) == (0, 0, False, False)
    assert not tables["evidence_metrics"].denominator.any()
    assert tables["evidence_items"][["evaluator_answer", "evaluator_verdict"]].isna().all(axis=None)
    assert [row[2] for row in excluded(tables)] == ["other_conditions"] * 2


def test_an_old_models_answer_is_not_the_new_models_first_answer(measure):
    tables = measure(ROWS + "\na,A,B,A,reject", stale=[2, 3])
    assert list(tables["evidence_items"].loc[0, ["evaluator_answer", "is_revised"]]) == ["A", False]


@pytest.mark.parametrize("rows", ["item_id,truth", "item_id\na", "item_id,truth\n,A"])
def test_evidence_with_nothing_in_it_measures_nothing(measure, rows):
    tables = measure(rows, abstentions="count_as_wrong")
    assert list(tables["evidence_slices"].n_items) == [0]
    assert tables["evidence_metrics"].reason.notna().all()


def test_a_row_whose_cells_have_shifted_gives_no_truth(measure):
    tables = measure(
        "item_id,truth,generator_answer\na,1,000,1000\nb,2,2", "item_id,evaluator_verdict\na,accept\nb,accept"
    )
    assert excluded(tables) == [("0.csv", 2, "unreadable", "")]
    assert list(tables["evidence_slices"].loc[0, ["n_items", "n_wrong"]]) == [1, 0]
