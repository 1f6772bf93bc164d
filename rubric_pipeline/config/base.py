"""What every part of a file that people write has in common."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Strict(BaseModel):
    """Frozen, finite, and with no unknown field: a misspelt option must never pass as a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_options(cls, given: Any) -> Any:
        """`gates:` or `note:` with nothing after it means none. An empty number is likely a slip, and is refused."""
        if not isinstance(given, dict):
            return given
        fields = cls.model_fields.items()
        optional = {name for name, field in fields if field.default in ("", [], {}) or field.default_factory}
        return {name: value for name, value in given.items() if value is not None or name not in optional}


def suggestion(given: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not one of `known`."""
    known = list(known)
    nearest = get_close_matches(given.lower(), known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(known)}."
