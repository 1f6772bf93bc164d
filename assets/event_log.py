"""Dagster's SQLite event log, in the same files, for a command that logs a few hundred events in a second.

The stock class builds an engine, compiles its statement and flushes to disk for each event, and runs Alembic for each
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

_INDEX = "index"
_WAIT_SECONDS = 60
_HAND_OVERS = ("STEP_INPUT", "LOADED_INPUT", "STEP_OUTPUT", "HANDLED_OUTPUT")
"""Over half of a run's events. They serve to resume a run from stored results, and this graph stores none."""


class QuickEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        self._turn = RLock()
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

    @contextmanager
    def run_connection(self, run_id: str | None = None) -> Iterator[sqlalchemy.Connection]:
        with self._turn:
            shard = run_id or _INDEX
            if shard not in self._engines:
                self._engines[shard] = self._open(shard)
            with self._engines[shard].begin() as connection:
                yield connection

    def dispose(self) -> None:
        """Closing writes the log through to the files that the UI watches."""
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()

    def _open(self, shard: str) -> sqlalchemy.Engine:
        is_new = not Path(self.path_for_shard(shard)).exists()
        connection = sqlite3.connect(self.path_for_shard(shard), _WAIT_SECONDS, check_same_thread=False)
        # In this mode a crash may lose the last events, but cannot damage the file.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if is_new:
            connection.executescript(self._schema())
        return sqlalchemy.create_engine("sqlite://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool)

    def _schema(self) -> str:
        """A run's file has the same tables as the index."""
        with closing(sqlite3.connect(self.path_for_shard(_INDEX), _WAIT_SECONDS)) as index:
            statements = index.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'").fetchall()
            stamp = "SELECT 'INSERT INTO alembic_version VALUES (' || quote(version_num) || ')' FROM alembic_version"
            statements += index.execute(stamp).fetchall()
        return ";".join(["BEGIN", *(sql for (sql,) in statements), "COMMIT"])
