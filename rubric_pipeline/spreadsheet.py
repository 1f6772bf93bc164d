"""Keeps a CSV cell from being taken for a formula."""

import re

FORMULA = "^([\t\r\n]|[ \t\r\n]*[=+@\uff1d\uff0b\uff20\uff0d-])"
"""The start of a cell that a spreadsheet may evaluate, with the full-width signs. Python and Arrow read it alike."""
GUARDED = r"'\1"


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would otherwise evaluate it."""
    return re.sub(FORMULA, GUARDED, cell)
