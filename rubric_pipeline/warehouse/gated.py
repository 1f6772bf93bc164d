"""Gated scores, for training jobs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rubric_pipeline.config.project import Project
from rubric_pipeline.durable import partial_for
from rubric_pipeline.errors import HeldError, Problem, refusal
from rubric_pipeline.spreadsheet import FORMULA, GUARDED
from rubric_pipeline.warehouse.database import Connection, literal, reading
from rubric_pipeline.warehouse.layout import find_run

if TYPE_CHECKING:
    import pandas as pd

_INPUTS = "SELECT file FROM inputs"
_IN_ORDER = "SELECT * FROM gated_scores ORDER BY item_id"
_AS_TEXT = ", ".join(
    f"regexp_replace({name}, {literal(FORMULA)}, {literal(GUARDED)}) AS {name}" for name in ("item_id", "slice")
)
_FOR_SPREADSHEETS = (
    f"SELECT * REPLACE ({_AS_TEXT}, to_json(gates) AS gates) FROM gated_scores ORDER BY gated_scores.item_id"
)
EXPORTS = {
    ".parquet": (_IN_ORDER, "parquet"),
    ".jsonl": (_IN_ORDER, "json"),
    ".csv": (_FOR_SPREADSHEETS, "csv, HEADER"),
}


def read_gated_scores(name: str, project: str | os.PathLike[str] = ".", run: str | None = None) -> "pd.DataFrame":
    """The scores of evaluator `name` that are fit to train on, each row with its `config_key` and `run_id`.

    `run` pins a run by its id, or a key's latest run; otherwise the current run is read. Raises HeldError, with the
    reasons, if the run is held.
    """
    with _released(Project.at(project), name, run) as connection:
        return connection.execute(_IN_ORDER).df()


def export_gated_scores(project: Project, name: str, run: str | None, out: Path) -> int:
    """Writes the file whole, in the format that its name ends in, and returns how many rows it has."""
    if out.resolve().is_relative_to(project.warehouse.resolve()):
        raise refusal(out, "nothing but a run may write in warehouse/.", "Name a file outside it.")
    query, options = EXPORTS[out.suffix.lower()]
    with _released(project, name, run) as connection:
        if any(project.path(file).resolve() == out.resolve() for (file,) in connection.execute(_INPUTS).fetchall()):
            raise refusal(out, "this is one of the evaluator's inputs.", "Name another file.")
        out.parent.mkdir(parents=True, exist_ok=True)
        partial = partial_for(out.absolute())
        try:
            copy = f"COPY ({query}) TO {literal(str(partial))} (FORMAT {options})"
            ((n_rows,),) = connection.execute(copy).fetchall()
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    return int(n_rows)


@contextmanager
def _released(project: Project, name: str, run: str | None) -> Iterator[Connection]:
    folder = find_run(project, name, run)
    with reading(folder) as connection:
        if reasons := connection.execute("SELECT hold_reasons FROM run").fetchall()[0][0]:
            message = "this run is held, so its scores are not fit to train on." + "".join(f"\n- {r}" for r in reasons)
            remedy = f"\nLift the holds, or accept them with `rubric-pipeline sign-off {name} --by WHO --reason TEXT`."
            raise HeldError(Problem(project.shown(folder), message, remedy))
        yield connection
