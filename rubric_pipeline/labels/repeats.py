"""The same grader, item and dimension more than once."""

import numpy as np

from rubric_pipeline.arrays import Ints, starts_run
from rubric_pipeline.labels.columns import NO_TIME

KEPT, DUPLICATE, SUPERSEDED, CONFLICT = range(4)
OUTCOMES = (None, "duplicate", "superseded", "conflict")


def settle(cell: Ints, answer: Ints, time: Ints, preference: Ints, last_wins: bool) -> Ints:
    """Each row's outcome. Rows come sorted by `cell`, and within it in the order read.

    Equal answers collapse into the latest, or of those the highest `preference`. A later time wins. A row with no time
    cannot be ordered against any other, unless `last_wins`.
    """
    is_first = starts_run(cell)
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    contends = (time == NO_TIME) | (time == np.maximum.reduceat(time, starts)[group])
    last = np.maximum.reduceat(np.where(contends, np.arange(len(cell)), -1), starts)
    agrees = answer == answer[last][group]
    is_settled = (np.logical_and.reduceat(agrees | ~contends, starts) | last_wins)[group]

    outcome = np.where(is_settled, np.where(agrees, DUPLICATE, SUPERSEDED), np.where(contends, CONFLICT, SUPERSEDED))
    best = np.lexsort((-np.arange(len(cell)), preference, time, agrees, group))[np.append(starts[1:], len(cell)) - 1]
    outcome[best[is_settled[best]]] = KEPT
    return outcome
