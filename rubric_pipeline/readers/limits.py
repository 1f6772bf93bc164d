"""Limits far above real use, so that a damaged or runaway file is refused before it fills the memory."""

from rubric_pipeline.errors import InputError
from rubric_pipeline.readers.request import Request

MIB = 1 << 20
LINE_BYTES = 32 * MIB
DOCUMENT_BYTES = 1024 * MIB
"""For what is held whole: a JSON document, or a member of a zip."""
FREE_EXPANSION_BYTES = 256 * MIB
EXPANSION_RATIO = 200
COLUMNS = 20_000
JSON_KEYS = 2_000
SHEET_CELLS = 50_000_000


def check_expansion(request: Request, expanded: int, packed: int) -> None:
    if expanded > max(FREE_EXPANSION_BYTES, EXPANSION_RATIO * packed):
        raise request.refusal(
            f"the file expands to over {FREE_EXPANSION_BYTES // MIB} MiB and over {EXPANSION_RATIO} times its size.",
            "If that is as it should be, save it as uncompressed CSV or JSON.",
        )


def check_document(request: Request, size: int) -> None:
    if size > DOCUMENT_BYTES:
        raise request.refusal(
            f"the file holds a document of over {DOCUMENT_BYTES // MIB:,} MiB, which is the limit.",
            "Split it, or save it as CSV or JSON Lines, which may have any size.",
        )


def check_line(request: Request, size: int, line: int) -> None:
    if size > LINE_BYTES:
        raise request.refusal(
            f"this row is longer than {LINE_BYTES // MIB} MiB, which is the limit.",
            "Look for a quote that is never closed, or for missing line ends.",
            line,
        )


def check_columns(request: Request, count: int, limit: int = COLUMNS) -> None:
    if count > limit:
        raise request.refusal(
            f"the table has over {limit:,} columns, which is the limit.", "Write one label in each row."
        )


def too_deep(request: Request, line: int | None) -> InputError:
    return request.refusal("the JSON is nested too deeply: hundreds of levels.", "Export the file again.", line)
