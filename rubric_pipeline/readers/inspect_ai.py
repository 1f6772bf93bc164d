"""Inspect AI's logs: a .json document, or an .eval archive with a member for each sample."""

from collections.abc import Iterator
from typing import Any

from rubric_pipeline.readers.cells import Scores
from rubric_pipeline.readers.grades import Grade, Tool, failure, item_of, judged
from rubric_pipeline.readers.json_text import as_text, dig, objects
from rubric_pipeline.readers.names import Names

_ITEM_PATHS = ("metadata.item_id", "id")
_LETTERS: dict[str, float | str] = {"C": 1, "P": 0.5, "I": 0, "N": "no_grade"}
_FAILURES = ("grader_failed", "scoring_failed", "excluded")


def _model_calls(sample: dict[str, Any]) -> dict[str | None, list[dict[str, Any]]]:
    """The model events within each scorer's span, or within its step in older logs."""
    calls: dict[str | None, list[dict[str, Any]]] = {}
    scorer_of_span: dict[str | None, str | None] = {}
    step = None
    for event in objects(sample, "events") or objects(sample, "transcript.events"):
        kind, scorer = event.get("event"), as_text(event.get("name")) if event.get("type") == "scorer" else None
        if kind == "span_begin":
            scorer_of_span[as_text(event.get("id"))] = scorer or scorer_of_span.get(as_text(event.get("parent_id")))
        elif kind == "step" and scorer:
            step = scorer if event.get("action") == "begin" else None
        elif kind == "model":
            calls.setdefault(scorer_of_span.get(as_text(event.get("span_id"))) or step, []).append(event)
    return calls


def _joined(calls: list[dict[str, Any]], path: str) -> str | None:
    """A scorer may ask a panel of models."""
    return "+".join(sorted({name for call in calls if (name := as_text(dig(call, path)))})) or None


def _grades(names: Names, sample: dict[str, Any]) -> Iterator[Grade]:
    item, attempt = item_of(names, sample, _ITEM_PATHS), f"_epoch_{as_text(sample.get('epoch'))}"
    reader, calls = Scores(_LETTERS | names.request.source.scores), _model_calls(sample)
    scores = sample.get("scores")
    if not scores or not isinstance(scores, dict):
        yield Grade(item, None, {}, failure("error"), attempt=attempt)
        return
    for scorer, score in scores.items():
        value, own_calls = dig(score, "value"), calls.get(scorer, [])
        answered = [call for call in own_calls if not call.get("error")]
        # Older versions record a grade that they could not find as I, for incorrect.
        has_failed = dig(score, "reason") in _FAILURES or str(dig(score, "explanation")).startswith("Grade not found")
        values = value if isinstance(value, dict) else {scorer: value}
        cells: dict[str, str | None] = {
            name: failure("failed") if has_failed else judged(reader, one) for name, one in values.items()
        }
        if any(cell in _LETTERS and cell not in names.request.source.scores for cell in cells.values()):
            names.request.note("C, P and I were read as 1, 0.5 and 0, and N as no grade. `scores` changes that.")
        # A scorer that is named after a dimension does not say who graded; the model that it called does.
        is_dimension = not isinstance(value, dict) and names.dimension(scorer)
        grader = _joined(own_calls, "model") if is_dimension else as_text(scorer)
        time = as_text(own_calls[-1].get("timestamp") if own_calls else sample.get("completed_at"))
        # A scorer of several dimensions that fails leaves one NaN in place of them all.
        otherwise = failure("failed") if (has_failed or value == "NaN") and not is_dimension else None
        yield Grade(item, grader, cells, otherwise, time, _joined(answered, "output.model"), attempt)


INSPECT = Tool(
    "inspect",
    lambda record: {"id", "epoch"} <= record.keys() and not record.keys().isdisjoint(("scores", "target", "messages")),
    _grades,
    {
        "grader_id": "the scorer, or its model",
        "dimension": "the scorer, or its value's keys",
        "score": "the score's value",
        "time": "the scorer's model event",
        "model": "output.model of the scorer's model event",
    },
    _ITEM_PATHS,
    _LETTERS,
)
