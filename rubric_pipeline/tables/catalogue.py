"""All the declared tables, in the order of the data dictionary."""

import pandera.pandas as pandera

from rubric_pipeline.tables import (
    agreement,
    anchors,
    calibration,
    configuration,
    drift,
    evidence,
    labels,
    release,
    scores,
)
from rubric_pipeline.tables.declare import Tables, frame

AREAS = (release, scores, agreement, anchors, calibration, drift, evidence, labels, configuration)
SCHEMAS = {
    str(each.name): each for area in AREAS for each in vars(area).values() if isinstance(each, pandera.DataFrameSchema)
}


def complete(tables: Tables) -> Tables:
    """Every declared table, empty where no step made it."""
    return {name: tables[name] if name in tables else frame(schema) for name, schema in SCHEMAS.items()}


def columns_of(name: str) -> list[tuple[str, str, str]]:
    """Each published column's name, SQL type and description."""
    own = [(key, (each.metadata or {})["sql"], each.description or "") for key, each in SCHEMAS[name].columns.items()]
    return [("config_key", "VARCHAR", "The key of the configuration that this row was computed under."), *own]
