from datetime import datetime

import pytest

from rubric_pipeline.readers.cells import slug

MEANINGS = {
    4.0: [
        "4",
        "4.0",
        " 4 ",
        "+4",
        "4e0",
        "4 - Good",
        "4\u2013Good",
        "4: Good",
        "4 (Good)",
        "Good (4)",
        "\uff14",
        "4,0",
    ],
    -1.0: ["-1", "\u22121", "-1 - Harmful"],
    1.0: ["1 - Failed"],
    3.5: ["3.5", "3,5"],
    90.0: ["90"],
    "unreadable": [
        *("true", "3/4", "3-4", "3 - 4", "4?", "4 - Good?", "3 or 4", "3 - maybe 4", "inf", "-Infinity", "1e999"),
        *("4\u00b2", "1_0", "0x10", "#DIV/0!", "about 4", "40%", "2026-03-04", "On a scale of 1 to 5, I give 4"),
    ],
    "blank": ["", "  ", "-", "null"],
    "not_applicable": ["N/A", "n/a", "NA", "Not Applicable", "0 - N/A"],
    "no_grade": ["NaN", "error", "Refused", "failed", "skipped", "Error 503", "None"],
}


def scored(cells, **column):
    return [{"item_id": "i", "grader_id": "g", "dimension": "tone", "score": cell, **column} for cell in cells]


def timed(cells):
    return [{**row, "time": cell} for cell in cells for row in scored([4])]


@pytest.mark.parametrize("meaning", MEANINGS)
def test_what_a_score_cell_means(read, meaning):
    cells = MEANINGS[meaning]
    assert dict(zip(cells, read(scored(cells)).outcomes, strict=True)) == dict.fromkeys(cells, meaning)


def test_json_values_as_scores(read):
    reading = read(scored([4, True, 4.0, "4", None, float("nan"), float("inf"), [4], {"why": "reasoning"}]))
    assert reading.outcomes == [4, "unreadable", 4, 4, "blank", "no_grade", "unreadable", "unreadable", "unreadable"]
    assert reading["value"] == ["4", "true", "4.0", "4", None, "NaN", "Infinity", "[4]", "{...}"]


def test_a_boolean_among_integers_is_not_one(read):
    assert read(scored([4, True, False])).outcomes == [4, "unreadable", "unreadable"]


def test_the_source_may_give_words_and_codes_a_meaning(read):
    reading = read(
        scored(["Good", "FAILED", "-1.0", 2, "NA"]), scores={"good": "4", "Failed": 0, "-1": "no_grade", "NA": "blank"}
    )
    assert reading.outcomes == [4, 0, "no_grade", 2, "blank"]


def test_a_comma_that_may_mark_thousands_needs_the_option(read, refusal):
    message = refusal(scored(["4", "1,250"]))
    assert "line 2" in message and "`1,250`" in message and "decimal" in message
    assert read(scored(["1,250"]), decimal=",").outcomes == [1.25]
    assert read("item;grader;tone\ni;g;1,250").outcomes == [1.25]


def test_slug():
    assert {slug(name) for name in ("Instruction Following", " instruction-following:", "instructionFollowing")} == {
        "instruction_following"
    }
    assert slug("pre\u0301cision") == slug("PRÉCISION") != slug("precision")
    assert slug("कि") != slug("का")


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-01-31T14:05:00", "2026-01-31 14:05", "2026-01-31T14:05:00Z", "2026-01-31T19:35:00+05:30"),
        *("2026-01-31 09:05:00-05", "2026-01-31T14:05:00.000000000Z", "2026-01-31 14:05:00 UTC", "2026/1/31 14:05"),
        *("31/01/2026 14:05", "1/31/2026 2:05 PM", "31.01.2026, 14:05:00", "31 Jan 2026 14:05", "31-Jan-26 14:05"),
        *("January 31, 2026 at 2:05 pm", "Sat, 31 Jan 2026 15:05:00 +0100", "Sat Jan 31 06:05:00 PST 2026"),
        *("2026/01/31 9:05:00 AM GMT-5", "1769868300", 1769868300000, "46053.586806"),
    ],
)
def test_spellings_of_one_moment(read, cell):
    assert read(timed([cell]))["time"] == [datetime(2026, 1, 31, 14, 5)]


def test_midnight_and_noon(read):
    assert [time.hour for time in read(timed(["1/31/2026 12:00 AM", "1/31/2026 12:00 PM"]))["time"]] == [0, 12]


@pytest.mark.parametrize("cell", ["soon", "2026-02-30", "2026-13-01", "2026-01-31 25:00", "2026-01-31 10:00 IST", "12"])
def test_an_unreadable_time_makes_its_row_unreadable(read, cell):
    reading = read(timed(["2026-01-31", cell, None, "NaT"]))
    assert reading.outcomes == [4, "unreadable", 4, 4]
    assert reading["time"] == [datetime(2026, 1, 31), None, None, None]


@pytest.mark.parametrize("cells", [["01/02/2026"], ["13/01/2026", "01/13/2026"], ["26/01/03"], ["1.2.2026"]])
def test_day_and_month_are_never_guessed(refusal, cells):
    message = refusal(timed(cells))
    assert "date_order" in message and cells[0] in message and "line 1" in message


def test_the_option_or_another_date_settles_the_order(read):
    assert read(timed(["01/02/2026"]), date_order="month_first")["time"] == [datetime(2026, 1, 2)]
    assert read(timed(["01/02/2026", "13/02/2026"]))["time"][0] == datetime(2026, 2, 1)


def test_a_column_of_durations_is_refused_and_can_be_left_unread(read, refusal):
    assert 'columns: {time: ""}' in refusal(timed([12.5, 9]))
    assert read(timed([12.5, 9]), columns={"time": ""}).outcomes == [4, 4]


def test_evidence_stays_text_but_for_confidence_and_times(read):
    rows = [
        {"item_id": 1, "truth": "04", "generator_correct": True, "confidence": 0.5, "answered_at": "2026-01-02"},
        {"item_id": 2, "truth": "NA", "generator_correct": False, "confidence": "high"},
        {"item_id": 3, "truth": 4, "confidence": None},
    ]
    assert read(rows, role="evidence")["truth", "generator_correct", "confidence", "answered_at", "reason"] == [
        ("04", "true", 0.5, datetime(2026, 1, 2), None),
        ("NA", "false", None, None, "unreadable"),
        ("4", None, None, None, None),
    ]
