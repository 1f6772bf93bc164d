"""Consensus, gates, item scores and the adjudication queue."""
