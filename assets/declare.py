"""What all the graph's assets have in common."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from rubric_pipeline.tables.catalogue import SCHEMAS, columns_of
from rubric_pipeline.tables.declare import Tables

from .partitions import CONFIGURATIONS


def step(group: str, table: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """A partitioned asset. One that has a table's name takes that table's columns and says what a row is."""

    def declare(compute: Callable[..., Any]) -> dg.AssetsDefinition:
        name, metadata, description = table or compute.__name__, {}, compute.__doc__
        if name in SCHEMAS:
            metadata["dagster/column_schema"] = dg.TableSchema([dg.TableColumn(*each) for each in columns_of(name)])
            description = description if table else f"{SCHEMAS[name].description} {description}"
        return dg.asset(
            compute,
            partitions_def=CONFIGURATIONS,
            group_name=group,
            description=description,
            metadata=metadata,
            kinds={"duckdb"} if name in SCHEMAS else {"python"},
            **options,
        )

    return declare


def counted(result: Any, tables: Tables, name: str, **metadata: Any) -> dg.Output[Any]:
    """The result, with the row count of the asset's table and of the others that the step made."""
    others = {other: len(table) for other, table in tables.items() if other != name}
    return dg.Output(
        result, metadata={"dagster/row_count": len(tables.get(name, ())), "other rows": others, **metadata}
    )
