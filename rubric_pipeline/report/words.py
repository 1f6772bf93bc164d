"""How figures and lists are put into words."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from rubric_pipeline.phrases import listed
from rubric_pipeline.report.markup import code, soft

NO_FIGURE = "n/a"


def point(score: float) -> str:
    """A score as its grader would write it: 4, not 4.0."""
    return f"{score:.10g}"


def decimal(value: float, more_digits: int = 0) -> str:
    return f"{value:z.{2 + more_digits}f}"


def signed(value: float) -> str:
    return f"{value:+z.2f}"


def percent(share: float, more_digits: int = 0) -> str:
    """A share is never rounded to none or to all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    digits = more_digits + (0 < share < 0.1 or 0.99 < share < 1)
    return f"{share:.{digits}%}"


def short_of(limits: Sequence[float], write: Callable[..., str] = decimal) -> Callable[[float], str]:
    """A way to write figures that adds a digit where rounding would make one look equal to a limit."""
    return lambda value: write(value, value not in limits and write(value) in map(write, limits))


def figure(
    value: float | None, low: float | None = None, high: float | None = None, write: Callable[[float], str] = decimal
) -> str:
    """A figure with its interval, where it has one."""
    if value is None:
        return NO_FIGURE
    return write(value) if low is None or high is None else f"{write(value)} {soft(f'({write(low)} to {write(high)})')}"


def rate(share: float | None, low: float | None = None, high: float | None = None) -> str:
    return figure(share, low, high, percent)


def number(n: int | None) -> str:
    return NO_FIGURE if n is None else f"{n:,}"


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def names(ids: Iterable[str], limit: int = 4) -> str:
    return listed(map(code, dict.fromkeys(ids)), limit)


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def in_utc(time: datetime) -> str:
    """For a program to read."""
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1].rstrip()}…"


def sentence(text: str) -> str:
    """A reason from a table, which may be a few words, as a sentence."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
