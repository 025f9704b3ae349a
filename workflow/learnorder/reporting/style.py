"""The look that all figures share, and the parts from which they are built.

Importing this module sets matplotlib's defaults. A user's style file, `applied` on top, may change
the width and the font, so no figure fixes its own width. It asks for `panels` of a least width, and
they wrap into rows. Sizes are in inches at our 8 pt font: with a 16 pt font, a figure that is 6.5
inches wide has the `room` of 3.25, and each height is doubled.
"""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypedDict

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from learnorder.reporting import style_file
from learnorder.reporting.text import printable


class Line(TypedDict):
    """How a line is drawn, as keywords of matplotlib."""

    color: str
    linestyle: str
    linewidth: float


# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MARKERS = "osD^v<>"
GREY = "#555555"
BASELINE = Line(color=GREY, linestyle="--", linewidth=1)
FONT_SIZE = 8  # Lengths in inches are meant for this size, and grow with a larger one.
LETTER_WIDTH = 0.062  # Inches, on average.
PNG_DPI = 200
MOST_DOTS = 14  # A curve with more points than this is drawn without markers.
# A user's style cannot change these. "tight" would change the width, and `canvas` sets the layout.
FIXED: dict[Any, object] = {
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}

mpl.rcParams.update(
    {
        "figure.figsize": (6.5, 4),  # Only the width counts: each figure has its own height.
        "font.size": FONT_SIZE,
        "axes.titlesize": "medium",
        # Fixed, since placing titles automatically takes a sixth of the drawing time.
        "axes.titley": 1.0,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": f"cycler(color={[colour[1:] for colour in COLOURS]})",
        "axes.axisbelow": True,
        "grid.color": "#E5E5E5",
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "pdf.fonttype": 42,  # TrueType. Many publishers refuse the default, Type 3.
    }
)


class Drawing(NamedTuple):
    """A figure, with the text of its caption."""

    figure: Figure
    subject: str = ""  # What it shows. Only the LaTeX caption has this, before the note.
    note: str = ""  # What else a reader must know.

    def noting(self, sentences: str) -> "Drawing":
        """Return the same drawing, with more at the end of its note."""
        return self._replace(note=f"{self.note} {sentences}")


@contextmanager
def applied(style_sheet: str) -> Iterator[None]:
    """Draw and save figures with the text of a user's style file laid over our own style."""
    with mpl.rc_context(style_file.parse(style_sheet)):
        mpl.rcParams.update(FIXED)
        yield


def colour(place: int) -> str:
    """Return the style's colour for the first, second or a later series, counted from 0."""
    return f"C{place}"


def marker(place: int) -> str:
    """Return the marker for the first, second or a later series, counted from 0."""
    return MARKERS[place % len(MARKERS)]


def _font_scale() -> float:
    return mpl.rcParams["font.size"] / FONT_SIZE


def room() -> float:
    """Return the figure's width in inches, as if its font had the usual size."""
    inches, _ = mpl.rcParams["figure.figsize"]
    return inches / _font_scale()


def side_by_side(count: int, least_width: float) -> int:
    """Return how many of `count` panels fit in a row, if each needs `least_width` inches."""
    fitting = max(1, int(room() // least_width))
    rows = math.ceil(count / fitting)
    if rows == 0:
        return 1
    return math.ceil(count / rows)  # Four panels stand two and two, and not three and one.


def label(text: str, inches: float | None = None) -> str:
    """Return text that matplotlib will show literally, wrapped to `inches` or to the figure."""
    if not inches:
        inches = room() - 0.7
    letters = max(8, int(inches / LETTER_WIDTH))
    lines = [textwrap.fill(line, letters) for line in printable(text).splitlines()]
    literal = "\n".join(lines).replace("$", r"\$")
    if literal.startswith("_"):  # A legend would leave it out.
        return f" {literal}"
    return literal


def canvas(height: float) -> Figure:
    """Return an empty figure of the style's width."""
    inches, _ = mpl.rcParams["figure.figsize"]
    figure = Figure(figsize=(inches, height * _font_scale()), dpi=PNG_DPI, layout="constrained")
    FigureCanvasAgg(figure)  # It keeps one renderer, which remembers the size of each text.
    return figure


def panels(
    count: int, height: float, least_width: float, sharex: bool = False, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """Return a figure with `count` panels, each `height` inches high, in as few rows as fit."""
    across = side_by_side(count, least_width)
    down = math.ceil(count / across)
    figure = canvas(down * height)
    grid = list(figure.subplots(down, across, sharex=sharex, sharey=sharey, squeeze=False).flat)
    for axes in grid[count:]:
        axes.remove()
    for axes in grid[:count]:
        axes.tick_params(labelbottom=True)
    return figure, grid[:count]


def title(axes: Axes, text: str, margin: float = 0.6) -> None:
    """Give a panel a title no wider than it. `margin` is the inches that labels take beside it."""
    grid = axes.get_gridspec()
    across = grid.ncols if grid else 1
    axes.set_title(label(text, (room() - margin) / across - 0.15))


def name_y_axis(figure: Figure, text: str) -> None:
    """Name the vertical axis of each panel that begins a row."""
    for axes in figure.axes:
        place = axes.get_subplotspec()
        if place and place.is_first_col():
            axes.set_ylabel(text)


def band(axes: Axes, rows: pd.DataFrame, colour: str, label: str) -> None:
    """Draw the mean of `value` by `epoch`, and one standard deviation over seeds."""
    stats = rows.groupby("epoch")["value"].agg(["mean", "std"])
    dot = "o" if len(stats) <= MOST_DOTS else None
    axes.plot(stats["mean"], color=colour, label=label, marker=dot, markersize=2.5)
    low = stats["mean"] - stats["std"]
    high = stats["mean"] + stats["std"]
    axes.fill_between(stats.index, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set_xlabel("Epoch")
    axes.locator_params("x", integer=True)


def forest(axes: Axes, rows: pd.DataFrame, column: str, names: list[str]) -> None:
    """Draw a forest plot: each row's `column`, with its interval `<column>_low` to `_high`."""
    lines = range(len(rows))
    axes.hlines(lines, rows[f"{column}_low"], rows[f"{column}_high"], colour(0))
    axes.plot(rows[column], lines, "o", color=colour(0), clip_on=False)
    axes.set_yticks(lines, names)
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.grid(True, axis="x")


def message(axes: Axes, text: str) -> None:
    """Say why a panel is empty."""
    axes.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set_axis_off()


def empty_figure(reason: str) -> Figure:
    """Return a figure that only says why there is nothing to draw."""
    figure = canvas(1)
    message(figure.add_subplot(), label(reason))
    return figure


def legend(figure: Figure, columns: int = 4) -> None:
    """Add one legend above all panels, with at most `columns` columns, and fewer if too wide."""
    handles = {}
    for axes in figure.axes:
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True):
            handles[name] = handle
    if not handles:
        return
    for count in range(columns, 0, -1):
        box = figure.legend(handles.values(), handles, loc="outside upper center", ncols=count)
        if count == 1 or box.get_window_extent().width < 0.98 * figure.bbox.width:
            break
        box.remove()
    # The figure grows by the legend's height, so that the panels keep their size.
    inches = box.get_window_extent().height / figure.dpi
    figure.set_figheight(figure.get_figheight() + round(inches, 1))
