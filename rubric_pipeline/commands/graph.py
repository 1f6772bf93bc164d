"""The asset graph, loaded by name: it lives outside the library, which never imports Dagster."""

from importlib import import_module
from typing import Any


def graph() -> Any:
    """The module that executes the graph. Loading it takes most of a small run's time."""
    return import_module("rubric_pipeline.assets.execute")
