"""The conditions of all a role's rows, settled a file at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rubric_pipeline.arrays import Flags, Ints
from rubric_pipeline.errors import InputError, Problems
from rubric_pipeline.labels.attribution import Attribution
from rubric_pipeline.labels.columns import NO_TIME, Coded
from rubric_pipeline.labels.hashes import Part, hash_rows
from rubric_pipeline.labels.meaning import Meanings
from rubric_pipeline.labels.segments import Prints
from rubric_pipeline.labels.sheaf import Sheaf
from rubric_pipeline.records.store import Addition


@dataclass(frozen=True)
class Attributed:
    standings: list[Ints]
    """Each row's Standing, by each of the meanings asked about."""
    additions: list[Addition] = field(default_factory=list)
    keys_set_aside: list[str] = field(default_factory=list)


def attribute(
    sheaf: Sheaf,
    identity: Sequence[Part],
    content: Sequence[Part],
    time: Ints,
    sorted_by: Sequence[Coded],
    kind: Ints,
    meanings: Sequence[Meanings],
    is_blank: Flags | None = None,
) -> Attributed:
    """The first of `meanings` decides what is ambiguous. A blank row has no conditions until it is filled in."""
    found = Attributed([np.zeros(sheaf.n_rows, np.int8) for _ in meanings])
    n_dimensions = len(meanings[0].history.present.wording)
    with Problems() as problems:
        for file in sheaf.files:
            rows: Any = file.rows
            if is_blank is not None and is_blank[rows].any():
                rows = np.flatnonzero(~is_blank[rows]) + rows.start
            own = time[rows]
            start = np.where(own == NO_TIME, 0, own) if own.max(initial=NO_TIME) != NO_TIME else None
            about = hash_rows(identity, rows, start)
            sort_keys = partial(_sort_keys, time, sorted_by, rows)
            prints = Prints(about, hash_rows(content, rows, about), own, sort_keys, n_dimensions)
            with problems.gather():
                refuse = partial(_refusal_among, sheaf, rows)
                attribution = Attribution(file.input, file.digest, prints, kind[rows], refuse, meanings[0])
                for standing, meaning in zip(found.standings, meanings, strict=True):
                    standing[rows] = attribution.standing(meaning)
                found.additions.extend(attribution.additions())
                found.keys_set_aside.extend(attribution.keys_set_aside())
    return found


def _refusal_among(sheaf: Sheaf, rows: slice | Ints, marked: Flags, message: str, remedy: str) -> InputError:
    first = int(marked.argmax())
    return sheaf.refusal(rows.start + first if isinstance(rows, slice) else int(rows[first]), message, remedy)


def _sort_keys(time: Ints, columns: Sequence[Coded], rows: slice | Ints) -> Iterator[Ints]:
    if time[rows].max() != NO_TIME:
        yield time[rows]
    for column in columns:
        yield column.spread(pc.rank(column.values).to_numpy(), 0, rows)
