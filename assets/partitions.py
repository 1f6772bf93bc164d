"""One partition for each frozen evaluator configuration, so that two are never pooled."""

import dagster as dg

CONFIGURATIONS = dg.DynamicPartitionsDefinition(name="configuration")
