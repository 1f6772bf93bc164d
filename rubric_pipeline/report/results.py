"""A run's tables, as plain rows for wording."""

import json
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rubric_pipeline.report.markup import unmarked
from rubric_pipeline.tables.calibration import FINDINGS
from rubric_pipeline.tables.declare import Tables, as_arrow

Row = SimpleNamespace


def arrow(column: pd.Series) -> pa.Array:
    """A column's plain values. A coded column costs its rows, however many categories it has."""
    values = as_arrow(column)
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def records_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows of plain values, with None for null."""
    if frame.empty:
        return []
    columns = {name: arrow(column).to_pylist() for name, column in frame.items()}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def rows_of(frame: pd.DataFrame) -> list[Row]:
    """All that users wrote reaches the page through here."""
    return [Row(**{name: _literal(value) for name, value in each.items()}) for each in records_of(frame)]


def _literal(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_literal, value))
    return unmarked(value) if isinstance(value, str) else value


class Results:
    """`results["agreement"]` is a small table's rows. Larger tables are cut down in `frames` first."""

    def __init__(self, tables: Tables, key: str) -> None:
        self.frames = tables
        self.key = key
        self._rows: dict[str, list[Row]] = {}
        self.run = self["run"][0]

    def __getitem__(self, name: str) -> list[Row]:
        if name not in self._rows:
            self._rows[name] = rows_of(self.frames[name])
        return self._rows[name]

    def where(self, name: str, /, **equal: object) -> list[Row]:
        return [row for row in self[name] if all(getattr(row, column) == value for column, value in equal.items())]

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The rows of `calibration` with a `finding` other than `good`, once for each, under their own index."""
        calibration = self.frames["calibration"]
        lists = arrow(calibration["findings"])
        found = calibration.take(pc.list_parent_indices(lists).to_numpy())
        found["finding"] = pd.Categorical.from_codes(pc.index_in(lists.flatten(), pa.array(FINDINGS)), FINDINGS)
        return found[found["finding"] != "good"]

    @cached_property
    def rules(self) -> dict[str, Any]:
        return {row.name: json.loads(row.value) for row in self["rules"]}

    def are_models(self, graders: list[str]) -> bool:
        return set(graders) <= {row.grader_id for row in self["models"]}

    def item_texts(self, items: list[str]) -> dict[str, str]:
        texts = self.frames["item_texts"]
        return {row.item_id: row.text for row in rows_of(texts[texts["item_id"].isin(items)])}

    @cached_property
    def confused_pairs(self) -> list[Row]:
        pairs = self.frames["anchor_pairs"]
        return rows_of(pairs[pairs["is_confused"]])
