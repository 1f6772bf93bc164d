"""What every part of a file that people write has in common."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """Frozen, finite, and with no unknown field: a misspelt option must never pass as a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def suggestion(given: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not one of `known`."""
    known = list(known)
    nearest = get_close_matches(given.lower(), known, n=1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(known)}."
