import json

import pytest

from rubric_pipeline.config.source import Source
from rubric_pipeline.errors import InputError
from rubric_pipeline.readers.read import read_file


class Reading:
    def __init__(self, rows):
        self.format, self.layout, self.columns, self.table = rows.format, rows.layout, rows.columns, rows.table
        self.notes = " ".join(rows.notes)
        for name in set(rows.table.column_names) - {"line"}:
            for chunk in rows.table[name].chunks:
                chunk.validate(full=True)
                assert chunk.indices.type == "int32"
                # What comes later counts on dictionaries with no null, no repeat and no value that is not used.
                assert sorted(chunk.dictionary.to_pylist()) == sorted(set(chunk.to_pylist()) - {None}) or not len(chunk)

    def __getitem__(self, names):
        """A column as a list, or several as a list of tuples."""
        if isinstance(names, str):
            return self.table[names].to_pylist()
        return list(zip(*(self[name] for name in names), strict=True))

    @property
    def outcomes(self):
        """Each row's score, or the reason that it has none."""
        assert all((score is None) != (reason is None) for score, reason in self["score", "reason"])
        return [reason or score for score, reason in self["score", "reason"]]

    @property
    def labels(self):
        return [(*ids, one) for ids, one in zip(self["item_id", "grader_id", "dimension"], self.outcomes, strict=True)]


@pytest.fixture
def read(tmp_path):
    """Reads a path, or text, bytes or a list of JSON lines that it first saves under `name`."""

    def read(content, name="labels.csv", role="labels", dimensions=("tone", "accuracy"), known=(), **options):
        path = tmp_path / name
        if isinstance(content, list):
            path, content = path.with_suffix(".jsonl"), "\n".join(map(json.dumps, content))
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            path = content
        return Reading(read_file(path, path.name, Source(path=str(path), **options), role, dimensions, known))

    return read


@pytest.fixture
def refusal(read):
    """The message with which `read` refuses."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def workbook(tmp_path):
    """Saves sheets, given as lists of rows. `edit` may change the workbook first."""
    import openpyxl

    def workbook(sheets, edit=None, name="book.xlsx"):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook
