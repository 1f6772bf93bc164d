"""promptfoo's results. A row's own score is an aggregate and its provider is the generator, so neither is read."""

import re
from collections.abc import Iterator
from typing import Any

from rubric_pipeline.readers.cells import Scores
from rubric_pipeline.readers.grades import Grade, Tool, failure, item_of, judged
from rubric_pipeline.readers.json_text import as_text, dig, objects
from rubric_pipeline.readers.names import Names

_ITEM_PATHS = ("vars.item_id", "testCase.vars.item_id", "testCase.metadata.item_id")
_MODEL_GRADED = re.compile(r"(not-)?(.*rubric|g-eval|factuality|model-graded-.*|answer-relevance|context-.*)")
# Not every failure is flagged, and older versions flag none. These are the reasons that they give with a score of 0.
_FAILURE = re.compile(
    r"Could not extract JSON|Error parsing output|No output$|API (call )?error|Custom function threw error"
    r"|[\w-]+ produced malformed response|Model grader produced a malformed response"
)


def _has_failed(result: dict[str, Any]) -> bool:
    if dig(result, "metadata.graderError") or (not result.get("score") and _FAILURE.match(str(result.get("reason")))):
        return True
    return any(map(_has_failed, objects(result, "componentResults")))


def _metric(result: dict[str, Any]) -> str | None:
    return as_text(dig(result, "assertion.metric") or dig(result, "metadata.assertionSet.metric"))


def _results(row: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each assertion's result, once. A set's members are listed inside it, and again after it."""
    results = objects(row, "gradingResult.componentResults")
    set_metric, members_left = None, 0
    for result in results:
        if not (members_left > 0 and _metric(result) == set_metric is not None):
            yield result
        members_left -= 1
        if members := objects(result, "componentResults"):
            set_metric, members_left = _metric(result), len(members)
    if not results:
        # The row failed before it was graded.
        for assertion in objects(row, "testCase.assert"):
            for asked in (assertion, *objects(assertion, "assert")):
                yield {"assertion": asked, "metadata": {"graderError": True}}


def _grader(row: dict[str, Any], result: dict[str, Any]) -> str | None:
    provider = dig(result, "assertion.provider") or dig(row, "testCase.options.provider")
    name = provider.get("id") or provider.get("modelName") if isinstance(provider, dict) else provider
    # An address may carry a key.
    return as_text(name) if isinstance(name, str) and "://" not in name else None


def _grades(names: Names, row: dict[str, Any]) -> Iterator[Grade]:
    test, prompt = as_text(row.get("testIdx")), as_text(row.get("promptIdx"))
    item, attempt = item_of(names, row, _ITEM_PATHS), f"_prompt_{prompt}"
    if item is None and "item_id" not in names.chosen_fields:
        item, attempt = f"{test}-{prompt}", ""
    reader = Scores(names.request.source.scores)
    for result in _results(row):
        kind = as_text(dig(result, "assertion.type")) or ""
        if _metric(result) or _MODEL_GRADED.fullmatch(kind) or names.dimension(kind):
            cell = failure("failed") if _has_failed(result) else judged(reader, result.get("score"))
            yield Grade(item, _grader(row, result), {_metric(result) or kind: cell}, attempt=attempt)
        elif kind and kind != "assert-set":
            names.request.note("Assertions that have no `metric` and that no model grades were not read.")


PROMPTFOO = Tool(
    "promptfoo",
    lambda record: {"testIdx", "promptIdx"} <= record.keys(),
    _grades,
    {"grader_id": "the assertion's provider", "dimension": "the assertion's metric", "score": "componentResults"},
    ("vars.item_id", "testIdx-promptIdx"),
)
