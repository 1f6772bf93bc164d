"""A file's text, unpacked and decoded, in blocks."""

import gzip
import io
import zlib
from collections.abc import Generator
from typing import Any, BinaryIO

import numpy as np

from rubric_pipeline.errors import InputError
from rubric_pipeline.readers import limits
from rubric_pipeline.readers.request import Request

BLOCK_CHARACTERS = 1 << 22
NEWLINE = ord("\n")


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == NEWLINE))


def opened(request: Request) -> Any:
    """The file's bytes, gzipped or not. A gzipped one is first measured: that is far quicker than parsing it."""
    with request.path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return request.path.open("rb")
        try:
            with gzip.open(file) as stream:
                while stream.read(limits.MIB):
                    limits.check_expansion(request, stream.tell(), file.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise request.refusal("the compressed file is damaged or cut short.", "Copy it again.") from None
    return gzip.open(request.path)


def seekable(request: Request, stream: Any) -> BinaryIO:
    """For a format that is read out of order: a gzipped file is unpacked into memory."""
    if not isinstance(stream, gzip.GzipFile):
        return stream
    limits.check_document(request, stream.seek(0, io.SEEK_END))
    stream.seek(0)
    return io.BytesIO(stream.read())


def text_blocks(request: Request, stream: BinaryIO) -> Generator[bytes, None, None]:
    """The text as UTF-8, with every kind of line end as a line feed. A block may end anywhere in a line."""
    with io.TextIOWrapper(stream, request.source.encoding) as text:
        try:
            block = text.read(BLOCK_CHARACTERS).removeprefix("\ufeff").encode()
            if block.count(0, 0, 40) > 8:
                raise _wrong_encoding(request)
            while block:
                yield block
                block = text.read(BLOCK_CHARACTERS).encode()
        except UnicodeError:
            raise _wrong_encoding(request) from None


def _wrong_encoding(request: Request) -> InputError:
    return request.refusal(
        f"the file is not {request.source.encoding.removesuffix('-sig')} text.",
        "Save it as UTF-8, or set the source's `encoding`: Windows programs often write cp1252 or utf-16.",
    )
