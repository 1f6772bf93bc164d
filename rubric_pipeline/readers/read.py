"""The one way in: a file and its options, to rows."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from rubric_pipeline.config.source import Role, Source
from rubric_pipeline.phrases import listed_names
from rubric_pipeline.readers.coded import constant
from rubric_pipeline.readers.formats import read_contents
from rubric_pipeline.readers.long_rows import long_rows
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.request import Request
from rubric_pipeline.readers.rows import FileRows


def read_file(
    path: Path, shown: str, source: Source, role: Role, dimensions: Sequence[str], known_graders: Sequence[str] = ()
) -> FileRows:
    """Read one file. `shown` is its path in messages, `dimensions` are the rubric's keys, and `known_graders` are
    ids from the evaluator file, which help to tell a grader's column, sheet or file from any other."""
    request = Request(path, shown, source, role, dimensions, known_graders)
    try:
        contents = read_contents(Names(request))
    except OSError as error:
        raise request.refusal(f"the file cannot be read ({error.strerror or error}).", "Check its path.") from None
    table = _stacked([long_rows(contents.names, grid, layout) for grid, layout in contents.tables])
    layouts = [layout for _, layout in contents.tables]
    origins: dict[str, dict[str, None]] = {}
    for layout in layouts:
        for name, origin in layout.origins.items():
            origins.setdefault(name, {})[origin] = None
    columns = {name: "; ".join(origins[name]) for name in request.fields if name in origins}
    if len(layouts) > 1:
        request.note(f"These sheets were read: {listed_names(grid.name or '' for grid, _ in contents.tables)}.")
    layout_name = ", ".join(dict.fromkeys(layout.name for layout in layouts))
    return FileRows(shown, contents.format, layout_name, columns, table, request.notes)


def _stacked(tables: list[pa.Table]) -> pa.Table:
    """One under another. A sheet may lack a column that others have."""
    if len(tables) == 1:
        return tables[0]
    kinds = {column.name: column.type for table in tables for column in table.schema}
    filled = [
        {
            name: table[name] if name in table.column_names else constant(None, len(table), kind.value_type)
            for name, kind in kinds.items()
        }
        for table in tables
    ]
    return pa.concat_tables(map(pa.table, filled))
