"""What a cell means: a name, a score or a time."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?$"


def slug(text: str) -> str:
    """The form under which `Instruction Following` equals `instruction_following`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


def scores(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each cell's number, and the reason where it has none."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    is_number = pc.match_substring_regex(text, _NUMBER)
    reason = pc.if_else(is_number, None, "unreadable")
    for name, words in (
        ("blank", [""]),
        ("not_applicable", ["n/a", "na"]),
        ("no_grade", ["nan", "error", "refused", "failed", "skipped"]),
    ):
        reason = pc.if_else(pc.is_in(text, pa.array(words)), name, reason)
    return pc.if_else(is_number, text, None).cast(pa.float64()), reason
