"""Lists in a sentence, cut to a length that can be read."""

from collections.abc import Iterable
from itertools import islice


def listed(entries: Iterable[str], limit: int = 4) -> str:
    """Such as "a, b and c", or "a, b, c and 7 more"."""
    shown = list(entries)
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def listed_names(names: Iterable[str], limit: int = 12) -> str:
    """Names from a file, such as its headers, for a message."""
    return listed((f"`{name[:40]}`" if name.isprintable() else repr(name[:40]) for name in names), limit)


def examples(ids: Iterable[object]) -> str:
    """The first few ids, in quotes, which show any space around them."""
    return ", ".join(f'"{each}"' for each in islice(ids, 3))
