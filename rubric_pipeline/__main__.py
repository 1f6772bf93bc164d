"""The command line as a process of its own."""

import atexit
import os
import sys
from contextlib import suppress


def run() -> None:
    # The work is already shared among threads, and OpenBLAS's own would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    statuses: list[int] = []
    atexit.register(_leave, statuses)
    from rubric_pipeline.commands.main import main

    try:
        main()
    except SystemExit as ending:
        statuses += [ending.code] if isinstance(ending.code, int) else []
        raise


def _leave(statuses: list[int]) -> None:
    """Runs after every other exit handler. Unloading the libraries would add a twentieth to a small run."""
    for status in statuses:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)


if __name__ == "__main__":
    run()
