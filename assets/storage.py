"""Dagster's SQLite storage, in the same files, for a command that logs a few hundred events in a second.

The stock classes build an engine, compile their statement and flush to disk for each event, and run Alembic for each
run. That takes several times as long as all of a small run's own work.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

import sqlalchemy
from dagster import EventLogEntry
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.runs import SqliteRunStorage

_INDEX = "index"
_WAIT_SECONDS = 60
_HAND_OVERS = ("STEP_INPUT", "LOADED_INPUT", "STEP_OUTPUT", "HANDLED_OUTPUT")
"""Over half of a run's events. They serve to resume a run from stored results, and this graph stores none."""


class _OpenFile:
    """One connection, kept until the command ends."""

    def __init__(self, path: str, script: str = "") -> None:
        connection = sqlite3.connect(path, _WAIT_SECONDS, check_same_thread=False)
        # In this mode a crash may lose the last events, but cannot damage the file.
        connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {script}")
        self._engine = sqlalchemy.create_engine(
            "sqlite://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool
        )
        self._turn = RLock()

    @contextmanager
    def transaction(self) -> Iterator[sqlalchemy.Connection]:
        with self._turn, self._engine.begin() as connection:
            yield connection

    def close(self) -> None:
        """Closing writes the log through to the file that the UI watches."""
        self._engine.dispose()


class QuickRunStorage(SqliteRunStorage):
    def __init__(self, conn_string: str, inst_data: Any = None) -> None:
        super().__init__(conn_string, inst_data)
        self._file = _OpenFile(conn_string.removeprefix("sqlite:///"))

    @classmethod
    def at(cls, base_dir: str) -> SqliteRunStorage:
        """`from_local` makes the tables, and loads every Alembic migration even when they are there."""
        file = Path(base_dir) / "runs.db"
        return cls(f"sqlite:///{file}") if file.exists() else cls.from_local(base_dir)

    def connect(self) -> Any:
        return self._file.transaction()

    def dispose(self) -> None:
        self._file.close()


class QuickEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str) -> None:
        self._files: dict[str, _OpenFile] = {}
        self._has_table = cache(super().has_table)
        self._has_partition = cache(super().has_dynamic_partition)
        super().__init__(base_dir)

    def has_table(self, table_name: str) -> bool:
        return self._has_table(table_name)

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        """Asked for each input of each step. The command has added its partition before it is first asked."""
        return self._has_partition(partitions_def_name, partition_key)

    def store_event(self, event: EventLogEntry) -> None:
        if not (event.dagster_event and event.dagster_event.event_type_value in _HAND_OVERS):
            super().store_event(event)

    def index_connection(self) -> Any:
        return self.run_connection(_INDEX)

    def run_connection(self, run_id: str | None = None) -> Any:
        if (shard := run_id or _INDEX) not in self._files:
            path = self.path_for_shard(shard)
            self._files[shard] = _OpenFile(path, "" if Path(path).exists() else self._schema())
        return self._files[shard].transaction()

    def dispose(self) -> None:
        while self._files:
            self._files.popitem()[1].close()
        super().dispose()

    def _schema(self) -> str:
        """A run's file has the same tables as the index."""
        with closing(sqlite3.connect(self.path_for_shard(_INDEX), _WAIT_SECONDS)) as index:
            statements = index.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'").fetchall()
            stamp = "SELECT 'INSERT INTO alembic_version VALUES (' || quote(version_num) || ')' FROM alembic_version"
            statements += index.execute(stamp).fetchall()
        return ";".join(["BEGIN", *(sql for (sql,) in statements), "COMMIT"])
