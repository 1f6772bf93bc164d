"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.coded import TEXT, without_blanks
from rubric_pipeline.readers.grid import WHOLE, Batch, Grid
from rubric_pipeline.readers.names import HEADER_ROWS, Names
from rubric_pipeline.readers.quotes import Dialect, row_blocks
from rubric_pipeline.threads import in_threads

_HEAD_BYTES = 1 << 20


def read_delimited(names: Names, head: bytes, blocks: Iterator[bytes]) -> tuple[str, Grid]:
    """The format's name and the table. `head` is the first block of text."""
    request = names.request
    cells, dialect, first_line, last_line = _find_header(names, head)
    limits.check_columns(request, len(cells))
    headers = dict(enumerate(cell.strip() for cell in cells))
    *above, body = head.split(b"\n", last_line)
    rows = row_blocks(request, chain([body if len(above) == last_line else b""], blocks), dialect, last_line + 1)
    batches = list(in_threads(partial(_parse, dialect.delimiter, len(headers), names.needed(headers)), rows))
    grid = Grid(headers, batches, first_line, has_decimal_commas=dialect.delimiter == ";")
    return "tsv" if dialect.delimiter == "\t" else "csv", grid


def _find_header(names: Names, head: bytes) -> tuple[list[str], Dialect, int, int]:
    """The row, and the delimiter, that give the most names we know; with the row's first and last line."""
    source, text = names.request.source, head[:_HEAD_BYTES].decode(errors="ignore")
    found = []
    present = "," + "".join(other for other in ";\t|" if other in text)
    for delimiter in source.delimiter or ("\t" if source.format == "tsv" else present):
        reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
        with suppress(csv.Error):  # A cell too long for this module lies below any header.
            for cells in islice(reader, HEADER_ROWS):
                found.append((names.likeness(cells), cells, delimiter, line, reader.line_num))
                line = reader.line_num + 1
                if found[-1][0].is_certain:
                    break
        if found and found[-1][0].is_certain:
            break
    if not found:
        raise names.request.refusal("the file does not begin like a table.", "Check `path` and `format`.", 1)
    _, cells, delimiter, first_line, last_line = max(found, key=lambda row: row[0])
    written = text.split("\n", first_line)[first_line - 1]
    is_padded = written.rstrip(delimiter + " ").count(delimiter + " ") >= max(1, sum(map(bool, cells)) - 1)
    return cells, Dialect(delimiter, is_padded), first_line, last_line


def _parse(delimiter: str, width: int, needed: list[int], block: tuple[bytes, NDArray[np.int32]]) -> Batch:
    text, lines = block
    table, ragged = _cells(text, delimiter, width, needed)
    reach = None
    if ragged:
        # Rows with the same number of cells are parsed together, and then all are put back in order.
        reach = np.full(len(lines), WHOLE, np.int32)
        by_width: dict[int, list[arrow_csv.InvalidRow]] = {}
        for row in ragged:
            by_width.setdefault(row.actual_columns, []).append(row)
        parts, places = [table], [np.delete(np.arange(len(lines)), [row.number - 1 for row in ragged])]
        for count, rows in by_width.items():
            texts = [row.text if count <= limits.COLUMNS else "" for row in rows]
            parts.append(_cells("\n".join([*texts, ""]).encode(), delimiter, min(count, limits.COLUMNS), needed)[0])
            places.append(np.array([row.number - 1 for row in rows]))
            reach[places[-1]] = [_reach(row.text, delimiter, count, width) for row in rows]
        table = pa.concat_tables(parts).take(np.argsort(np.concatenate(places)))
    cells = {position: without_blanks(table[str(position)].combine_chunks()) for position in needed}
    return Batch(cells, lines, reach).without_empty_rows()


def _reach(text: str, delimiter: str, count: int, width: int) -> int:
    if not text.strip(delimiter + ' \t"\x1a\xa0'):
        return WHOLE
    if count < width:
        return count
    has_only_empty_extras = count <= limits.COLUMNS and text.rstrip(" ").endswith(delimiter * (count - width))
    return WHOLE if has_only_empty_extras else 0


def _cells(text: bytes, delimiter: str, width: int, needed: list[int]) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """The rows that have `width` cells, and the others."""
    ragged = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    kept = list(map(str, needed or [0]))
    table = arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=list(map(str, range(width)))),
        arrow_csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(kept, TEXT), include_columns=kept, include_missing_columns=True, check_utf8=False
        ),
    )
    return table, ragged
