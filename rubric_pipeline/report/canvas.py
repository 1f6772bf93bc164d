"""A matplotlib Axes of a fixed size, and its SVG for use inside a page."""

import io
import re
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from rubric_pipeline.report.markup import lines, to_plain

WIDTH = 400
"""In points, which a phone shows at about their size."""
LETTER = 6.6
"""The width of a letter, near enough to set margins by. Measuring would take a layout pass."""
INK, SOFT, RULE, GRID, BLUE, RED = "#1b2430", "#566170", "#aab3bf", "#e6eaee", "#1f5fa8", "#b8400f"

# The defaults come first so that a user's matplotlibrc, which may ask for LaTeX, changes nothing.
_STYLE: dict[Any, Any] = {name: value for name, value in matplotlib.rcParamsDefault.items() if name != "backend"} | {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 11.5,
    "axes.edgecolor": RULE,
    "axes.labelcolor": SOFT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    "axes.axisbelow": True,
    **{f"{axis}tick.color": SOFT for axis in "xy"},
    **{f"{axis}tick.major.pad": 6 for axis in "xy"},
    "xtick.bottom": False,
    "ytick.left": False,
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}
_UNWANTED = re.compile(r'<defs>\s*<style.*?</defs>|(?<=<g) id="[^"]*"|(?<=>)\s*\n\s*(?=<)', re.DOTALL)
_Arguments = ParamSpec("_Arguments")


def as_svg(draw: Callable[_Arguments, Axes]) -> Callable[_Arguments, str]:
    """Makes a function that draws on `new_axes` return an `<svg>` element, the same for the same arguments."""

    @wraps(draw)
    def drawn(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> str:
        written = io.StringIO()
        # The salt keeps the ids of two charts on one page apart.
        with matplotlib.rc_context(_STYLE | {"svg.hashsalt": ascii((args, kwargs))}), warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not"
            )  # Browsers set the text.
            canvas = draw(*args, **kwargs).figure.canvas
            assert isinstance(canvas, FigureCanvasSVG)
            canvas.print_svg(written, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        svg = written.getvalue()
        return _UNWANTED.sub("", svg[svg.index("<svg") :])

    return drawn


def new_axes(height: float, *, left: float, right: float = 12, top: float = 8, bottom: float = 42) -> Axes:
    """Axes `height` points tall, within these margins."""
    whole = top + height + bottom
    figure = Figure(figsize=(WIDTH / 72, whole / 72), dpi=72, frameon=False)
    FigureCanvasSVG(figure)
    axes = figure.add_axes((left / WIDTH, bottom / whole, 1 - (left + right) / WIDTH, height / whole))
    axes.set_title("", y=1)  # A title with a place is not laid out.
    axes.xaxis.set_label_coords(0.5, -24 / height)
    axes.yaxis.set_label_coords((16 - left) / (WIDTH - left - right), 0.5)
    return axes


def label(text: str, limit: int = 24) -> str:
    """A name on one line. A long one loses its middle, since names often differ only at the end."""
    name = " ".join(lines(to_plain(text)))
    return name if len(name) <= limit else f"{name[: limit // 2]}…{name[1 - limit // 2 :]}"
