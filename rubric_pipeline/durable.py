"""Writes that survive a crash: a reader sees all of one, or none of it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"
"""Ends the name of anything that is still being written."""


def sync(path: Path) -> None:
    """Flushes a file, or a folder's list of names, to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Waits for the lock file at `path`, which is freed when its holder ends, however that happens."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        yield


def is_locked(path: Path) -> bool:
    from filelock import FileLock, Timeout

    if not path.parent.is_dir():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def partial_for(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")


def write_whole(path: Path, text: str, staging: Path | None = None) -> None:
    """Writes `text` under another name, in `staging` if given, and renames it to `path`."""
    partial = partial_for(staging / path.name if staging else path)
    try:
        partial.write_text(text, encoding="utf-8")
        sync(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
