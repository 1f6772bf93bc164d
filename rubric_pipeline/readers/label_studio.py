"""Label Studio's full JSON export. Its JSON-MIN and CSV exports are wide tables, and are read as any other."""

from collections.abc import Iterator
from typing import Any

from rubric_pipeline.readers.grades import Grade, Tool, failure, item_of
from rubric_pipeline.readers.json_text import as_text, dig, objects
from rubric_pipeline.readers.names import Names

_ITEM_PATHS = ("data.item_id", "data.id", "id")


def _grades(names: Names, task: dict[str, Any]) -> Iterator[Grade]:
    item = item_of(names, task, _ITEM_PATHS)
    for annotation in objects(task, "annotations") or objects(task, "completions"):
        author = annotation.get("completed_by")
        grader = as_text(author.get("email") or author.get("id") if isinstance(author, dict) else author)
        # A skipped task keeps whatever had been clicked before the skip.
        is_skipped = bool(annotation.get("was_cancelled") or annotation.get("skipped"))
        answers: dict[str, list[Any]] = {}
        for result in objects(annotation, "result"):
            for kind in ("rating", "number", "choices"):
                if (answer := dig(result, f"value.{kind}")) is not None:
                    name = as_text(result.get("from_name")) or ""
                    answers.setdefault(name, []).extend(answer if isinstance(answer, list) else [answer])
        # Several answers to one question stay a list, which is unreadable.
        scores = {
            name: failure("skipped") if is_skipped else as_text(given[0] if len(given) == 1 else given or None)
            for name, given in answers.items()
        }
        time, is_gold = as_text(annotation.get("created_at")), annotation.get("ground_truth") is True
        yield Grade(item, grader, scores, failure("skipped") if is_skipped else None, time, is_gold=is_gold)


LABEL_STUDIO = Tool(
    "label-studio",
    lambda record: "data" in record and ("annotations" in record or "completions" in record),
    _grades,
    {"grader_id": "completed_by", "dimension": "from_name", "score": "the result's value", "time": "created_at"},
    _ITEM_PATHS,
)
