"""Where an input is, and how to read it."""

import io
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, field_validator, model_validator

from rubric_pipeline.config.base import Strict

Role = Literal["labels", "gold", "decisions", "items", "development", "evidence"]
Format = Literal[
    "csv",
    "tsv",
    "xlsx",
    "parquet",
    "json",
    "jsonl",
    "label-studio",
    "inspect",
    "promptfoo",
    "openai-batch",
    "anthropic-batch",
]


def _capturing(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"this is not a regular expression ({error})") from None
    if not groups:
        raise ValueError("the pattern needs brackets around the part to keep, as in 'Score: (\\d+)'")
    return pattern


Pattern = Annotated[str, AfterValidator(_capturing)]


class Source(Strict):
    """A path or a glob, with options for the reader."""

    path: str
    format: Format | None = None
    columns: dict[str, str] = {}
    """A field or a dimension's key, and the file's name for it. An empty name leaves the field unread."""
    grader_id: str | None = None
    grader_from: Literal["file", "sheet"] | None = None
    dimension: str | None = None
    graders: list[str] | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    scores: dict[str, float | Literal["blank", "not_applicable", "no_grade"]] = {}
    """What cells such as `Good` or `-1` stand for."""
    custom_id: Pattern | None = None
    """In a batch's results: how a request's id gives the item, and perhaps the grader and the dimension."""
    pattern: Pattern | dict[str, Pattern] | None = None
    """In a batch's results: where the reply has its score, if it is not a JSON object."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given

    @field_validator("format", mode="before")
    @classmethod
    def _with_hyphens(cls, given: Any) -> Any:
        return given.lower().replace("_", "-") if isinstance(given, str) else given

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError("no encoding has this name; usual ones are utf-8, cp1252 and utf-16") from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if given is not None and (len(given) != 1 or not given.isascii() or given in '"\r\n\0'):
            raise ValueError('a delimiter is one ASCII character, such as ";" or "\\t"')
        return given
