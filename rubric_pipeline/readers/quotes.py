"""Where the rows of delimited text begin, when quoted cells may hold line ends.

Arrow parses the cells, but tells neither on which line a row stands nor where a block may be cut.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.request import Request
from rubric_pipeline.readers.text import NEWLINE

_QUOTE, _SPACE = b'" '


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    is_padded: bool
    """Whether a space follows each delimiter, as when a file is typed by hand."""


def _quote_marks(
    text: NDArray[np.uint8], dialect: Dialect
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]]:
    """Where each odd run of quotes starts and stops, and whether the text before each, and after the last, is quoted.

    An even run changes nothing. An odd run closes a quoted cell; outside one, it opens a cell if it stands at the
    cell's start, and is otherwise plain text, as in `5" tall`.
    """
    starts = np.flatnonzero(text == _QUOTE)
    stops = starts + 1
    follows = starts[1:] == stops[:-1]
    if follows.any():
        starts, stops = starts[np.append(True, ~follows)], stops[np.append(~follows, True)]
        is_odd = (stops - starts) % 2 == 1
        starts, stops = starts[is_odd], stops[is_odd]
    before = text[starts - 1]
    may_open = (before == ord(dialect.delimiter)) | (before == NEWLINE) | (starts == 0)
    if dialect.is_padded:
        may_open |= (before == _SPACE) & (text[starts - 2] == ord(dialect.delimiter))
    count = np.arange(len(starts), dtype=np.int32)
    last_reset = np.maximum.accumulate(np.where(may_open, -1, count))
    return starts, stops, np.append(False, ((count - last_reset) & 1).astype(bool))


def row_blocks(
    request: Request, blocks: Iterable[bytes], dialect: Dialect, line: int
) -> Iterator[tuple[bytes, NDArray[np.int32]]]:
    """Blocks of whole rows, each with the lines on which its rows begin. The text begins on `line`."""
    rest, remedy = b"", 'Close the quote, or write a quote inside a quoted cell twice ("").'
    for block in chain(blocks, [b"\n"]):
        if block == b"\n" and not rest:
            line += 1
            continue
        block = rest + block
        text = np.frombuffer(block, np.uint8)
        line_ends = np.flatnonzero(text == NEWLINE)
        starts, stops, is_quoted = _quote_marks(text if _QUOTE in block else text[:0], dialect)
        marks_before = np.searchsorted(starts, line_ends)
        in_cell = is_quoted[marks_before]
        # A stray quote would swallow the rows up to the next one, which then stands in the middle of a cell.
        closing = marks_before[in_cell & (marks_before < len(starts))]
        closing = closing[stops[closing] < len(text)]
        after = text[stops[closing]]
        stray = closing[(after != ord(dialect.delimiter)) & (after != NEWLINE) & (after != _SPACE)]
        if len(stray):
            opened = line + int(np.searchsorted(line_ends, starts[stray[0] - 1]))
            raise request.refusal("a quote opens a cell here and runs on into later rows.", remedy, opened)
        last_lines = np.flatnonzero(~in_cell)
        if not len(last_lines):
            limits.check_line(request, len(block), line)
            rest = block
            continue
        limits.check_line(request, line_ends[last_lines[0]], line)
        cut = line_ends[last_lines[-1]] + 1
        rows, rest = block[:cut], block[cut:]
        if dialect.is_padded:
            pads = np.flatnonzero((text[1:cut] == _SPACE) & (text[: cut - 1] == ord(dialect.delimiter))) + 1
            rows = np.delete(text[:cut], pads[~is_quoted[np.searchsorted(starts, pads)]]).tobytes()
        yield rows, (line + np.append(0, last_lines[:-1] + 1)).astype(np.int32)
        line += int(last_lines[-1]) + 1
    if rest:
        raise request.refusal("a quote opens a cell in this row and is never closed.", remedy, line)
