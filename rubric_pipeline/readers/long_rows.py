"""From a grid and its layout to one row for each label, with scores and times read."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rubric_pipeline.readers.cells import Scores, may_be_thousands, slug
from rubric_pipeline.readers.coded import (
    codes_of,
    compacted,
    constant,
    from_codes,
    is_empty,
    overwritten,
    recoded,
    without,
)
from rubric_pipeline.readers.grid import WHOLE, Batch, Grid
from rubric_pipeline.readers.layout import SUMMARY, Layout
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.rows import TIMES
from rubric_pipeline.readers.times import date_orders, times
from rubric_pipeline.threads import in_threads

_MAY_BE_LEFT_OFF = ("note", "time", "rubric_version", "model", "decided_by", "item_ref", "text", "resolution_ref")
_NO_VALUE = pa.array(["null", "NULL", "None", "NaT", "NaN", "nan", "NA", "N/A", "n/a", "-"])

Columns = dict[str, pa.DictionaryArray]


def long_rows(names: Names, grid: Grid, layout: Layout) -> pa.Table:
    batches = [batch for batch in grid.batches if len(batch)] or [Batch({}, np.zeros(0, np.int32))]
    if layout.spread and len(batches[-1]):
        batches[-1] = _with_summaries_marked(batches[-1], layout.positions["item_id"])
    return pa.Table.from_batches(list(in_threads(_Reader(names, grid, layout).read, batches)))


def _with_summaries_marked(batch: Batch, item_position: int) -> Batch:
    """Rows such as `Average` at the foot of a wide table hold numbers, but no labels."""
    count = 0
    for item in reversed(batch.column(item_position)[-10:].to_pylist()):
        if not SUMMARY.fullmatch(slug(item or "")):
            break
        count += 1
    if not count:
        return batch
    reach = np.full(len(batch), WHOLE, np.int32) if batch.reach is None else batch.reach.copy()
    reach[-count:] = 0
    return replace(batch, reach=reach)


def _rows_with(column: pa.DictionaryArray, values: list[str]) -> NDArray[np.bool_]:
    is_among = pc.is_in(column.dictionary, pa.array(values, pa.string())).to_numpy(zero_copy_only=False)
    return np.append(is_among, False)[codes_of(column)]


def _first_line(lines: NDArray[np.int32], column: pa.DictionaryArray, value: str) -> int:
    return int(lines[_rows_with(column, [value]).argmax()])


class _Reader:
    def __init__(self, names: Names, grid: Grid, layout: Layout) -> None:
        self.names, self.request, self.grid, self.layout = names, names.request, grid, layout
        source = self.request.source
        self.decimal = source.decimal or ("," if grid.has_decimal_commas else None)
        self.scores = Scores(source.scores, self.decimal)
        self.time_fields = [name for name in TIMES if name in layout.positions]
        self.date_order = source.date_order or self._proved_date_order()
        for name in self.time_fields:
            self._check_holds_times(name)
        vital = [position for name, position in layout.positions.items() if name not in _MAY_BE_LEFT_OFF]
        self.last_vital = max([*vital, *layout.spread])

    def read(self, batch: Batch) -> pa.RecordBatch:
        layout = self.layout
        is_damaged = np.zeros(len(batch), bool) if batch.reach is None else batch.reach <= self.last_vital
        columns = {name: batch.column(position) for name, position in layout.positions.items()}
        columns |= {name: constant(value, len(batch)) for name, value in layout.constants.items()}
        for name in (*self.time_fields, *({"confidence"} & columns.keys())):
            cells = without(columns[name], pc.is_in(columns[name].dictionary, _NO_VALUE))
            if name == "confidence":
                columns[name] = recoded(cells, Scores({}, self.decimal or ",").of_cells(cells.dictionary)[0])
            else:
                columns[name] = recoded(cells, times(cells.dictionary, self.date_order))
            if columns[name].null_count > cells.null_count:
                is_damaged = is_damaged | (is_empty(columns[name]) & ~is_empty(cells))
        rows: slice | NDArray[np.intp] = slice(None)
        if layout.spread_field:
            rows, spread = self._unpivoted(batch)
            columns = {name: compacted(column.take(rows)) for name, column in columns.items()} | spread
        lines, is_damaged = batch.lines[rows], is_damaged[rows]
        columns["reason"] = constant(None, len(lines))
        if "score" in columns:
            columns |= self._scored(columns, lines)
            if layout.status_position is not None:
                is_rejected = _rows_with(batch.column(layout.status_position), ["Rejected"])[rows]
                _set_aside(columns, is_rejected, "no_grade")
        _set_aside(columns, is_damaged, "unreadable")
        return self._of_chosen_graders(columns, lines)

    def _unpivoted(self, batch: Batch) -> tuple[NDArray[np.intp], Columns]:
        """For each filled score cell, in reading order: its row, its text and what its header gives."""
        columns = [batch.column(position) for position in self.layout.spread]
        values = pa.concat_arrays([column.dictionary for column in columns])
        if pc.equal(values, "NA").true_count and not self.scores.names("NA"):
            self.request.note("NA was read as not applicable. If it marks unassigned cells, add `scores: {NA: blank}`.")
        is_blank = pc.equal(self.scores.of_cells(values)[1], "blank").fill_null(False).to_numpy(zero_copy_only=False)
        offsets = np.cumsum([0, *(len(column.dictionary) for column in columns[:-1])], dtype=np.int32)
        codes = np.column_stack([codes_of(column) for column in columns])
        codes = np.where(codes < 0, -1, codes + offsets)
        is_filled = ~np.append(is_blank, True)[codes]
        # A damaged row with no score to show for it must still be reported, once, under no header.
        is_bare = np.zeros(len(batch), bool) if batch.reach is None else batch.reach <= self.last_vital
        is_bare &= ~is_filled.any(axis=1)
        is_filled[is_bare, 0] = True
        rows, places = np.nonzero(is_filled)
        headers = from_codes(np.where(is_bare[rows], -1, places), pa.array(list(self.layout.spread.values())))
        return rows, {"score": from_codes(codes[rows, places], values), str(self.layout.spread_field): headers}

    def _scored(self, columns: Columns, lines: NDArray[np.int32]) -> Columns:
        value, dimension = columns["score"], columns["dimension"]
        numbers, reasons = self.scores.of_cells(value.dictionary)
        if self.decimal is None and reasons.null_count < len(reasons):
            doubtful = value.dictionary.filter(pc.and_(may_be_thousands(value.dictionary), reasons.is_valid()))
            if len(doubtful):
                raise self.request.refusal(
                    f"the comma in `{doubtful[0]}` may mark decimals or thousands.",
                    'Add `decimal: ","` to the source if it marks decimals. If not, take it out of the file.',
                    _first_line(lines, value, doubtful[0].as_py()),
                )
        reason = recoded(value, reasons)
        if value.null_count:
            reason = overwritten(reason, is_empty(value), "blank")
        keys = pa.array([self.names.key(name) or name for name in dimension.dictionary.to_pylist()], pa.string())
        return {
            "value": value,
            "score": recoded(value, numbers),
            "reason": reason,
            "dimension": recoded(dimension, keys),
        }

    def _of_chosen_graders(self, columns: Columns, lines: NDArray[np.int32]) -> pa.RecordBatch:
        chosen = self.request.source.graders
        if chosen is not None and "grader_id" in columns:
            is_kept = _rows_with(columns["grader_id"], chosen) | is_empty(columns["grader_id"])
            if not is_kept.all():
                self.request.note("The rows of graders who are not in the source's `graders` were not read.")
                columns = {name: compacted(column.filter(is_kept)) for name, column in columns.items()}
                lines = lines[is_kept]
        order = [name for name in (*self.request.fields, "value", "reason") if name in columns]
        return pa.RecordBatch.from_arrays([*(columns[name] for name in order), pa.array(lines)], [*order, "line"])

    def _proved_date_order(self) -> str | None:
        proved: set[str] = set()
        doubt = None
        positions = [self.layout.positions[name] for name in self.time_fields]
        columns = [(batch, batch.column(position)) for batch in self.grid.batches for position in positions]
        found = in_threads(date_orders, (column.dictionary for _, column in columns))
        for (batch, column), (orders, date) in zip(columns, found, strict=True):
            proved |= orders
            if date and not doubt:
                doubt = date, _first_line(batch.lines, column, date)
        if doubt is None:
            return None
        if len(proved) != 1:
            cause = "the file has dates of both kinds" if proved else "no date in the file settles it"
            raise self.request.refusal(
                f"`{doubt[0][:40]}` may have the day or the month first, and {cause}.",
                "Add `date_order: day_first` or `date_order: month_first` to the source, or write dates as 2026-01-31.",
                doubt[1],
            )
        order = proved.pop()
        self.request.note(f"Dates were read with the {order.replace('_', ' ')}, as some can only be read so.")
        return order

    def _check_holds_times(self, name: str) -> None:
        """A column of durations called `time` would otherwise make every row unreadable."""
        position = self.layout.positions[name]
        cells = pa.array(self.grid.sample(position, 100), pa.string())
        cells = cells.filter(pc.invert(pc.is_in(cells, _NO_VALUE)))
        if len(cells) > 1 and times(cells, self.date_order).null_count == len(cells):
            raise self.request.refusal(
                f"`{self.grid.headers[position]}` holds `{cells[0].as_py()[:40]}`, which is not a date.",
                f'Write times as 2026-01-31 14:05, or add `columns: {{{name}: ""}}` to the source to leave it unread.',
                self.grid.header_line,
            )


def _set_aside(columns: Columns, rows: NDArray[np.bool_], reason: str) -> None:
    columns["reason"] = overwritten(columns["reason"], rows, reason)
    if "score" in columns:
        columns["score"] = overwritten(columns["score"], rows, None)
