"""What the benchmarks' command lines share."""

import argparse
import secrets
from collections.abc import Iterable

SEED = secrets.randbelow(10**6)
"""A fresh one for each run, so that nothing is tuned to it."""


def options_for(usage: str, sections: Iterable[str], **counts: int) -> argparse.Namespace:
    """The sections to run, a seed, and an option for each of `counts`, which gives its default."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", default=list(sections), help="default: all")
    parser.add_argument("--seed", type=int, default=SEED, help="default: a fresh one")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    return parser.parse_args()
