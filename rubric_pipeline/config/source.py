"""Where an input is, and how to read it."""

from typing import Any

from pydantic import model_validator

from rubric_pipeline.config.base import Strict


class Source(Strict):
    """A path or a glob, with options for the reader."""

    path: str
    format: str | None = None
    columns: dict[str, str] = {}
    grader_id: str | None = None
    dimension: str | None = None
    graders: list[str] | None = None
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str) else given
