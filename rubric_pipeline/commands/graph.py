"""The asset graph, loaded by name: it lives outside the library, which never imports Dagster."""

import gc
from functools import cache
from importlib import import_module
from typing import Any

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@cache
def graph() -> Any:
    """The module that executes the graph. Loading it takes most of a small run's time."""
    # Importing makes a million objects that live for ever. Left alone, the collector walks them again and again.
    gc.disable()
    try:
        return import_module("rubric_pipeline.assets.execute")
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
