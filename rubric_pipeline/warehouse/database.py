"""The one place where a warehouse file is opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from rubric_pipeline.errors import refusal
from rubric_pipeline.warehouse.layout import DATABASE

FORMAT_VERSION = 1

Connection = duckdb.DuckDBPyConnection


def literal(text: str) -> str:
    """Text as an SQL literal, for the statements that take no parameters."""
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


@contextmanager
def reading(folder: Path) -> Iterator[Connection]:
    """A run's tables. Readers never wait for a run, and keep the snapshot that they opened."""
    with _attached(folder, "READ_ONLY") as connection:
        yield connection


@contextmanager
def creating(folder: Path, is_large: bool) -> Iterator[Connection]:
    """A new file, in the storage format that DuckDB 1.1 opens.

    Small blocks make a small file ten times smaller, but DuckDB packs no numbers in them. No log is kept, since
    a file that is cut short is never published.
    """
    options = f"STORAGE_VERSION 'v1.0.0', BLOCK_SIZE {2**18 if is_large else 2**14}, RECOVERY_MODE 'no_wal_writes'"
    with _attached(folder, options) as connection:
        if not is_large:
            connection.execute("SET threads = 1")  # Handing out many small tables costs more than it saves.
        yield connection
        # Closing would also checkpoint, but would swallow the error of a full disk.
        connection.execute("CHECKPOINT results")


@contextmanager
def _attached(folder: Path, options: str) -> Iterator[Connection]:
    settings = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false", "temp_directory": ""}
    try:
        with duckdb.connect(config={**settings}) as connection:
            connection.execute(f"ATTACH {literal(str(folder / DATABASE))} AS results ({options}); USE results")
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        remedy = "Check the disk's free space and permissions, and that no program has the file open for writing."
        raise refusal(folder / DATABASE, f"DuckDB failed ({str(error).splitlines()[0]}).", remedy) from None
