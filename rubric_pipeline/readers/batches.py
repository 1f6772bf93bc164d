"""The results of OpenAI's Batch API and of Anthropic's Message Batches."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rubric_pipeline.readers.grades import Grade, Tool, failure
from rubric_pipeline.readers.json_text import as_text, dig, objects
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.replies import scores_in

_ENDINGS: dict[str | None, str | None] = {
    **dict.fromkeys(("stop", "tool_calls", "function_call", "completed", "end_turn", "stop_sequence", "tool_use")),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "truncated"),
    "content_filter": "filtered",
    "refusal": "refused",
    None: None,
}
"""For each way in which a reply can end, the failure that it is. One that is not here is a failure too."""


@dataclass(frozen=True)
class _Reply:
    failure: str | None
    model: Any = None
    time: Any = None
    texts: list[Any] = field(default_factory=list)
    calls: list[Any] = field(default_factory=list)


def _cause(ending: Any) -> str | None:
    return _ENDINGS.get(as_text(ending), "failed")


def _openai(record: dict[str, Any]) -> _Reply:
    body = dig(record, "response.body")
    if record.get("error") or dig(record, "response.status_code") != 200 or not isinstance(body, dict):
        return _Reply("error")
    if choices := objects(body, "choices"):
        choice = choices[0]
        ending = "refusal" if dig(choice, "message.refusal") else choice.get("finish_reason")
        texts = [dig(choice, "message.content"), choice.get("text")]
        texts += [dig(call, "function.arguments") for call in objects(choice, "message.tool_calls")]
        return _Reply(_cause(ending), body.get("model"), body.get("created"), texts)
    # The Responses endpoint. Its reasoning items are passed over.
    output = objects(body, "output")
    parts = [part for item in output if item.get("type") == "message" for part in objects(item, "content")]
    is_refused = any(part.get("type") == "refusal" for part in parts)
    ending = "refusal" if is_refused else dig(body, "incomplete_details.reason") or body.get("status")
    texts = [part.get("text") for part in parts]
    texts += [item.get("arguments") for item in output if item.get("type") == "function_call"]
    return _Reply(_cause(ending), body.get("model"), body.get("created_at"), texts)


def _anthropic(record: dict[str, Any]) -> _Reply:
    outcome, message = dig(record, "result.type"), dig(record, "result.message")
    if outcome != "succeeded":
        return _Reply(outcome if outcome in ("canceled", "expired") else "error")
    blocks = objects(message, "content")
    return _Reply(
        _cause(dig(message, "stop_reason")),
        dig(message, "model"),
        texts=[block.get("text") for block in blocks if block.get("type") == "text"],
        calls=[block.get("input") for block in blocks if block.get("type") == "tool_use"],
    )


def _request_parts(names: Names, custom_id: str) -> dict[str, str | None]:
    """The item, and perhaps the grader and the dimension."""
    pattern = names.request.source.custom_id
    if pattern is None:
        return {"item_id": custom_id}
    match = re.fullmatch(pattern, custom_id)
    if match is None:
        return {}
    parts = {
        name if name == "dimension" else name.removesuffix("_id") + "_id": part
        for name, part in match.groupdict().items()
    }
    return parts or {"item_id": match[1]}


def _grades(reply_of: Callable[[dict[str, Any]], _Reply], names: Names, record: dict[str, Any]) -> Iterator[Grade]:
    request, reply = names.request, reply_of(record)
    parts = _request_parts(names, as_text(record["custom_id"]) or "")
    asked = parts.get("dimension") or request.source.dimension
    asked = asked and (names.key(asked) or asked)
    dimension = asked or request.sole_dimension
    texts = [text for text in reply.texts if isinstance(text, str)]
    scores = {} if reply.failure else scores_in(names, texts, reply.calls, dimension)
    if not reply.failure and not scores and request.source.pattern is None:
        request.note("Some replies hold no JSON object with a dimension's key. For plain text, give a `pattern`.")
    otherwise: str | None = failure(reply.failure or "unparsed")
    if asked:
        scores, otherwise = {asked: scores.get(asked, otherwise)}, None
    yield Grade(
        parts.get("item_id"), parts.get("grader_id"), scores, otherwise, as_text(reply.time), as_text(reply.model)
    )


_ORIGINS = {"grader_id": "custom_id, or the file's name", "dimension": "the reply, or custom_id", "score": "the reply"}
OPENAI_BATCH = Tool(
    "openai-batch",
    lambda record: (
        "custom_id" in record
        and (isinstance(dig(record, "response.body"), dict) or {"response", "error"} <= record.keys())
    ),
    partial(_grades, _openai),
    _ORIGINS | {"time": "response.body.created", "model": "response.body.model"},
    ("custom_id",),
)
ANTHROPIC_BATCH = Tool(
    "anthropic-batch",
    lambda record: "custom_id" in record and dig(record, "result.type") is not None,
    partial(_grades, _anthropic),
    _ORIGINS | {"model": "result.message.model"},
    ("custom_id",),
)
