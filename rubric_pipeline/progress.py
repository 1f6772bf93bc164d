"""Progress on standard error, shown only for work that takes a while."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

Step = TypeVar("Step")
_QUIET_SECONDS = 1


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def with_bar(steps: Sequence[Step], doing: str, unit: str) -> Iterable[Step]:
    """The steps, with a bar on a terminal once they have taken a second."""
    if len(steps) < 2:
        return steps
    from tqdm import tqdm

    return tqdm(steps, doing, unit=unit, delay=_QUIET_SECONDS, leave=False, disable=None)
