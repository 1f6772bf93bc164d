"""A file's text, unpacked and decoded, in blocks."""

import gzip
import io
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from rubric_pipeline.errors import InputError
from rubric_pipeline.readers import limits
from rubric_pipeline.readers.request import Request

BLOCK_CHARACTERS = 1 << 22
NEWLINE = ord("\n")


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == NEWLINE))


@contextmanager
def unpacked(request: Request) -> Iterator[tuple[Any, Callable[[int], None]]]:
    """The file's bytes, gzipped or not, and a check to call with the number read so far."""
    with request.path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            yield stream, lambda size: limits.check_expansion(request, size, file.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise request.refusal("the compressed file is damaged or cut short.", "Copy it again.") from None


def first_bytes(request: Request) -> bytes:
    with unpacked(request) as (stream, _):
        return stream.read(4)


def seekable(request: Request) -> BinaryIO:
    """The file, for a format that is read out of order. A gzipped one is unpacked into memory."""
    with unpacked(request) as (stream, check):
        if not isinstance(stream, gzip.GzipFile):
            return request.path.open("rb")
        whole = io.BytesIO()
        while whole.write(stream.read(BLOCK_CHARACTERS)):
            check(whole.tell())
            limits.check_document(request, whole.tell())
        return whole


def text_blocks(request: Request) -> Generator[bytes, None, None]:
    """The text as UTF-8, with every kind of line end as a line feed. A block may end anywhere in a line."""
    with unpacked(request) as (stream, check), io.TextIOWrapper(stream, request.source.encoding) as text:
        size = 0
        try:
            while block := text.read(BLOCK_CHARACTERS).encode():
                if not size:
                    block = block.removeprefix("\ufeff".encode())
                    if block.count(0, 0, 40) > 8:
                        raise _wrong_encoding(request)
                size += len(block)
                check(size)
                yield block
        except UnicodeError:
            raise _wrong_encoding(request) from None


def _wrong_encoding(request: Request) -> InputError:
    return request.refusal(
        f"the file is not {request.source.encoding.removesuffix('-sig')} text.",
        "Save it as UTF-8, or set the source's `encoding`: Windows programs often write cp1252 or utf-16.",
    )
