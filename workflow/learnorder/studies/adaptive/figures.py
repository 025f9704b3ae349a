"""The figure of the adaptive order: each arm's accuracy, beside shuffling at other lengths."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnorder.reporting import figure_files, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv
from learnorder.studies.adaptive.plan import CAPTION
from learnorder.studies.adaptive.table import shuffled_by_length
from learnorder.studies.comparison.table import UNTESTED, groups, opening, title

PANEL_WIDTH = 2.8  # Inches, at least.
# The orders are shifted apart by this share of the steps, so their intervals do not overlap.
SHIFT = 0.015


def _draw_panel(axes: Axes, arms: pd.DataFrame) -> None:
    steps = arms["steps"].iloc[0]
    is_shuffled = arms["arm"] == "shuffled"
    for _, row in arms[is_shuffled].iterrows():
        curve = shuffled_by_length(row)
        label = title({"arm": "shuffled"})
        axes.plot(steps * curve.index, curve, marker="o", color=style.GREY, label=label)
        axes.axhline(row["accuracy"], color=style.GREY, linewidth=0.6, linestyle=":")
        # Mark only the lengths that were trained, so that no one reads a length off the shift.
        axes.set_xticks((steps * curve.index).to_numpy().round())

    for place, row in enumerate(arms[~is_shuffled].itertuples()):
        across = steps * (1 + SHIFT * (2 * place - 1))
        colour = style.colour(place)
        label = title({"arm": row.arm})
        axes.plot(across, row.accuracy, style.marker(place + 1), color=colour, label=label)
        base = row.accuracy - row.gain
        axes.vlines(across, base + row.ci_low, base + row.ci_high, colour)
    axes.margins(x=0.1)
    axes.set(xlabel="Steps", ylabel="Test accuracy (%)")


def draw(table: pd.DataFrame, cases: list[str]) -> Figure:
    """Draw a panel for each case. `cases` are the columns that tell them apart."""
    by_case = list(groups(table, cases))
    if not by_case:
        return style.empty_figure(UNTESTED)
    figure, panels = style.panels(len(by_case), 2.3, PANEL_WIDTH)
    for axes, (case, arms) in zip(panels, by_case, strict=True):
        _draw_panel(axes, arms)
        style.title(axes, title({key: value for key, value in case.items() if key != "steps"}))
    style.legend(figure)
    return figure


def main(
    table: Path, provenance: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
) -> None:
    head, runs = origin.read(provenance)
    design = head.comparison
    assert design
    note = (
        f"{opening(design)} Bars are 95% intervals of the gain over shuffling, paired by seed. "
        "The dotted line is shuffling at equal steps. "
        f"{origin.scope(head)}{origin.divergence(runs)}"
    )
    with style.applied(style_sheet):
        figure = draw(read_csv(table), list(design.cases))
        figure_files.save(style.Drawing(figure, CAPTION, note), png, pdf, caption)
