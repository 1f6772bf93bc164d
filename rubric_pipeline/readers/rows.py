"""What every reader yields."""

from dataclasses import dataclass, field

import pyarrow as pa

from rubric_pipeline.config.source import Role

_SCORED = ("item_id", "grader_id", "dimension", "score", "note", "time", "rubric_version", "model")
FIELDS: dict[Role, tuple[str, ...]] = {
    "labels": _SCORED,
    "gold": _SCORED,
    "decisions": (*_SCORED, "decided_by", "item_ref"),
    "items": ("item_id", "slice", "text"),
    "development": ("item_id",),
    "evidence": (
        *("item_id", "grader_id", "slice", "truth", "generator_answer", "evaluator_answer", "generator_correct"),
        *("evaluator_correct", "evaluator_verdict", "confidence", "model", "answered_at", "revealed_at"),
        "resolution_ref",
    ),
}
"""The fields that are kept for each role. Nothing else in a file is."""
TIMES = ("time", "answered_at", "revealed_at")
VALUE_TYPES = dict.fromkeys(("score", "confidence"), pa.float64()) | dict.fromkeys(TIMES, pa.timestamp("us"))
"""Every other field is text."""


@dataclass(frozen=True)
class FileRows:
    """One file's rows, in the file's order, and how the file was understood.

    `table` has a column for each of the role's fields that the file or the source's constants give, and no other.
    Each is a dictionary array with int32 indices, null where the cell is empty; chunks may have their own
    dictionaries. Values are text exactly as written, but for these:

    - `score` and `confidence` are float64, finite, and null where the cell gave no number. `value` is the score's
      cell as written.
    - `time`, `answered_at` and `revealed_at` are timestamp[us], in UTC.
    - `dimension` is spelt as the rubric's key wherever it names one.
    - `reason` is unreadable, blank, not_applicable or no_grade, and null for a row that was read whole.
      It is always there, and so is `line`, a plain int32 column: the line as an editor shows it, or a sheet's row.
    """

    file: str
    """The path as users are shown it: relative to the project folder where it lies inside."""
    format: str
    layout: str
    columns: dict[str, str]
    """For each field, where it was found: the file's own header, or a few words."""
    table: pa.Table
    notes: list[str] = field(default_factory=list)
    """What else `validate` should say about the reading, in whole sentences."""
