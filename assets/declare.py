"""What all the graph's assets have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import isgeneratorfunction
from typing import Any

import dagster as dg

from rubric_pipeline.errors import InputError
from rubric_pipeline.tables.catalogue import SCHEMAS, columns_of
from rubric_pipeline.tables.declare import Tables

from .partitions import CONFIGURATIONS


class Refusal(dg.Failure, InputError):
    """Bad input, as Dagster's UI shows a failure that is no crash. The command line still knows it as its own."""

    def __init__(self, error: InputError) -> None:
        super().__init__(str(error), allow_retries=False)
        self.problems = error.problems


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Refusal(error) from None


def step(group: str, table: str | None = None, **options: Any) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """A partitioned asset. One that has a table's name takes that table's columns and says what a row is."""

    def declare(compute: Callable[..., Any]) -> dg.AssetsDefinition:
        name, metadata, description = table or compute.__name__, {}, compute.__doc__
        if name in SCHEMAS:
            metadata["dagster/column_schema"] = dg.TableSchema([dg.TableColumn(*each) for each in columns_of(name)])
            description = description if table else f"{SCHEMAS[name].description} {description}"
        return dg.asset(
            # Dagster tells a generator by its function, which a wrapper would hide.
            compute if isgeneratorfunction(compute) else refusing()(compute),
            partitions_def=CONFIGURATIONS,
            group_name=group,
            description=description,
            metadata=metadata,
            kinds={"duckdb"} if name in SCHEMAS else {"python"},
            **options,
        )

    return declare


def with_counts(result: Any, tables: Tables, name: str, **metadata: Any) -> dg.Output[Any]:
    """The result, with the row count of the asset's table and of the others that the step made."""
    others = {other: len(table) for other, table in tables.items() if other != name}
    return dg.Output(
        result, metadata={"dagster/row_count": len(tables.get(name, ())), "other rows": others, **metadata}
    )
