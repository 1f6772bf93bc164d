"""Which format a file has, told from its content, and the tables in it."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, BinaryIO

from rubric_pipeline.readers import limits
from rubric_pipeline.readers.batches import ANTHROPIC_BATCH, OPENAI_BATCH
from rubric_pipeline.readers.delimited import read_delimited
from rubric_pipeline.readers.grades import Tool, table_of_grades, with_tool_options
from rubric_pipeline.readers.grid import Grid
from rubric_pipeline.readers.inspect_ai import INSPECT
from rubric_pipeline.readers.json_table import table_of_lines, table_of_records
from rubric_pipeline.readers.json_text import Document, Record, first_object, line_blocks, line_records, parse_object
from rubric_pipeline.readers.label_studio import LABEL_STUDIO
from rubric_pipeline.readers.layout import Layout, is_mturk
from rubric_pipeline.readers.names import Names
from rubric_pipeline.readers.promptfoo import PROMPTFOO
from rubric_pipeline.readers.request import Request
from rubric_pipeline.readers.sheets import plan_tables
from rubric_pipeline.readers.text import opened, seekable, text_blocks

_TOOLS = {tool.name: tool for tool in (LABEL_STUDIO, INSPECT, PROMPTFOO, OPENAI_BATCH, ANTHROPIC_BATCH)}
_ZIP, _PARQUET, _OLD_OFFICE = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Contents:
    format: str
    names: Names
    tables: list[tuple[Grid, Layout]]


def read_contents(names: Names) -> Contents:
    with opened(names.request) as stream:
        start = stream.peek(4)[:4]
        if start in (_ZIP, _PARQUET):
            return _binary(names, start, seekable(names.request, stream))
        return _text(names, start, stream)


def _text(names: Names, start: bytes, stream: BinaryIO) -> Contents:
    request = names.request
    if start == _OLD_OFFICE:
        raise request.refusal("this is an .xls workbook, or one with a password.", "Save it as plain .xlsx or CSV.")
    if request.source.format in ("xlsx", "parquet"):
        raise request.refusal(f"the file is not {request.source.format}.", "Correct the source's `format`.")
    with closing(text_blocks(request, stream)) as blocks:
        head = next(blocks, b"")
        if not head or head.isspace():
            raise request.refusal("the file is empty.", "Export it again, or leave it out of the source.")
        kind = _text_format(request, head)
        if kind == "json":
            return _document(names, Document(request, chain([head], blocks)))
        if kind == "jsonl":
            return _lines(names, line_blocks(request, chain([head], blocks)))
        kind, grid = read_delimited(names, head, blocks)
        return _tables(names, kind, [grid])


def _text_format(request: Request, head: bytes) -> str:
    given, suffix = request.source.format, request.plain_path.suffix.lower()
    if given in ("csv", "tsv", "jsonl"):
        return given
    if re.match(rb"\s*\[\s*[{\]]", head):
        return "json"
    if suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    if opening := re.match(rb'\s*(\{\s*".*)\s*(\S?)', head):
        first = parse_object(request, opening[1], 1) if opening[2] or len(head) < limits.MIB else None
        if first is None:
            return "json"
        # A lone line is a record, unless it wraps a list of them.
        is_wrapper = not opening[2] and not _tool(request, first, by_shape=True) and re.search(rb"\[\s*\{", head)
        return "json" if is_wrapper else "jsonl"
    return "json" if given == "json" or suffix == ".json" else "csv"


def _tool(request: Request, record: dict[str, Any] | None, by_shape: bool = False) -> Tool | None:
    """The tool that wrote a record. A `format` such as `json` says that none did."""
    given = request.source.format
    tools = _TOOLS.values() if given is None or by_shape else [_TOOLS[given]] if given in _TOOLS else []
    return next((tool for tool in tools if record is not None and tool.recognises(record)), None)


def _export(names: Names, tool: Tool, records: Iterator[Record]) -> Contents:
    return Contents(tool.name, with_tool_options(names, tool), [table_of_grades(names, tool, records)])


def _tables(names: Names, kind: str, grids: list[Grid]) -> Contents:
    given = names.request.source.format
    is_label_studio = any({"annotator", "annotation_id"} <= set(grid.headers.values()) for grid in grids)
    if given in _TOOLS and not (given == LABEL_STUDIO.name and is_label_studio):
        raise names.request.refusal(f"no record has the shape of {given}'s.", "Check the source's `format`.")
    if names.request.source.pattern or names.request.source.custom_id:
        names.request.note("`pattern` and `custom_id` were not used: they are for a batch's results.")
    tables = plan_tables(names, grids, are_sheets=kind == "xlsx")
    writer = "label-studio " if is_label_studio else "mturk " if is_mturk(tables[0][0]) else ""
    return Contents(writer + kind, names, tables)


def _lines(names: Names, blocks: Iterator[tuple[bytes, range]]) -> Contents:
    request, first = names.request, next(blocks)
    blocks = chain([first], blocks)
    if tool := _tool(request, first_object(line_records(request, *first))[0]):
        return _export(names, tool, chain.from_iterable(line_records(request, *block) for block in blocks))
    grid = table_of_lines(names, blocks)
    if not grid.headers:
        raise request.refusal("no line is a JSON object.", "Write one whole object on each line.", 1)
    return _tables(names, "jsonl", [grid])


def _document(names: Names, document: Document) -> Contents:
    request, grids = names.request, []
    elements = document.records()
    for path, group in groupby(elements, key=lambda element: element[0]):
        first, records = first_object(record for _, record in group)
        if tool := _tool(request, first):
            return _export(names, tool, records)
        if first is not None and request.source.sheet in (None, path):
            grids.append(table_of_records(names, records, path or None))
    return _tables(names, "json", grids)


def _binary(names: Names, start: bytes, file: BinaryIO) -> Contents:
    # These libraries take long to import, and most runs need none of them.
    request = names.request
    if start == _PARQUET:
        from rubric_pipeline.readers.parquet import read_parquet

        return _tables(names, "parquet", [read_parquet(names, file)])
    from rubric_pipeline.readers.archives import member_blocks, opened_zip

    with opened_zip(request, file) as archive:
        members = list(dict.fromkeys(archive.namelist()))
        if "xl/workbook.xml" in members:
            from rubric_pipeline.readers.workbook import read_workbook

            return _tables(names, "xlsx", read_workbook(names, archive, file))
        samples = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
        if not samples:
            remedy = "Unpack it, or save it as .xlsx or CSV."
            raise request.refusal("the archive is neither an .xlsx workbook nor an Inspect log with samples.", remedy)
        request.note("An .eval file has no lines: its samples are counted from 1.")
        parsed = (parse_object(request, b"".join(member_blocks(archive, name)), None) for name in samples)
        return _export(names, INSPECT, enumerate(parsed, 1))
