"""The report's kinds of picture. What stands out differs in shape or is labelled, never in colour alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from rubric_pipeline.report.canvas import BLUE, GRID, INK, LETTER, RED, RULE, SOFT, WIDTH, as_svg, label, new_axes
from rubric_pipeline.report.words import decimal, percent

_ROW = 19
_DOT = {"marker": "o", "color": BLUE, "markersize": 6}
_DIAMOND = {"marker": "D", "color": RED, "markersize": 6}
_RING = {"marker": "o", "color": SOFT, "markersize": 6, "markerfacecolor": "white"}
_DASHED: dict[str, Any] = {"color": SOFT, "linewidth": 0.8, "dashes": (4, 3)}
_HALO = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5}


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


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    is_flagged: bool = False
    name: str = ""


@as_svg
def intervals(
    rows: Sequence[Estimate], measure: str, limits: Mapping[float, str], write: Callable[[float], str] = decimal
) -> Axes:
    """A row for each figure, on an axis that reaches 1, with a dashed line at each of `limits`."""
    longest = max(len(label(row.name)) for row in rows)
    axes = new_axes(_ROW * len(rows) + 4, left=longest * LETTER + 22, right=50, top=20 if limits else 4)
    least = min([0.0, *(each for row in rows for each in (row.value, row.low) if each is not None)])
    axes.set(xlim=(least - 0.02, 1.02), ylim=(len(rows) - 0.4, -0.6), yticks=[], xlabel=measure)
    ticks = [tick for tick in (-1, -0.5, 0, 0.5, 1) if tick >= least]
    axes.set_xticks(ticks, [percent(tick) if write is percent else f"{tick:g}" for tick in ticks])
    axes.grid(axis="x")
    axes.spines["left"].set_visible(False)
    across = axes.get_yaxis_transform()
    for place, row in enumerate(rows):
        weight = "bold" if row.is_heading else "normal"
        axes.text(-0.03, place, label(row.name), transform=across, ha="right", va="center", weight=weight)
        if row.value is not None:
            axes.text(1.04, place, write(row.value), transform=across, va="center", color=SOFT)
    for limit, name in limits.items():
        axes.axvline(limit, **_DASHED)
        axes.text(limit, -0.85, name, ha="center", color=SOFT, size=10)
    _dots(axes, [(row.beside, place) for place, row in enumerate(rows)], _RING)
    for is_flagged, style in ((False, _DOT), (True, _DIAMOND)):
        chosen = [(place, row) for place, row in enumerate(rows) if row.is_flagged == is_flagged]
        _bars(axes, [((row.low, place), (row.high, place)) for place, row in chosen], style)
        _dots(axes, [(row.value, place) for place, row in chosen], style)
    return axes


@as_svg
def swaps(points: Sequence[str], rates: Mapping[tuple[int, int], float], confused: Sequence[tuple[int, int]]) -> Axes:
    """A cell for each two points of a scale. `rates` and `confused` give points by their places, the lower first."""
    size = len(points) - 1
    wide, tall = min(75, (WIDTH - 62) / size), min(27, 220 / size)
    axes = new_axes(tall * size, left=50, right=WIDTH - 50 - wide * size, top=4 if size > 1 else 10)
    grid = np.full((size, size), np.nan)
    for (low, high), rate in rates.items():
        grid[high - 1, low] = rate
    darkest = max([0.4, *rates.values()]) * 1.9  # The darkest cell stays light enough for its figure.
    axes.pcolormesh(grid, cmap="Blues", vmin=-0.03, vmax=darkest, edgecolors="white", linewidth=2)
    for (low, high), rate in rates.items():
        weight = "bold" if (low, high) in confused else "normal"
        axes.text(low + 0.5, high - 0.5, f"{rate:.0%}", ha="center", va="center", weight=weight, size=11)
    for low, high in confused:
        axes.add_patch(Rectangle((low, high - 1), 1, 1, fill=False, edgecolor=RED, linewidth=2.5, clip_on=False))
    # Ticks cost several times what plain text does, and there is one of these charts for each dimension.
    axes.set_axis_off()
    axes.set_ylim(size, 0)
    for place, (lower, higher) in enumerate(pairwise(points)):
        axes.text(place + 0.5, size + 12 / tall, lower, ha="center", va="center", color=SOFT)
        axes.text(-8 / wide, place + 0.5, higher, ha="right", va="center", color=SOFT)
    axes.text(size / 2, size + 34 / tall, "lower score", ha="center", color=SOFT)
    axes.text(-46 / wide, size / 2, "higher" + " score" * (size > 2), va="center", rotation=90, color=SOFT)
    return axes


@as_svg
def bias_and_noise(points: Sequence[Point]) -> Axes:
    """Bias across and noise up. A name is left out where it would cover an earlier one."""
    height, width = 230, WIDTH - 62
    axes = new_axes(height, left=50)
    reach, top = max(0.5, *(abs(p.x) for p in points)) * 1.2, max(0.5, *(p.y for p in points)) * 1.18
    axes.set(xlim=(-reach, reach), ylim=(0, top), xlabel="← harsh      bias      generous →", ylabel="noise")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.axvline(0, color=RULE, linewidth=0.8)
    size = 3.5 if len(points) > 100 else 6
    dot = _DOT | {"markersize": size, "alpha": 0.55, "markeredgewidth": 0}
    diamond = _DIAMOND | {"markersize": size + 1, "markeredgecolor": "white", "markeredgewidth": 0.5}
    for is_flagged, style in ((False, dot), (True, diamond)):
        _dots(axes, [(p.x, p.y) for p in points if p.is_flagged == is_flagged], style)
    taken: list[tuple[float, float, float]] = []
    for point in (each for each in points if each.name):
        name = label(point.name, 18)
        half = len(name) * LETTER * reach / width
        x, y = min(max(point.x, half - reach), reach - half), point.y + 7 * top / height
        if all(abs(x - x2) > half + half2 or abs(y - y2) > 13 * top / height for x2, y2, half2 in taken):
            taken.append((x, y, half))
            axes.text(x, y, name, ha="center", size=10.5, color=INK, bbox=_HALO)
    return axes


@as_svg
def reliability(bins: Sequence[tuple[float, Estimate]]) -> Axes:
    """Accuracy against confidence, with the diagonal on which they would be equal."""
    axes = new_axes(210, left=60, right=20)
    axes.set(xlim=(0, 1.02), ylim=(0, 1.02), xlabel="confidence that it stated", ylabel="answers that were right")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.grid()
    axes.plot([0, 1], [0, 1], **_DASHED)
    _bars(axes, [((x, each.low), (x, each.high)) for x, each in bins], _DOT)
    _dots(axes, [(x, each.value) for x, each in bins], _DOT)
    return axes


@as_svg
def trend(series: Mapping[str, Sequence[Estimate]]) -> Axes:
    """A strip for each series, all on one scale, with its last figure beside it. An estimate's name is its date."""
    figures = np.array([[(each.value, each.low, each.high) for each in runs] for runs in series.values()], dtype=float)
    least, most = np.floor(np.nanmin(figures) * 10) / 10, np.floor(np.nanmax(figures) * 10 + 1) / 10
    least, most = min(least, 0.9), min(most, 1)
    strip = max(48, 110 // len(series))
    axes = new_axes(strip * len(series), left=max(len(label(name)) for name in series) * LETTER + 22, right=50)
    dates = [each.name for each in next(iter(series.values()))]
    places, across = np.arange(len(dates)), axes.get_yaxis_transform()
    for row, (name, own) in enumerate(zip(series, figures, strict=True)):
        value, low, high = (row + 0.95 - 0.8 * (own - least) / (most - least)).T
        axes.axhspan(row + 0.15, row + 0.95, color=GRID, alpha=0.5, linewidth=0)
        axes.fill_between(places, low, high, color=BLUE, alpha=0.2, linewidth=0)
        axes.plot(places, value, color=BLUE, marker="o", markersize=4 if len(dates) < 30 else 0, clip_on=False)
        axes.text(-0.03, row + 0.55, label(name), transform=across, ha="right", va="center")
        if not np.isnan(own[-1, 0]):
            axes.text(1.04, value[-1], decimal(own[-1, 0]), transform=across, va="center", color=SOFT)
    axes.set(xlim=(0, places[-1]), ylim=(len(series), 0), yticks=[])
    axes.set_xlabel(f"{len(dates)} runs; each strip is {least:zg} to {most:zg}")
    axes.set_xticks([0, places[-1]], [dates[0], dates[-1]])
    axes.spines[:].set_visible(False)
    return axes


def _dots(axes: Axes, places: Sequence[tuple[float | None, float | None]], style: dict) -> None:
    if known := [place for place in places if None not in place]:
        axes.plot(*np.array(known).T, linestyle="none", clip_on=False, **style)


def _bars(axes: Axes, ends: Sequence[tuple[tuple[float | None, float | None], ...]], style: dict) -> None:
    """All the bars are one broken line, which costs far less than an artist each."""
    if ends:
        path = np.array([(*pair, (None, None)) for pair in ends], dtype=float).reshape(-1, 2)
        axes.plot(*path.T, color=style["color"], linewidth=2, alpha=0.55, solid_capstyle="butt")
