"""Writes a run's tables and files into a folder."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.tables.catalogue import columns_of
from rubric_pipeline.tables.declare import Tables, as_arrow
from rubric_pipeline.threads import together
from rubric_pipeline.warehouse.compact import compacted
from rubric_pipeline.warehouse.database import Connection, creating, literal

_COMPACT_FROM = 50_000
"""From this many rows, a table is stored as numbers, behind a view that looks up their texts."""


def write_run(folder: Path, key: str, tables: Tables, files: dict[str, bytes]) -> None:
    together(partial(_write_database, folder, key, tables), partial(_write_files, folder, files))


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _write_database(folder: Path, key: str, tables: Tables) -> None:
    run = tables["run"].iloc[0]
    with creating(folder, is_large=max(map(len, tables.values())) >= 10 * _COMPACT_FROM) as connection:
        connection.execute("BEGIN; CREATE SCHEMA stored")
        lookups = _Lookups(connection)
        for name, table in tables.items():
            _write_table(connection, lookups, key, name, table)
        _write_gated_scores(connection, key, run["run_id"], list(run["hold_reasons"]))
        connection.execute("COMMIT")


class _Lookups:
    """Tables from a number to its value. Columns that share their values, as item ids do, share one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._made: dict[str, pa.Array] = {}

    def of(self, values: pa.Array) -> str:
        name = next((name for name, made in self._made.items() if made.equals(values)), f"values_{len(self._made)}")
        if name not in self._made:
            self._made[name] = values
            numbered = pa.table({"code": np.arange(len(values), dtype=np.int32), "value": values})
            _create(self._connection, f"stored.{name}", "*", numbered)
        return f"stored.{name}"


def _write_table(connection: Connection, lookups: _Lookups, key: str, name: str, table: pd.DataFrame) -> None:
    types = {column: sql for column, sql, _ in columns_of(name)}
    if not len(table):
        connection.execute(f'CREATE TABLE "{name}" ({", ".join(f"{_quoted(c)} {sql}" for c, sql in types.items())})')
        return
    # A column that is the same in every row is no work for DuckDB if it is given as a constant.
    sources, stored, joins = {"config_key": literal(key)}, {}, []
    is_compact = len(table) >= _COMPACT_FROM
    for column, values in table.items():
        if pd.isna(values.array[:1]).all() and pd.isna(values.array).all():
            continue
        stored[column], sources[column] = as_arrow(values), f"own.{_quoted(column)}"
        if is_compact:
            stored[column], texts = compacted(stored[column])
            if texts is not None:
                joins.append(f"LEFT JOIN {lookups.of(texts)} AS of_{column} ON of_{column}.code = {sources[column]}")
                sources[column] = f"of_{column}.value"
    shown = ", ".join(f"{sources.get(column, 'NULL')}::{sql} AS {_quoted(column)}" for column, sql in types.items())
    if is_compact:
        _create(connection, f'stored."{name}"', "*", pa.table(stored))
        connection.execute(f'CREATE VIEW "{name}" AS SELECT {shown} FROM stored."{name}" AS own {" ".join(joins)}')
    else:
        _create(connection, _quoted(name), shown, pa.table(stored))


def _create(connection: Connection, name: str, columns: str, rows: pa.Table) -> None:
    connection.register("incoming", rows)
    connection.execute(f"CREATE TABLE {name} AS SELECT {columns} FROM incoming AS own")
    connection.unregister("incoming")


def _write_gated_scores(connection: Connection, key: str, run_id: str, hold_reasons: list[str]) -> None:
    """A held view must raise for every query, even one whose own filter or LIMIT 0 reads no row.

    So the error sits in the argument of a table function, which is evaluated when a query is bound. The view itself
    is bound when it is created, which is why the macro is harmless until then.
    """
    gate = ", range(release_gate())" if hold_reasons else ""
    if hold_reasons:
        connection.execute("CREATE MACRO release_gate() AS 1")
    connection.execute(
        f"CREATE VIEW gated_scores AS SELECT item_scores.*, {literal(run_id)} AS run_id FROM item_scores{gate} "
        "WHERE status IN ('accepted', 'rejected') AND NOT is_held_out"
    )
    if hold_reasons:
        message = "\n- ".join([f"Run {run_id} of {key} is held, so its scores are not fit to train on:", *hold_reasons])
        connection.execute(f"CREATE OR REPLACE MACRO release_gate() AS error({literal(message)})::BIGINT")


def _quoted(column: str) -> str:
    return f'"{column}"'
