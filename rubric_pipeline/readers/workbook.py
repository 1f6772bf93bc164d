"""Excel workbooks."""

import datetime
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from rubric_pipeline.phrases import listed_names
from rubric_pipeline.readers import limits
from rubric_pipeline.readers.archives import ZipFile, member_blocks
from rubric_pipeline.readers.grid import Batch, Grid
from rubric_pipeline.readers.json_table import text_column
from rubric_pipeline.readers.names import HEADER_ROWS, Names
from rubric_pipeline.readers.request import Request

_BATCH_ROWS = 1 << 16
_COLUMN = re.compile(rb"""r=["']([A-Z]{1,7})\d+["'](?![^<>]*/>)""")
_ROW = re.compile(rb"""r=["'][A-Z]{1,7}(\d{4,10})["'](?![^<>]*/>)""")


def read_workbook(names: Names, archive: ZipFile, file: BinaryIO) -> list[Grid]:
    """The sheet that the source names, or else every visible one."""
    request, chosen = names.request, names.request.source.sheet
    for member in archive.namelist():
        _check_extent(request, archive, member)
    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if chosen is not None and chosen not in book.sheet_names:
                raise request.refusal(
                    f"no sheet is called `{chosen}`.", f"Use one of {listed_names(book.sheet_names)}."
                )
            hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
            if hidden and chosen is None:
                request.note(f"Hidden sheets were not read: {listed_names(hidden)}.")
            wanted = [sheet.name for sheet in sheets if sheet.name not in hidden] if chosen is None else [chosen]
            return [_grid(names, book.get_sheet_by_name(name, load_merged_cells=True)) for name in wanted]
    except CalamineError as error:
        raise request.refusal(f"the workbook cannot be read ({error}).", "Save it again as .xlsx or CSV.") from None


def _check_extent(request: Request, archive: ZipFile, member: str) -> None:
    """A sheet is loaded as one rectangle, so a single cell in its far corner would take hundreds of gigabytes."""
    rows, columns, tail = 1000, 0, b""
    for block in member_blocks(archive, member):
        block, tail = tail + block, block[-200:]
        rows = max([rows, *map(int, set(_ROW.findall(block)))])
        for letters in set(_COLUMN.findall(block)):
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])))
        if rows * columns > limits.SHEET_CELLS:
            raise request.refusal(
                f"a sheet spans {rows:,} rows and {columns:,} columns; the limit is {limits.SHEET_CELLS:,} cells.",
                "Delete stray cells far from the table, or save the sheet as CSV.",
            )


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        # Excel shows 15 digits: the sum that it shows as 3 may be stored as 3.0000000000000004.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).lower()


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """From the sheet's first row and its first filled column. A cell merged downward counts in each of its rows."""
    if sheet.start is None:
        return
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        merges.setdefault(top, []).append((left - sheet.start[1], bottom))
    running: list[tuple[int, int, Any]] = []
    rows: Iterator[Any] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        if running or number in merges:
            running += [(at, bottom, row[at]) for at, bottom in merges.get(number, ()) if 0 <= at < len(row)]
            running = [merge for merge in running if merge[1] >= number]
            for at, _, value in running:
                row[at] = value
        yield row


def _grid(names: Names, sheet: CalamineSheet) -> Grid:
    rows = _rows(sheet)
    top = [list(map(_as_text, row)) for row in islice(rows, HEADER_ROWS)]
    if not top:
        return Grid({}, [], name=sheet.name)
    line = 1 + max(range(len(top)), key=lambda number: names.likeness(top[number]))
    headers = dict(enumerate(cell.strip() for cell in top[line - 1]))
    needed, body, batches, start = names.needed(headers), chain(top[line:], rows), [], line + 1
    while some := list(islice(body, _BATCH_ROWS)):
        cells = {position: text_column([_as_text(row[position]) for row in some]) for position in needed}
        batches.append(Batch(cells, np.arange(start, start + len(some), dtype=np.int32)).without_empty_rows())
        start += len(some)
    return Grid(headers, batches, line, sheet.name)
