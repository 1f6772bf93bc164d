"""Rows of ground truth or decisions that an earlier run of the key had, and this one lacks."""

import numpy as np

from rubric_pipeline.labels.hashes import Hashes, decode, distinct, encode, is_among
from rubric_pipeline.records.entries import RowsSeen
from rubric_pipeline.records.history import History
from rubric_pipeline.records.store import Addition

ROWS_RECORDED = 10_000
"""Up to this many, every row is watched. Beyond it, their number and a sample of this size are."""


def lost_rows(history: History, present: dict[str, Hashes]) -> tuple[dict[str, int], list[Addition]]:
    """At least how many rows each role has lost, and the records to add. `present` holds sorted, distinct hashes."""
    key = history.present.key
    suffix = key.removeprefix(history.configuration.name)
    entries = [entry for name in history.names for entry in history.records.rows_seen(name + suffix)]
    lost, additions = {}, []
    for role, hashes in present.items():
        own = [entry for entry in entries if entry.role == role]
        seen = distinct(np.concatenate([hashes[:0], *(decode(entry.hashes) for entry in own)]))
        most = max((entry.n for entry in own), default=0)
        lost[role] = max(int((~is_among(seen, hashes)).sum()), most - len(hashes))
        watched = hashes[:ROWS_RECORDED]
        new = watched[~is_among(watched, seen)]
        if len(new) or len(hashes) > most:
            additions.append(Addition(f"rows/{key}", RowsSeen(role=role, n=len(hashes), hashes=encode(new))))
    return lost, additions
