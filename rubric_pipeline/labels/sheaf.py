"""All the files of one role, read and laid end to end."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Ints
from rubric_pipeline.config.inputs import InputFile
from rubric_pipeline.config.source import Role
from rubric_pipeline.errors import InputError, Problems, refusal
from rubric_pipeline.labels.columns import Coded, times_of
from rubric_pipeline.progress import with_bar
from rubric_pipeline.readers.read import read_file
from rubric_pipeline.readers.rows import FileRows
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.threads import in_threads


@dataclass(frozen=True)
class ReadFile:
    input: InputFile
    digest: str
    understood: FileRows
    """How it was read. The rows themselves are in the sheaf."""
    rows: slice


class Sheaf:
    def __init__(self, plan: Plan, role: Role) -> None:
        self.role = role
        self.files: list[ReadFile] = []
        self.tables: list[pa.Table] = []
        evaluator = plan.configuration.evaluator
        dimensions, graders = _dimension_keys(plan), [*evaluator.models, *evaluator.graders]
        inputs = [pair for pair in zip(plan.files, plan.digests, strict=True) if pair[0].role == role]
        self.n_rows = 0
        with Problems() as problems:
            for file, digest in with_bar(inputs, f"reading {role}", "file"):
                with problems.gather():
                    read = read_file(file.path, file.shown, file.source, role, dimensions, graders)
                    file.confirm_unchanged()
                    rows = slice(self.n_rows, self.n_rows + len(read.table))
                    self.files.append(ReadFile(file, digest, replace(read, table=pa.table({})), rows))
                    self.tables.append(read.table)
                    self.n_rows = rows.stop
        self._lines = pa.chunked_array([chunk for table in self.tables for chunk in table["line"].chunks], pa.int32())

    def columns(self, *names: str) -> list[Coded]:
        return list(in_threads(partial(Coded.of, self.tables), names))

    def lines_of(self, rows: Ints) -> Ints:
        return self._lines.take(rows).to_numpy()

    def refusal(self, row: int, message: str, remedy: str) -> InputError:
        return refusal(self.file_of(np.array([row]))[0], message, remedy, self._lines[row].as_py())

    def times(self, name: str) -> Ints:
        return times_of(self.tables, name)

    def file_of(self, rows: Ints) -> pd.Categorical:
        codes, names = pd.factorize(pd.Index([file.input.shown for file in self.files], dtype="str"))
        ends = [file.rows.stop for file in self.files]
        return pd.Categorical.from_codes(codes[np.searchsorted(ends, rows, side="right")], names, validate=False)


def _dimension_keys(plan: Plan) -> list[str]:
    """Former keys are known too, so that the column of a removed dimension is still read, and set aside."""
    history = plan.history
    return list(dict.fromkeys(key for each in [history.present, *history.of_this_rubric] for key in each.wording))
