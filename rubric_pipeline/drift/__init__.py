"""Runs set against each other: what has moved since the earlier ones, and how any two differ."""
