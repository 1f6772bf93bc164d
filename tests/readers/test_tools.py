"""Other tools' exports, written here in the shapes that their own code gives them."""

import json

import pytest

from rubric_pipeline.readers.archives import ZipFile, zipfile

SECRET = "private reasoning"


def openai(custom_id, text, finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": text, **message}}
    body = {"model": "judge-2026-01-01", "created": 1769868300, "choices": [choice]}
    return {"custom_id": custom_id, "error": None, "response": {"status_code": 200, "body": body}}


def anthropic(custom_id, text, stop_reason="end_turn", blocks=()):
    content = [{"type": "thinking", "thinking": 'Score: 1 {"tone": 1}'}, {"type": "text", "text": text}, *blocks]
    message = {"model": "judge-2026-01-01", "stop_reason": stop_reason, "content": content}
    return {"custom_id": custom_id, "result": {"type": "succeeded", "message": message}}


@pytest.mark.parametrize("result", [openai, anthropic])
def test_a_pattern_decides_and_never_the_first_digit(read, result):
    replies = {
        "On a scale of 1 to 5, with 2 slips, I give 4": 4,
        "Error 503": "no_grade",
        "I give 4. No, I give 2": "no_grade",
        "I give 4, yes, I give 4.0": 4,
        "I give up": "no_grade",
        "I give N/A": "not_applicable",
        "I give 90": 90,
    }
    reading = read([result("a", text) for text in replies], dimension="tone", pattern=r"I give ([\w/]+(?:\.\d+)?)")
    assert reading.outcomes == list(replies.values())
    assert set(reading["model"]) == {"judge-2026-01-01"}


@pytest.mark.parametrize("result", [openai, anthropic])
def test_replies_in_json(read, result):
    replies = {
        f'{{"tone": 4, "accuracy": "2", "why": "{SECRET}"}}': [4, 2],
        f'Here:\n```json\n{{"Tone": {{"score": 4, "why": "{SECRET}"}}, "Accuracy": {{"score": 2}}}}\n```': [4, 2],
        f'{{"scores": {{"tone": "4 - {SECRET}", "accuracy": "{SECRET}"}}}}': [4, "no_grade"],
        '{"tone": true, "accuracy": null}': ["no_grade"] * 2,
        '{"tone": 4}': [4, "no_grade"],
        f'{{"reasons": {{"tone": "{SECRET}"}}, "scores": {{"tone": 4, "accuracy": 2}}}}': [4, 2],
        '{"tone": 1, "accuracy": 2} or rather {"tone": 4, "accuracy": 2}': ["no_grade", 2],
        '{"tone": 4, "accuracy":': ["no_grade"] * 2,
    }
    reading = read([result("a", text) for text in replies], grader_id="judge")
    assert reading.outcomes == [outcome for pair in replies.values() for outcome in pair]
    assert SECRET not in str(reading.table.to_pylist()) + reading.notes


def test_openai_failures_that_look_like_success(read):
    good = '{"tone": 1}'
    results = [openai("a", good, "length"), openai("b", good, "content_filter"), openai("c", good, refusal="No.")]
    results.append({"custom_id": "d", "response": None, "error": {"code": "batch_expired", "message": SECRET}})
    results.append({"custom_id": "e", "response": {"status_code": 429, "body": {"error": {}}}, "error": None})
    results.append(openai("f", None, "tool_calls", tool_calls=[{"function": {"arguments": good}}]))
    reading = read(results, scores={"error": 0, "refused": 0})
    assert reading.format == "openai-batch"
    assert reading.outcomes == ["no_grade"] * 5 + [1]
    assert read(results[3:4])["dimension", "reason"] == [("tone", "no_grade"), ("accuracy", "no_grade")]


def test_openai_responses_endpoint(read):
    def result(part, **body):
        output = [{"type": "reasoning", "content": [{"text": '{"tone": 1}'}]}, {"type": "message", "content": [part]}]
        return {"custom_id": "a", "response": {"status_code": 200, "body": {"output": output, **body}}}

    text = {"type": "output_text", "text": '{"tone": 4}'}
    results = [result(text, status="completed"), result(text, status="incomplete"), result({"type": "refusal"})]
    assert read(results).outcomes == [4, "no_grade", "no_grade"]


def test_anthropic_failures_and_tool_calls(read):
    results = [anthropic("a", '{"tone": 1}', reason) for reason in ("max_tokens", "refusal", "pause_turn")]
    results += [{"custom_id": "b", "result": {"type": kind}} for kind in ("errored", "canceled", "expired")]
    results.append(anthropic("c", "Grading.", "tool_use", [{"type": "tool_use", "input": {"tone": 4}}]))
    reading = read("\n".join([*map(json.dumps, results), '{"custom_id": "cut']), "out.jsonl")
    assert reading.format == "anthropic-batch"
    assert reading.outcomes == ["no_grade"] * 6 + [4, "unreadable"]


def test_custom_id_gives_item_grader_and_dimension(read, refusal):
    results = [openai("007|j1|Tone", '{"score": 4}'), openai("7|j2|accuracy", "?"), openai("other", '{"tone": 1}')]
    reading = read(results, custom_id=r"(?P<item_id>.+)\|(?P<grader_id>.+)\|(?P<dimension>.+)")
    assert reading.labels[:2] == [("007", "j1", "tone", 4), ("7", "j2", "accuracy", "no_grade")]
    assert reading["item_id"][2:] == [None]
    assert "`custom_id`" in refusal(results, custom_id=r"request-(\d+)")


@pytest.mark.parametrize(
    "pattern",
    [
        {"tone": r"Tone: (\d)", "accuracy": r"Accuracy: (\d)"},
        r"Tone: (?P<tone>\d)\nAccuracy: (?P<accuracy>\d)",
        r"(?P<dimension>\w+): (?P<score>\d)",
    ],
)
def test_patterns_for_several_dimensions(read, pattern):
    assert read([openai("a", "Tone: 4\nAccuracy: 2")], pattern=pattern)["dimension", "score"] == [
        ("tone", 4),
        ("accuracy", 2),
    ]


def test_a_pattern_must_say_which_dimension(refusal):
    assert "dimension: <key>" in refusal([openai("a", "4")], pattern=r"(\d)")
    assert "Did you mean `tone`" in refusal([openai("a", "4")], pattern={"tones": r"(\d)"})


def test_label_studio(read):
    def annotation(author, answer, **more):
        comment = {"from_name": "why", "value": {"text": [SECRET]}}
        return {"completed_by": author, "result": [{"from_name": "Tone", "value": answer}, comment], **more}

    annotations = [
        annotation(1, {"rating": 4}),
        annotation({"id": 2, "email": "b@example.com"}, {"choices": ["5 - Best"]}, ground_truth=True),
        annotation(3, {"choices": ["3", "4"]}),
        annotation(4, {"rating": 1}, was_cancelled=True),
        {"completed_by": 5, "result": [], "was_cancelled": True},
    ]
    task = {"id": 1, "data": {"id": "a", "key": "k"}, "annotations": annotations, "predictions": [{"score": 1}]}
    reading = read(json.dumps([task]), "tasks.json")
    assert reading["grader_id"] == ["1", "b@example.com", "3", "4", "5"]
    assert reading.outcomes == [4, 5, "unreadable", "no_grade", "no_grade"]
    gold = read(json.dumps([task]), "tasks.json", role="gold", columns={"item_id": "key"})
    assert gold.labels == [("k", "b@example.com", "tone", 5)]


def sample(number, scores, epoch=1):
    def call(span, model):
        return {"event": "model", "span_id": span, "model": f"lab/{model}", "output": {"model": f"{model}-2026"}}

    events = [call(None, "generator")]
    for name in scores or ():
        events += [{"event": "span_begin", "id": name, "type": "scorer", "name": name}]
        events += [{"event": "span_begin", "id": f"in {name}", "parent_id": name}, call(f"in {name}", "judge")]
    return {"id": number, "epoch": epoch, "target": "", "scores": scores, "events": events}


def test_inspect_log_with_a_scorer_of_several_dimensions(read, tmp_path):
    samples = [
        sample(1, {"panel": {"value": {"tone": 4, "accuracy": "C"}, "explanation": SECRET}, "match": {"value": "C"}}),
        sample(2, {"panel": {"value": float("nan")}, "match": {"value": float("nan")}}),
        sample(3, None),
    ]
    with ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        for one in samples:
            archive.writestr(f"samples/{one['id']}_epoch_1.json", json.dumps(one))
    document = json.dumps({"version": 2, "samples": samples, "reductions": [{"scorer": "panel"}]})
    for reading in (read(tmp_path / "log.eval"), read(document, "log.json")):
        assert reading["item_id", "grader_id"] == [(item, "panel") for item in "112233"]
        assert reading.outcomes == [4, 1] + ["no_grade"] * 4
        assert reading["model"] == ["judge-2026"] * 4 + [None] * 2


def test_inspect_epochs_are_items_and_an_old_failure_is_no_grade(read):
    old_failure = {"value": "I", "explanation": "Grade not found in model output: hm"}
    samples = [sample(1, {"tone": {"value": "I"}}), sample(1, {"tone": old_failure}, epoch=2)]
    assert read(json.dumps({"samples": samples}), "log.json", scores={"I": 1}).labels == [
        ("1_epoch_1", "lab/judge", "tone", 1),
        ("1_epoch_2", "lab/judge", "tone", "no_grade"),
    ]


def test_promptfoo(read):
    def graded(metric, score, **more):
        return {"score": score, "reason": SECRET, "assertion": {"type": "llm-rubric", "metric": metric}, **more}

    def row(number, results):
        case = {"options": {"provider": {"id": "judge", "config": {"apiKey": SECRET}}}}
        case["assert"] = [graded("tone", 0)["assertion"]]
        grading = results and {"score": 0.1, "componentResults": results}
        return {"testIdx": number, "promptIdx": 0, "provider": "generator", "testCase": case, "gradingResult": grading}

    member = graded("tone", 0.75)
    rows = [
        row(0, [{"score": 0.2, "componentResults": [member]}, member, {"score": 0, "assertion": {"type": "regex"}}]),
        row(1, [graded("tone", 0, metadata={"graderError": True}), graded("accuracy", 0)]),
        row(2, [graded("tone", 0, reason="Could not extract JSON from llm-rubric response")]),
        row(3, None),
    ]
    reading = read(json.dumps({"results": {"prompts": [{"id": "p"}], "results": rows}}), "results.json")
    assert reading["item_id", "grader_id"] == [(f"{number}-0", "judge") for number in (0, 1, 1, 2, 3)]
    assert reading.outcomes == [0.75, "no_grade", 0, "no_grade", "no_grade"]
    assert SECRET not in str(reading.table.to_pylist()) + reading.notes


def test_a_format_that_the_file_does_not_have(refusal):
    assert "`format`" in refusal([openai("a", "4")], format="anthropic-batch")
    assert "`format`" in refusal("item,grader,tone\na,g,4\n", format="xlsx")
