"""Measures the people and models that grade training data."""

from typing import TYPE_CHECKING, Any

from rubric_pipeline.errors import HeldError, InputError

if TYPE_CHECKING:
    from rubric_pipeline.warehouse.gated import read_gated_scores

__all__ = ["HeldError", "InputError", "read_gated_scores"]


def __getattr__(name: str) -> Any:
    """DuckDB is loaded on first use, so that commands that do not need it start at once."""
    if name != "read_gated_scores":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rubric_pipeline.warehouse.gated import read_gated_scores

    return read_gated_scores
