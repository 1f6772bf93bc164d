"""The report's kinds of picture. What stands out differs in shape or is labelled, never in colour alone."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from rubric_pipeline.report.canvas import LETTER, WIDTH, Axis, Canvas, label
from rubric_pipeline.report.words import decimal, percent

_ROW = 19
_KINDS = {False: "plain", True: "flagged"}


@dataclass(frozen=True)
class Estimate:
    """A figure with its interval. Among rows, one with `is_heading` names those below it."""

    name: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    is_flagged: bool = False
    beside: float | None = None
    """Another figure to compare it with, drawn as a ring."""
    is_heading: bool = False

    @property
    def limits(self) -> list[float]:
        return [] if self.low is None or self.high is None else [self.low, self.high]

    @property
    def figures(self) -> list[float]:
        return self.limits if self.value is None else [self.value, *self.limits]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    is_flagged: bool = False
    name: str = ""


def intervals(
    rows: Sequence[Estimate], measure: str, limits: Mapping[float, str], write: Callable[[float], str] = decimal
) -> str:
    """A row for each figure, on an axis that reaches 1, with a dashed line at each of `limits`."""
    canvas = Canvas(_ROW * len(rows) + 4, left=_room_for(row.name for row in rows), right=50, top=20 if limits else 4)
    least = min([0.0, *(each for row in rows for each in row.figures)])
    x, y = canvas.across(least - 0.02, 1.02), canvas.up(len(rows) - 0.4, -0.6)
    ticks = {
        tick: percent(tick) if write is percent else f"{tick:g}" for tick in (-1, -0.5, 0, 0.5, 1) if tick >= least
    }
    canvas.uprights(map(x, ticks), "guide")
    canvas.levels([canvas.bottom], "edge")
    canvas.name_bottom(x, ticks, measure)
    canvas.uprights(map(x, limits), "limit")
    for limit, name in limits.items():
        canvas.text(x(limit), canvas.top - 9, name, "soft fine")
    for place, row in enumerate(rows):
        canvas.text(canvas.left - 8, y(place), label(row.name), "end bold" if row.is_heading else "end")
        if row.beside is not None:
            canvas.marks([(x(row.beside), y(place))], "ring")
        canvas.lines([[(x(limit), y(place)) for limit in row.limits]], f"bar {_KINDS[row.is_flagged]}")
        if row.value is not None:
            canvas.marks([(x(row.value), y(place))], _KINDS[row.is_flagged])
            canvas.text(canvas.right + 10, y(place), write(row.value), "soft start")
    return canvas.svg()


def swaps(points: Sequence[str], rates: Mapping[tuple[int, int], float], confused: Sequence[tuple[int, int]]) -> str:
    """A cell for each two points of a scale. `rates` and `confused` give points by their places, the lower first."""
    size = len(points) - 1
    wide, tall = min(75, (WIDTH - 62) / size), min(27, 220 / size)
    canvas = Canvas(tall * size, left=50, right=WIDTH - 50 - wide * size, top=4 if size > 1 else 10)
    x, y = canvas.across(-0.5, size - 0.5), canvas.up(size + 0.5, 0.5)
    highest = max([0.4, *rates.values()])
    for (low, high), rate in rates.items():
        # The darkest cell stays light enough for its figure.
        canvas.box((x(low - 0.5) + 1, y(high - 0.5) + 1), wide - 2, tall - 2, "cell", 0.05 + 0.5 * rate / highest)
        canvas.text(x(low), y(high), f"{rate:.0%}", "bold" if (low, high) in confused else "")
    for low, high in confused:
        canvas.box((x(low - 0.5), y(high - 0.5)), wide, tall, "outline")
    canvas.name_bottom(x, dict(enumerate(points[:-1])), "lower score")
    canvas.name_side(y, dict(enumerate(points[1:], 1)), "higher" + " score" * (size > 2))
    return canvas.svg()


def bias_and_noise(points: Sequence[Point]) -> str:
    """Bias across and noise up. A name is left out where it would cover an earlier one."""
    canvas = Canvas(230, left=50)
    reach, top = max(0.5, *(abs(p.x) for p in points)) * 1.2, max(0.5, *(p.y for p in points)) * 1.18
    x, y = canvas.across(-reach, reach), canvas.up(0, top)
    canvas.uprights([canvas.left, x(0)], "edge")
    canvas.levels([canvas.bottom], "edge")
    canvas.name_bottom(x, x.round_ticks(6), "← harsh      bias      generous →")
    canvas.name_side(y, y.round_ticks(4), "noise")
    for is_flagged, kind in ((False, "faint"), (True, "flagged")):
        places = [(x(p.x), y(p.y)) for p in points if p.is_flagged == is_flagged]
        canvas.marks(places, kind, 2 if len(points) > 100 else 3.5)
    taken: list[tuple[float, float, float]] = []
    for point in (each for each in points if each.name):
        name = label(point.name, 18)
        half = len(name) * LETTER / 2
        middle, level = min(max(x(point.x), canvas.left + half), canvas.right - half), y(point.y) - 11
        if all(abs(middle - x2) > half + half2 or abs(level - y2) > 13 for x2, y2, half2 in taken):
            taken.append((middle, level, half))
            canvas.text(middle, level, name, "fine halo")
    return canvas.svg()


def reliability(bins: Sequence[tuple[float, Estimate]]) -> str:
    """Accuracy against confidence, with the diagonal on which they would be equal."""
    canvas = Canvas(210, left=60, right=20)
    x, y, ticks = canvas.across(0, 1.02), canvas.up(0, 1.02), {share: percent(share) for share in (0, 0.5, 1)}
    canvas.uprights(map(x, ticks), "guide")
    canvas.levels(map(y, ticks), "guide")
    canvas.uprights([canvas.left], "edge")
    canvas.levels([canvas.bottom], "edge")
    canvas.name_bottom(x, ticks, "confidence that it stated")
    canvas.name_side(y, ticks, "answers that were right")
    canvas.lines([[(x(0), y(0)), (x(1), y(1))]], "limit")
    canvas.lines(([(x(stated), y(limit)) for limit in each.limits] for stated, each in bins), "bar plain")
    canvas.marks([(x(stated), y(each.value)) for stated, each in bins if each.value is not None], "plain")
    return canvas.svg()


def trend(series: Mapping[str, Sequence[Estimate]]) -> str:
    """A strip for each series, all on one scale, with its last figure beside it. An estimate's name is its date."""
    figures = [figure for runs in series.values() for each in runs for figure in each.figures]
    least, most = min(math.floor(min(figures) * 10) / 10, 0.9), min(math.floor(max(figures) * 10 + 1) / 10, 1)
    strip, dates = max(48, 110 // len(series)), [each.name for each in next(iter(series.values()))]
    canvas = Canvas(strip * len(series), left=_room_for(series), right=50)
    x = canvas.across(0, len(dates) - 1)
    for row, (name, runs) in enumerate(series.items()):
        y = Axis(least, most, canvas.top + strip * (row + 0.95), canvas.top + strip * (row + 0.15))
        canvas.box((canvas.left, y.end), canvas.right - canvas.left, y.start - y.end, "strip")
        canvas.text(canvas.left - 8, (y.start + y.end) / 2, label(name), "end")
        # A run without the figure breaks the line.
        for _, stretch in groupby(enumerate(runs), lambda run: run[1].value is None):
            drawn = [[(x(at), y(figure)) for figure in each.figures] for at, each in stretch if each.figures[2:]]
            values, lows, highs = ([places[which] for places in drawn] for which in range(3))
            canvas.lines([lows + highs[::-1]], "band")
            canvas.lines([values], "course")
            canvas.marks(values if len(dates) < 30 else [], "plain", 2.5)
        if (last := runs[-1].value) is not None:
            canvas.text(canvas.right + 10, y(last), decimal(last), "soft start")
    title = f"{len(dates)} runs; each strip is {least:zg} to {most:zg}"
    canvas.name_bottom(x, {0: dates[0], len(dates) - 1: dates[-1]}, title)
    return canvas.svg()


def _room_for(names: Iterable[str]) -> float:
    return max(len(label(name)) for name in names) * LETTER + 22
