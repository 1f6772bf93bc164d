"""Work shared among a few threads. NumPy, Arrow and hashlib let go of the interpreter while they work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")

_THREADS = min(os.cpu_count() or 1, 4)
"""Each holds a part's temporary arrays, so more would cost memory for little."""


def in_threads(work: Callable[[Given], Made], parts: Iterable[Given]) -> Iterator[Made]:
    """`map`, on a few threads, with only a few parts in memory. A single part starts no thread."""
    parts = iter(parts)
    first = list(islice(parts, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Made]] = deque()
        for part in chain(first, parts):
            running.append(pool.submit(work, part))
            if len(running) > _THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def together(here: Callable[[], Given], beside: Callable[[], Made]) -> tuple[Given, Made]:
    """Does two things at once. The first stays in this thread, where Ctrl-C can reach it."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(beside)
        return here(), running.result()


def for_each(work: Callable[[Given], Made], parts: Mapping[str, Given]) -> dict[str, Made]:
    """The work done on each value, under the same keys."""
    return dict(zip(parts, in_threads(work, parts.values()), strict=True))
