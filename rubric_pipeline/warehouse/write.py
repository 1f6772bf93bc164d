"""Writes a run's tables and files into a folder."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rubric_pipeline.tables.catalogue import columns_of
from rubric_pipeline.tables.declare import Tables
from rubric_pipeline.warehouse.database import Connection, creating, literal

_COMPACT_FROM = 50_000
"""From this many rows, a table stores item ids as numbers, behind a view that looks them up."""


def write_run(folder: Path, key: str, tables: Tables, files: dict[str, str]) -> None:
    run = tables["run"].iloc[0]
    with creating(folder) as connection:
        connection.execute("BEGIN")
        items = tables["item_scores"]["item_id"].cat.categories
        if any(_is_compact(table, items) for table in tables.values()):
            numbered = pa.table({"item": np.arange(len(items), dtype=np.int32), "item_id": pa.array(items.array)})
            _create(connection, "stored_item_ids", "item, item_id::VARCHAR AS item_id", numbered)
        for name, table in tables.items():
            _write_table(connection, key, name, table, _is_compact(table, items))
        _write_gated_scores(connection, key, run["run_id"], list(run["hold_reasons"]))
        connection.execute("COMMIT")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="")


def _is_compact(table: pd.DataFrame, items: pd.Index) -> bool:
    ids = table.dtypes.get("item_id") if len(table) >= _COMPACT_FROM else None
    return isinstance(ids, pd.CategoricalDtype) and ids.categories.equals(items)


def _write_table(connection: Connection, key: str, name: str, table: pd.DataFrame, is_compact: bool) -> None:
    types = {column: sql for column, sql, _ in columns_of(name)}
    if not len(table):
        connection.execute(f'CREATE TABLE "{name}" ({", ".join(f"{_quoted(c)} {sql}" for c, sql in types.items())})')
        return
    arrays = {column: pa.array(values.array, from_pandas=True) for column, values in table.items()}
    stored = {column: array for column, array in arrays.items() if array.null_count < len(table)}
    # A column that is the same in every row is no work for DuckDB if it is given as a constant.
    sources = {"config_key": literal(key)} | {column: _quoted(column) for column in stored}
    shown = ", ".join(f"{sources.get(column, 'NULL')}::{sql} AS {_quoted(column)}" for column, sql in types.items())
    if is_compact:
        _create(connection, f"stored_{name}", "*", pa.table({"item": stored.pop("item_id").indices, **stored}))
        connection.execute(
            f'CREATE VIEW "{name}" AS SELECT {shown} FROM stored_{name} JOIN stored_item_ids USING (item)'
        )
    else:
        _create(connection, name, shown, pa.table(stored))


def _create(connection: Connection, name: str, columns: str, rows: pa.Table) -> None:
    connection.register("incoming", rows)
    connection.execute(f'CREATE TABLE "{name}" AS SELECT {columns} FROM incoming')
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
