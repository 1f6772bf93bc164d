"""The Dagster graph. Wiring only: the logic is in the library."""
