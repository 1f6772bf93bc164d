"""An evidence file's rows, with the conditions of each settled."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from rubric_pipeline.arrays import Flags


@dataclass(frozen=True)
class EvidenceFile:
    file: str
    source_index: int
    """Which of `held_out.evidence`'s sources named the file."""
    table: pa.Table
    """As the reader gave it."""
    judge: pd.Categorical
    """Whose answer and verdict each row holds: a grader id, or "" where the evaluator names no model."""
    is_present_generator: Flags
    """Where False, the row's `generator_*` columns come from other conditions and must not count."""
    is_present_model: Flags
    """Where False, no column may count but `item_id`, `truth`, `slice` and `generator_*`."""
