"""Parquet."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.coded import compacted, recoded, without_blanks
from rubric_pipeline.readers.grid import Batch, Grid
from rubric_pipeline.readers.json_table import text_column
from rubric_pipeline.readers.json_text import as_text
from rubric_pipeline.readers.names import Names

_BATCH_ROWS = 1 << 20


def read_parquet(names: Names, file: BinaryIO) -> Grid:
    request = names.request
    request.note("A Parquet file has no lines: its rows are counted from 1.")
    try:
        metadata = pq.read_metadata(file)
        leaves = [metadata.schema.column(number).path for number in range(metadata.num_columns)]
        reader = pq.ParquetFile(file, metadata=metadata, read_dictionary=leaves)
        headers = dict(enumerate(_flat(reader.schema_arrow.empty_table()).column_names))
        needed = names.needed(headers)
        stored = sum(metadata.row_group(number).total_byte_size for number in range(metadata.num_row_groups))
        limits.check_expansion(request, max(stored, 4 * metadata.num_rows * len(needed)), request.path.stat().st_size)
        batches, start = [], 1
        for batch in reader.iter_batches(_BATCH_ROWS, columns=[headers[position] for position in needed]):
            table = _flat(pa.Table.from_batches([batch]))
            columns = dict(zip(table.column_names, table.columns, strict=True))
            cells = {position: _cells(columns[headers[position]].chunk(0)) for position in needed}
            batches.append(Batch(cells, np.arange(start, start + len(table), dtype=np.int32)).without_empty_rows())
            start += len(table)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise request.refusal(f"the Parquet file cannot be read ({cause}).", "Write or copy it again.") from None
    return Grid(headers, batches)


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _cells(column: pa.Array) -> pa.DictionaryArray:
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        values = column.to_pylist()
        return text_column([as_text(value) if isinstance(value, list | None) else str(value) for value in values])
    if pa.types.is_timestamp(column.type):
        # Dropping the zone leaves the time in UTC.
        column = column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    column = column.dictionary_encode()
    column = compacted(column.cast(pa.dictionary(pa.int32(), column.type.value_type)))
    values = column.dictionary.cast(pa.string())
    values.validate(full=True)
    return without_blanks(recoded(column, values))
