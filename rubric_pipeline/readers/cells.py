"""What a cell means as a name or as a score."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_DECIMAL_COMMA = r"[+-]?[0-9]+,[0-9]+(?:[eE][+-]?[0-9]{1,3})?"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2},[0-9]{3}"
# An anchor's words hold no digit and no question mark: `3 - or 4` and `4 - good?` are doubts, not scores.
_WORDS = r"[^\W\d_][^\d?]*"
_POINT = r"[+-]?[0-9]+(?:\.[0-9]+)?"
_WRAPPED = [
    re.compile(rf"(?P<number>{_NUMBER})"),
    re.compile(rf"(?P<number>{_POINT})(?: ?[-:=] ?|[.)] | ?\()(?P<words>{_WORDS})"),
    re.compile(rf"(?P<words>{_WORDS})\((?P<number>{_POINT})\)"),
    # Label Studio's flat exports.
    re.compile(rf'\[\{{ ?"(?:rating|number)": ?"?(?P<number>{_NUMBER})"? ?\}}\]'),
]
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
_REASON_WORDS = {
    "blank": ("", "-", "--", "{}", "null", "<na>"),
    "not_applicable": ("n/a", "na", "n.a.", "n.a", "n/a.", "not applicable", "not_applicable", "does not apply"),
    "no_grade": (
        *("nan", "error", "errored", "failed", "failure", "refused", "refusal", "skip", "skipped", "timeout"),
        *("timed out", "truncated", "filtered", "unparsed", "parse error", "parse_error", "canceled", "cancelled"),
        *("expired", "abstain", "abstained", "no grade", "no_grade", "ungraded", "unscored", "none"),
    ),
}
_REASONS = {word: reason for reason, words in _REASON_WORDS.items() for word in words}
_ERROR_MESSAGE = re.compile(r"(?:api )?error(?::| [0-9]{3}\b)|no grade:")
_LONGEST_SCORE = 1000
_ZERO = pa.scalar(0.0)
"""Adding it makes -0 into 0."""


@lru_cache(maxsize=4096)
def slug(text: str) -> str:
    """The form under which `Instruction Following`, `instructionFollowing` and `instruction_following` are equal."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", text)).casefold()
    # Marks count as letters: in many scripts they are the vowels.
    return "_".join("".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split())


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).translate(_DASHES).casefold().split())


class Scores:
    """Reads cells as scores. `meanings` are the user's own words; `decimal` is the decimal mark, if it is known."""

    def __init__(self, meanings: Mapping[str, float | str], decimal: str | None = None) -> None:
        self._meanings = {_plain(word): meaning for word, meaning in meanings.items()}
        self._coded_numbers = {float(word): word for word in self._meanings if re.fullmatch(_NUMBER, word)}
        self._decimal = decimal

    def names(self, cell: str) -> bool:
        """Whether the user has said what this cell stands for."""
        return _plain(cell) in self._meanings

    def of_cell(self, cell: str) -> float | str:
        """The cell's number, or the reason that it has none."""
        # Normalising would make the footnoted 4² into 42.
        if len(cell) > _LONGEST_SCORE or any(c.isdigit() and not c.isdecimal() for c in cell):
            return "unreadable"
        text = _plain(cell)
        if text in self._meanings:
            return self._meanings[text]
        if text in _REASONS:
            return _REASONS[text]
        for form in _WRAPPED:
            if found := form.fullmatch(text):
                if _REASONS.get(found.groupdict().get("words", "").strip(" )")) == "not_applicable":
                    return "not_applicable"
                number = float(found["number"]) + 0.0
                if number in self._coded_numbers:
                    return self._meanings[self._coded_numbers[number]]
                return number if math.isfinite(number) else "unreadable"
        return "no_grade" if _ERROR_MESSAGE.match(text) else "unreadable"

    def of_cells(self, cells: pa.Array) -> tuple[pa.Array, pa.Array]:
        """Each cell's number and reason, of which one is null. Bare numbers, perhaps millions, are left to Arrow."""
        is_number = pc.match_substring_regex(cells, f"^{_NUMBER}$")
        if is_number.false_count:
            cells = self._with_points(pc.utf8_trim_whitespace(cells))
            is_number = pc.match_substring_regex(cells, f"^{_NUMBER}$")
        numbers = pc.add(pc.if_else(is_number, cells, None).cast(pa.float64()), _ZERO)
        is_other = pc.invert(pc.is_finite(numbers).fill_null(False))
        if self._coded_numbers:
            is_other = pc.or_(is_other, pc.is_in(numbers, pa.array(list(self._coded_numbers))))
        reasons = pa.nulls(len(cells), pa.string())
        if not is_other.true_count:
            return numbers, reasons
        read = list(map(self.of_cell, cells.filter(is_other).to_pylist()))
        other_numbers = pa.array([None if isinstance(one, str) else one for one in read], pa.float64())
        other_reasons = pa.array([one if isinstance(one, str) else None for one in read], pa.string())
        return (
            pc.replace_with_mask(numbers, is_other, other_numbers),
            pc.replace_with_mask(reasons, is_other, other_reasons),
        )

    def _with_points(self, cells: pa.Array) -> pa.Array:
        if self._decimal == ".":
            return cells
        has_comma = pc.match_substring_regex(cells, f"^{_DECIMAL_COMMA}$")
        if self._decimal is None:
            has_comma = pc.and_not(has_comma, may_be_thousands(cells))
        return pc.if_else(has_comma, pc.replace_substring(cells, ",", "."), cells)


def may_be_thousands(cells: pa.Array) -> pa.Array:
    """Cells such as 1,250, which only the decimal mark can settle."""
    return pc.match_substring_regex(cells, rf"^\s*{_THOUSANDS}\s*$")
