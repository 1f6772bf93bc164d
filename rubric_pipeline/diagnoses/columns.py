"""Joining each dimension's columns into those of one table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def stacked(by_dimension: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Each column with the dimensions one after another, and a `dimension` column that tells them apart."""
    parts = list(by_dimension.values())
    lengths = [len(next(iter(part.values()))) for part in parts]
    dimension = pd.Categorical.from_codes(np.repeat(np.arange(len(parts)), lengths), list(by_dimension))
    return {"dimension": dimension} | {name: _joined([part[name] for part in parts]) for name in parts[0]}


def _joined(columns: list[Any]) -> Any:
    return pa.concat_arrays(columns) if isinstance(columns[0], pa.Array) else np.concatenate(columns)
