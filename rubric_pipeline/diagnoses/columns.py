"""Joining each dimension's columns into those of one table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def stacked(by_dimension: Mapping[str, Mapping[str, np.ndarray]]) -> dict[str, Any]:
    """Each column with the dimensions one after another, and a `dimension` column that tells them apart."""
    parts = list(by_dimension.values())
    lengths = [len(next(iter(part.values()))) for part in parts]
    dimension = pd.Categorical.from_codes(np.repeat(np.arange(len(parts)), lengths), list(by_dimension))
    return {"dimension": dimension} | {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
