"""All the files of one role, read and laid end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints, narrowest
from rubric_pipeline.config.inputs import InputFile
from rubric_pipeline.config.source import Role
from rubric_pipeline.errors import InputError, Problems, refusal
from rubric_pipeline.labels.attribution import Attribution
from rubric_pipeline.labels.columns import NO_TIME, Coded, times_of
from rubric_pipeline.labels.hashes import Part, hash_rows
from rubric_pipeline.labels.meaning import Meanings
from rubric_pipeline.labels.segments import Prints
from rubric_pipeline.progress import with_bar
from rubric_pipeline.readers.read import read_file
from rubric_pipeline.readers.rows import FileRows
from rubric_pipeline.records.plan import Plan
from rubric_pipeline.records.store import Addition
from rubric_pipeline.threads import in_threads


@dataclass(frozen=True)
class ReadFile:
    input: InputFile
    digest: str
    understood: FileRows
    """How it was read. The rows themselves are in the sheaf."""
    rows: slice


@dataclass(frozen=True)
class Attributed:
    standings: list[Ints]
    """Each row's Standing, by each of the meanings asked about."""
    additions: list[Addition] = field(default_factory=list)
    keys_set_aside: list[str] = field(default_factory=list)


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

    def attribute(
        self,
        identity: Sequence[Part],
        content: Sequence[Part],
        time: Ints,
        sorted_by: Sequence[Coded],
        kind: Ints,
        meanings: Sequence[Meanings],
        is_blank: Flags | None = None,
    ) -> Attributed:
        """The first of `meanings` decides what is ambiguous. A blank row has no conditions until it is filled in."""
        found = Attributed([np.zeros(self.n_rows, np.int8) for _ in meanings])
        n_dimensions = len(meanings[0].history.present.wording)
        with Problems() as problems:
            for file in self.files:
                rows: Any = file.rows
                if is_blank is not None and is_blank[rows].any():
                    rows = np.flatnonzero(~is_blank[rows]) + rows.start
                own = time[rows]
                start = np.where(own == NO_TIME, 0, own) if own.max(initial=NO_TIME) != NO_TIME else None
                about = hash_rows(identity, rows, start)
                sort_keys = partial(_sort_keys, time, sorted_by, rows)
                prints = Prints(about, hash_rows(content, rows, about), own, sort_keys, n_dimensions)
                with problems.gather():
                    refuse = partial(self._refusal_among, rows)
                    attribution = Attribution(file.input, file.digest, prints, kind[rows], refuse, meanings[0])
                    for standing, meaning in zip(found.standings, meanings, strict=True):
                        standing[rows] = attribution.standing(meaning)
                    found.additions.extend(attribution.additions())
                    found.keys_set_aside.extend(attribution.keys_set_aside())
        return found

    def _refusal_among(self, rows: slice | Ints, marked: Flags, message: str, remedy: str) -> InputError:
        first = int(marked.argmax())
        return self.refusal(rows.start + first if isinstance(rows, slice) else int(rows[first]), message, remedy)


def combinations(columns: Sequence[Coded]) -> tuple[Ints, list[tuple[str | None, ...]]]:
    """The distinct combinations of the columns' values, and each row's position among them."""
    codes = np.zeros(len(columns[0].codes), np.int8)
    found: list[tuple[str | None, ...]] = [()]
    for column in columns:
        values = [None, *column.listed]
        if len(values) == 1:
            found = [(*before, None) for before in found]
            continue
        joined = pa.array(codes.astype(narrowest(len(found) * len(values))) * len(values) + column.codes + 1)
        encoded = joined.dictionary_encode()
        seen = encoded.dictionary.to_numpy()
        codes = encoded.indices.to_numpy().astype(narrowest(len(seen)))
        found = [(*found[code // len(values)], values[code % len(values)]) for code in seen.tolist()]
    return codes, found


def _sort_keys(time: Ints, columns: Sequence[Coded], rows: slice | Ints) -> Iterator[Ints]:
    if time[rows].max() != NO_TIME:
        yield time[rows]
    for column in columns:
        yield column.spread(pc.rank(column.values).to_numpy(), 0, rows)


def _dimension_keys(plan: Plan) -> list[str]:
    """Former keys are known too, so that the column of a removed dimension is still read, and set aside."""
    history = plan.history
    return list(dict.fromkeys(key for each in [history.present, *history.of_this_rubric] for key in each.wording))
