"""A chart's frame and its marks, as an `<svg>` element. Their colours and sizes are in page.css, by class."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from rubric_pipeline.report.markup import one_line

WIDTH = 400
"""In pixels, which a phone shows at about their size."""
LETTER = 6.6
"""The width of a letter, near enough to set margins by. Only the browser knows the font."""

Place = tuple[float, float]
"""Pixels from the left, and from the top."""


@dataclass(frozen=True)
class Axis:
    """Puts figures from `least` to `most` between two pixels."""

    least: float
    most: float
    start: float
    end: float

    def __call__(self, figure: float) -> float:
        return self.start + (figure - self.least) / (self.most - self.least) * (self.end - self.start)

    def round_ticks(self, most_steps: int) -> dict[float, str]:
        """The multiples of 1, 2 or 5 times a power of ten that lie on the axis."""
        finest = (self.most - self.least) / most_steps
        power = 10 ** math.floor(math.log10(finest))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= finest)
        multiples = range(math.ceil(self.least / step), math.floor(self.most / step) + 1)
        return {each * step: f"{each * step:g}" for each in multiples}


class Canvas:
    """The plot lies within the pixels `left`, `right`, `top` and `bottom`. Labels stand in the margins around it."""

    def __init__(self, height: float, *, left: float, right: float = 12, top: float = 8) -> None:
        self.left, self.right, self.top, self.bottom = left, WIDTH - right, top, top + height
        self._root = Element("svg", viewBox=f"0 0 {WIDTH} {self.bottom + 42:g}")

    def svg(self) -> str:
        return tostring(self._root, "unicode")

    def across(self, least: float, most: float) -> Axis:
        return Axis(least, most, self.left, self.right)

    def up(self, least: float, most: float) -> Axis:
        return Axis(least, most, self.bottom, self.top)

    def text(self, x: float, y: float, text: str, kind: str = "") -> None:
        """Centred on the place, unless `kind` has `start` or `end`."""
        self._add("text", kind, x=x, y=y).text = text

    def lines(self, lines: Iterable[Sequence[Place]], kind: str) -> None:
        """A line through each list of places. Of a kind that is filled, they are outlines."""
        if path := "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in line) for line in lines if line):
            self._add("path", kind, d=path)

    def box(self, corner: Place, width: float, height: float, kind: str, shade: float = 1) -> None:
        self._add("rect", kind, x=corner[0], y=corner[1], width=width, height=height, opacity=f"{shade:.2f}")

    def marks(self, places: Iterable[Place], kind: str, radius: float = 3.5) -> None:
        """A circle at each place, or a diamond if `kind` is `flagged`."""
        for x, y in places:
            if kind == "flagged":
                far = 1.4 * radius
                self.lines([[(x - far, y), (x, y - far), (x + far, y), (x, y + far), (x - far, y)]], "mark flagged")
            else:
                self._add("circle", f"mark {kind}", cx=x, cy=y, r=radius)

    def name_bottom(self, x: Axis, ticks: Mapping[float, str], title: str) -> None:
        for figure, name in ticks.items():
            self.text(x(figure), self.bottom + 12, name, "soft")
        self.text((self.left + self.right) / 2, self.bottom + 31, title, "soft")

    def name_side(self, y: Axis, ticks: Mapping[float, str], title: str) -> None:
        for figure, name in ticks.items():
            self.text(self.left - 7, y(figure), name, "soft end")
        self._add("text", "soft", transform=f"translate(9 {(self.top + self.bottom) / 2:g}) rotate(-90)").text = title

    def uprights(self, xs: Iterable[float], kind: str) -> None:
        self.lines(([(x, self.top), (x, self.bottom)] for x in xs), kind)

    def levels(self, ys: Iterable[float], kind: str) -> None:
        self.lines(([(self.left, y), (self.right, y)] for y in ys), kind)

    def _add(self, tag: str, kind: str, **attributes: float | str) -> Element:
        written = {name: each if isinstance(each, str) else f"{each:.1f}" for name, each in attributes.items()}
        return SubElement(self._root, tag, {"class": kind.strip()} if kind else {}, **written)


def label(text: str, limit: int = 24) -> str:
    """A name on one line. A long one loses its middle, since names often differ only at the end."""
    name = one_line(text)
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[1 - limit // 2 :]}"
