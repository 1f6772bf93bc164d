"""The records/ folder: one small JSON file for each entry, so that it is append-only and merges in git."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from rubric_pipeline.config.conditions import Conditions
from rubric_pipeline.digests import digest_of
from rubric_pipeline.durable import PARTIAL, locked, sync, write_whole
from rubric_pipeline.errors import refusal
from rubric_pipeline.records.entries import (
    Assignment,
    CarryOver,
    KeyChange,
    Reading,
    Registration,
    RowsSeen,
    RunRecord,
    SignOff,
    now,
)

Stored = TypeVar("Stored", bound=BaseModel)


@dataclass(frozen=True)
class Addition:
    """An entry that is waiting to be written, and the folder in records/ that it goes to."""

    folder: str
    entry: BaseModel
    tag: str = ""
    """Ends the file's name, so that the entry can be found without opening any other."""


def conditions_added(conditions: Conditions) -> Addition:
    return Addition("configurations", conditions, conditions.key)


def reading_added(reading: Reading) -> Addition:
    return Addition("files", reading, f"{reading.n_rows}-{reading.place}-{reading.rows}")


class Records:
    """A project's records as they stood when first asked for. With no folder, nothing is remembered."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._opened: dict[tuple[str, str], Any] = {}

    @cached_property
    def conditions(self) -> dict[str, Conditions]:
        """The conditions of every recorded key, oldest first."""
        return {each.key: each for each in self._all("configurations", Conditions)}

    @cached_property
    def carry_overs(self) -> list[CarryOver]:
        return self._all("carry-overs", CarryOver)

    @cached_property
    def assignments(self) -> list[Assignment]:
        return self._all("assignments", Assignment)

    def evaluator_names(self) -> list[str]:
        return self._names("keys", suffix="")

    def key_changes(self, name: str) -> list[KeyChange]:
        return self._all(f"keys/{name}", KeyChange)

    def registrations(self, name: str) -> list[Registration]:
        return self._all(f"rules/{name}", Registration)

    def sign_offs(self, name: str) -> list[SignOff]:
        return self._all(f"sign-offs/{name}", SignOff)

    def rows_seen(self, key: str) -> list[RowsSeen]:
        return self._all(f"rows/{key}", RowsSeen)

    def last_run(self, key: str) -> RunRecord | None:
        names = self._names(f"runs/{key}")
        return self._read(f"runs/{key}", names[-1], RunRecord) if names else None

    def reading_at(self, place: str) -> Reading | None:
        """The last reading of a place."""
        return self._reading(self._reading_names[0].get(place))

    def reading_of(self, rows: str) -> Reading | None:
        """The last reading, of any file, that had exactly these rows."""
        return self._reading(self._reading_names[1].get(rows))

    @cached_property
    def last_readings(self) -> list[Reading]:
        """The last reading of each place, newest first."""
        names = sorted(self._reading_names[0].values(), reverse=True)
        return [self._read("files", name, Reading) for name in names]

    def readings_of_size(self, above: int, below: int) -> list[Reading]:
        """The readings, of any file and any time, with a number of rows in between. Largest first."""
        sizes = self._reading_sizes
        names = (name for name, n in sizes.items() if above < n < below)
        return [self._read("files", name, Reading) for name in sorted(names, key=lambda n: (sizes[n], n), reverse=True)]

    def append(self, additions: Iterable[Addition]) -> None:
        """Writes the entries, a folder at a time in the order given, so that none is on disk before those it names."""
        assert self._folder is not None
        by_folder: dict[str, list[Addition]] = {}
        for addition in additions:
            if not (isinstance(addition.entry, Conditions) and addition.entry.key in self.conditions):
                by_folder.setdefault(addition.folder, []).append(addition)
        if by_folder:
            # The lock lies in the warehouse, which git ignores.
            with locked(self._folder.with_name("warehouse") / ".records.lock"):
                self._write(self._folder, by_folder)

    def _write(self, root: Path, by_folder: dict[str, list[Addition]]) -> None:
        for leftover in root.glob(f".*{PARTIAL}"):
            leftover.unlink()
        for name, entries in by_folder.items():
            folder = root / name
            folder.mkdir(parents=True, exist_ok=True)
            stamp = self._stamp_after(name)
            texts = [each.entry.model_dump_json(indent=1) + "\n" for each in entries]
            paths = [folder / f"{stamp}-{e.tag or digest_of(t)[:8]}.json" for e, t in zip(entries, texts, strict=True)]
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(write_whole, paths, texts, [root] * len(paths)))
            sync(folder)

    def _stamp_after(self, folder: str) -> int:
        """The time as digits. Names must sort in the order written, even if this machine's clock is behind."""
        last = max(self._names(folder), default="0").partition("-")[0]
        return max(int(f"{now():%Y%m%d%H%M%S%f}"), int(last) + 1 if last.isdigit() else 0)

    @cached_property
    def _reading_names(self) -> tuple[dict[str, str], dict[str, str]]:
        """The name of the last reading for each place, and for each digest of rows."""
        tags = {name: name.removesuffix(".json").split("-") for name in self._reading_sizes}
        return {tag[2]: name for name, tag in tags.items()}, {tag[3]: name for name, tag in tags.items()}

    @cached_property
    def _reading_sizes(self) -> dict[str, int]:
        return {name: int(name.split("-")[1]) for name in self._names("files")}

    def _reading(self, name: str | None) -> Reading | None:
        return self._read("files", name, Reading) if name else None

    def _names(self, folder: str, suffix: str = ".json") -> list[str]:
        if self._folder is None or not (self._folder / folder).is_dir():
            return []
        names = os.listdir(self._folder / folder)  # noqa: PTH208
        return sorted(name for name in names if name.endswith(suffix) and not name.startswith("."))

    def _all(self, folder: str, kind: type[Stored]) -> list[Stored]:
        return [self._read(folder, name, kind) for name in self._names(folder)]

    def _read(self, folder: str, name: str, kind: type[Stored]) -> Stored:
        assert self._folder is not None
        try:
            if (folder, name) not in self._opened:
                self._opened[folder, name] = kind.model_validate_json((self._folder / folder / name).read_bytes())
            return self._opened[folder, name]
        except ValidationError:
            remedy = "Restore it from version control: records are never edited by hand."
            raise refusal(f"records/{folder}/{name}", "this record is damaged.", remedy) from None
