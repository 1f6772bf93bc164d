"""JSON values with the lines on which they stand. Fractions stay text, so that the id 1.10 is not 1.1."""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.request import Request
from rubric_pipeline.readers.text import count_lines

Record = tuple[int, dict[str, Any] | None]
"""A line, and the object that begins on it: None if it is broken, or not an object."""

LENIENT = json.JSONDecoder(parse_float=str, parse_constant=str, strict=False)
"""Takes the bare NaN that Python's own writer leaves in logs."""
_STRICT = msgspec.json.Decoder(float_hook=str)
_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*(,?)\s*")
_PIECE_BYTES = 1 << 18
"""Small enough for a piece's objects to stay in the processor's cache, which halves the time."""
_WRAPPERS = 2
"""How many objects may lie around a document's list of records."""


def parse_object(request: Request, text: bytes, line: int | None) -> dict[str, Any] | None:
    try:
        try:
            value = _STRICT.decode(text)
        except msgspec.DecodeError:
            value = LENIENT.decode(text.decode().lstrip("\ufeff"))
    except RecursionError:
        raise limits.too_deep(request, line) from None
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def line_blocks(request: Request, blocks: Iterable[bytes]) -> Iterator[tuple[bytes, range]]:
    """Blocks of whole lines, with their numbers."""
    rest, line = b"", 1
    for block in blocks:
        limits.check_line(request, len(rest) + max(block.find(b"\n"), 0), line)
        block, start = rest + block, 0
        while cut := block.find(b"\n", start + _PIECE_BYTES) + 1 or block.rfind(b"\n", start) + 1:
            piece = block[start:cut]
            lines = range(line, line + count_lines(piece))
            yield piece, lines
            start, line = cut, lines.stop
        rest = block[start:]
    if rest:
        limits.check_line(request, len(rest), line)
        yield rest, range(line, line + 1)


def line_records(request: Request, block: bytes, lines: range) -> Iterator[Record]:
    for line, text in zip(lines, block.split(b"\n"), strict=False):
        if text.strip():
            yield line, parse_object(request, text, line)


class Document:
    """A JSON document, taken apart one record at a time."""

    def __init__(self, request: Request, blocks: Iterable[bytes]) -> None:
        whole = bytearray()
        for block in blocks:
            whole += block
            limits.check_document(request, len(whole))
        self._request, self._text = request, whole.decode()
        self._line, self._counted = 1, 0

    def records(self) -> Iterator[tuple[str, Record]]:
        """The elements of the outermost lists, each with its list's dotted path."""
        try:
            end = self._skip((yield from self._walk(self._skip(0), ())))
            if end < len(self._text):
                raise json.JSONDecodeError("More follows the document's end", self._text, end)
        except RecursionError:
            raise limits.too_deep(self._request, self._line) from None
        except ValueError as error:
            cause, line = getattr(error, "msg", "a number is too long"), getattr(error, "lineno", self._line)
            remedy = "Mend it or export it again. If each line is an object, set `format: jsonl`."
            raise self._request.refusal(f"this is not valid JSON ({cause}).", remedy, line) from None

    def _skip(self, at: int) -> int:
        return _SPACE.match(self._text, at).end()  # type: ignore[union-attr]

    def _after(self, mark: str, at: int) -> int:
        at = self._skip(at)
        if not self._text.startswith(mark, at):
            raise json.JSONDecodeError(f"Expecting '{mark}'", self._text, at)
        return self._skip(at + 1)

    def _walk(self, at: int, path: tuple[str, ...]) -> Generator[tuple[str, Record], None, int]:
        text, name = self._text, ".".join(path)
        is_list = text.startswith("[", at)
        if not is_list and not (text.startswith("{", at) and len(path) < _WRAPPERS):
            return LENIENT.raw_decode(text, at)[1]
        closer, at = "]" if is_list else "}", self._skip(at + 1)
        while not text.startswith(closer, at):
            self._line, self._counted = self._line + text.count("\n", self._counted, at), at
            value, at = LENIENT.raw_decode(text, at)
            if is_list:
                yield name, (self._line, value if isinstance(value, dict) else None)
            else:
                at = yield from self._walk(self._after(":", at), (*path, str(value)))
            comma: Any = _COMMA.match(text, at)
            at = comma.end()
            if not comma[1] and not text.startswith(closer, at):
                raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        return at + 1


def first_object(records: Iterator[Record], among: int = 100) -> tuple[dict[str, Any] | None, Iterator[Record]]:
    """The first record that is whole, and all the records again."""
    seen = []
    for record in records:
        seen.append(record)
        if record[1] is not None or len(seen) == among:
            break
    return seen[-1][1] if seen else None, chain(seen, records)


def dig(value: Any, path: str) -> Any:
    """What lies at a dotted path, or None."""
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def objects(value: Any, path: str) -> list[dict[str, Any]]:
    """The objects in the list at a dotted path."""
    found = dig(value, path)
    return [element for element in found if isinstance(element, dict)] if isinstance(found, list) else []


def as_text(value: Any) -> str | None:
    """A JSON value as a cell."""
    if value is None:
        return None
    if type(value) is int:
        return str(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # An escape in JSON can spell half of a character, which UTF-8 cannot hold.
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
