"""Zip files: a workbook, or one of Inspect's logs."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.request import Request

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

ZipFile = zipfile.ZipFile


@contextmanager
def opened_zip(request: Request, file: BinaryIO) -> Iterator[ZipFile]:
    """The archive, if its members' sizes are within the limits. No member is read past the size that it declares."""
    try:
        with ZipFile(file) as archive:
            sizes = [member.file_size for member in archive.infolist()]
            limits.check_expansion(request, sum(sizes), request.path.stat().st_size)
            limits.check_document(request, max(sizes, default=0))
            yield archive
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, UnicodeError) as error:
        raise request.refusal(f"the file is damaged or locked ({error}).", "Save or copy it again.") from None


def member_blocks(archive: ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as member:
        while block := member.read(4 * limits.MIB):
            yield block
