import pytest

SHEET = [["item", "tone"], ["a", 4]]


def test_how_the_file_was_understood(read):
    reading = read("Item ID,Annotator,Criterion,Rating,Batch\na,g,Tone,4,1\na,g,Other Thing,,1\n")
    assert (reading.format, reading.layout) == ("csv", "long")
    assert reading.columns == {
        "item_id": "Item ID",
        "grader_id": "Annotator",
        "dimension": "Criterion",
        "score": "Rating",
    }
    assert reading.labels == [("a", "g", "tone", 4), ("a", "g", "Other Thing", "blank")]
    assert "`Batch`" in reading.notes and "Batch" not in reading.table.column_names


@pytest.mark.parametrize(
    ("header", "field", "choice"),
    [
        ("item,grader,dimension,rating,grade", "score", "grade"),
        ("item,grader,dimension,rating,score", "score", "score"),
        ("item,grader,note,score,tone", "score", "tone"),
        ("item,rater,dimension,score,reviewer", "grader_id", "reviewer"),
    ],
)
def test_two_columns_that_could_be_one_field(read, refusal, header, field, choice):
    content = f"{header}\na,g,tone,1,2\n"
    message = refusal(content)
    assert f"columns: {{{field}:" in message and f"`{choice}`" in message
    assert read(content, columns={field: choice}, dimension="tone")["value" if field == "score" else field] == ["2"]


def test_our_own_names_outrank_others(read):
    assert read("id,item_id,grader_id,dimension,score,rating\n1,a,g,tone,4,5\n").labels == [("a", "g", "tone", 4)]


def test_a_header_twice_is_refused(refusal):
    assert "Rename" in refusal("item,grader,tone,tone\na,g,1,2\n")


def test_mistakes_in_columns(refusal):
    assert "Did you mean `grader_id`" in refusal("item,who,tone\na,g,4\n", columns={"grader": "who"})
    assert "`who`" in refusal("item,who,tone\na,g,4\n", columns={"grader_id": "whom"})
    assert "`Q1`" in refusal("item,grader,tone\na,g,4\n", columns={"accuracy": "Q1"})


def test_columns_names_a_dimension_in_headers_and_in_cells(read):
    assert read("item,grader,Q1,Tone (1-5)\na,g,4,5\n", columns={"accuracy": "Q1"})["dimension"] == ["accuracy", "tone"]
    assert read("item,grader,dimension,score\na,g,Q1,4\n", columns={"accuracy": "Q1"})["dimension"] == ["accuracy"]


def test_a_dimension_may_be_called_rating(read):
    assert read("item,grader,rating,tone\na,g,1,2\n", dimensions=["rating", "tone"]).outcomes == [1, 2]
    assert read("item,grader,dimension,score\na,g,rating,1\n", dimensions=["rating"]).outcomes == [1]


def test_only_a_rubric_of_one_dimension_may_leave_it_out(read, refusal):
    assert read("item,grader,score\na,g,4\n", dimensions=["tone"])["dimension"] == ["tone"]
    assert "dimension: <key>" in refusal("item,grader,score\na,g,4\n")


def test_the_files_name_is_the_grader_unless_a_column_may_be(read, refusal):
    reading = read("item,tone,prompt\na,4,hi\n", "ann.csv")
    assert reading["grader_id"] == ["ann"] and "file's name" in reading.notes
    doubtful = "item,tone,who\na,4,bob\n"
    assert "columns: {grader_id: who}" in refusal(doubtful, "ann.csv")
    for settled in ({"grader_from": "file"}, {"grader_id": "ann"}, {"known": ["ann"]}):
        assert read(doubtful, "ann.csv", **settled)["grader_id"] == ["ann"]


def test_a_constant_never_merges_the_graders_of_a_column(read):
    assert read("item,rater,tone\na,x,4\na,y,4\n", grader_id="ann")["grader_id"] == ["x", "y"]


def test_graders_chooses_rows_and_columns(read):
    assert read("item,rater,tone\na,x,4\nb,y,3\n", graders=["y"]).labels == [("b", "y", "tone", 3)]
    reading = read("item,human,judge,words\na,1,2,300\n", dimension="tone", graders=["human", "judge"])
    assert reading["grader_id", "score"] == [("human", 1), ("judge", 2)]


def test_summaries_in_a_table_of_graders_are_not_labels(read):
    reading = read(",item,ann,bob,Mean,gold,remark\n0,a,4,2,3,4,odd one\n,Average,4,2,3,,\n", dimension="tone")
    assert reading["grader_id"] == ["ann", "bob"] * 2
    assert reading.outcomes == [4, 2, "unreadable", "unreadable"]


def test_graders_whose_names_are_also_words(read):
    assert read("item,Max,Mark,qwen-max\na,1,2,3\n", dimension="tone")["grader_id"] == ["Max", "Mark", "qwen-max"]
    assert read("item,ann,bob,min,max\na,1,2,1,2\n", dimension="tone")["grader_id"] == ["ann", "bob"]


def test_one_unknown_column_of_numbers_is_not_taken_for_a_grader(refusal):
    assert "columns: {score:" in refusal("item,stars\na,4\n", dimension="tone")


def test_gold_needs_no_grader(read):
    assert "grader_id" not in read("item,dimension,score,batch\na,tone,4,x\n", role="gold").table.column_names


def test_a_filled_in_queue_is_decisions(read, workbook):
    header = "item_id;rank;status;why;text;tone (graders);tone;accuracy (graders);accuracy;decided_by;note;item_ref"
    rows = [header, "7;1;disputed;gap;x;1, 5;4;3;;ann;clear;r007", "8;2;accepted;gap;y;2, 4;;3;;;;r008"]
    for content in ("\ufeff" + "\r\n".join(rows), workbook({"queue": [row.split(";") for row in rows]})):
        reading = read(content, role="decisions")
        assert reading["item_id", "dimension", "score", "decided_by", "note", "item_ref"] == [
            ("7", "tone", 4, "ann", "clear", "r007")
        ]


def test_items_may_hold_long_texts(read):
    long = "A line, with a comma.\n" * 300_000
    reading = read(f'id,text,slice,cookie\n1,"{long}",code,x\n2,short,math,y\n', role="items")
    assert reading["item_id", "text", "line"] == [("1", long, 2), ("2", "short", 300_003)]
    assert read("item_id\n1\n\n2\n", role="development")["item_id", "line"] == [("1", 2), ("2", 4)]


def test_a_sheet_for_each_grader_among_other_sheets(read, workbook):
    noted = [["item", "tone", "note"], ["a", 3, "hm"]]
    sheets = {"Read me": [["Grade each item."]], "Ann": SHEET, "Bob": noted, "Gold": SHEET, "Old": SHEET, "Empty": []}
    path = workbook(sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    reading = read(path)
    assert reading["grader_id", "score", "note"] == [("Ann", 4, None), ("Bob", 3, "hm")]
    assert all(f"`{name}`" in reading.notes for name in ("Read me", "Gold", "Old"))
    assert read(path, sheet="Bob")["grader_id"] == ["Bob"]
    assert read(path, role="gold")["score"] == [4]


def test_a_sheet_for_each_dimension(read, workbook):
    sheet = [["item", "ann", "bob"], ["a", 1, 2]]
    assert read(workbook({"Tone": sheet, "Accuracy": sheet}))["dimension"] == ["tone", "tone", "accuracy", "accuracy"]
    sheet = [["item", "score"], ["a", 1]]
    assert read(workbook({"Tone": sheet, "Accuracy": sheet}, name="ann.xlsx"))["grader_id"] == ["ann", "ann"]


def test_sheets_in_doubt(refusal, workbook):
    assert "`sheet`" in refusal(workbook({"Ann": SHEET, "Bob": SHEET}), role="gold")
    assert "`sheet`" in refusal(workbook({"Ann": SHEET, "All": [["item", "grader", "tone"], ["a", "Ann", 4]]}))
    assert "grader_from" in refusal(workbook({"Sheet1": SHEET, "Sheet2": SHEET}))
    assert "`Ann`" in refusal(workbook({"Ann": SHEET}), sheet="Anne")


def test_mechanical_turk(read):
    header = "HITId,WorkerId,AssignmentStatus,Input.code,Answer.tone,Answer.accuracy,Approve,Reject\n"
    reading = read(header + "h,w1,Approved,a,4,{}\nh,w2,Rejected,a,1,1\n")
    assert reading.format == "mturk csv"
    assert reading.labels == [
        ("a", "w1", "tone", 4),
        ("a", "w2", "tone", "no_grade"),
        ("a", "w2", "accuracy", "no_grade"),
    ]
