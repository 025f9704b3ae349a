"""The figure of a comparison: each arm's gain over the base, with a panel for each case.

An arm is one way of training, and the *base* is the arm that all others are compared with. A *case*
is one condition under which they all train, such as a number of epochs. An arm is identified by one
or more columns of the table: {"arm": "balanced"}, or a rule, a score and a share removed.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, ScalarFormatter

from learnorder.reporting import figure_files, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv
from learnorder.studies.comparison.table import UNTESTED, groups, opening, title

GAIN = "Gain (points of accuracy)"
HOW_TO_READ = (
    "Gains are over the arm whose accuracy stands above the panel. "
    "Bars are 95% intervals, paired by seed."
)
GAIN_TICKS = [-100, -30, -10, -3, -1, 0, 1, 3, 10, 30]
PANEL_WIDTH = 3.0  # Inches, at least.
NAME_WIDTH = 1.2  # Inches, at most.


def _curves(axes: Axes, arms: pd.DataFrame, keys: list[str]) -> None:
    """Draw the gain against the last of `keys`, with a curve for each value of the others."""
    *naming, amount = keys
    # On a linear scale, one arm with a huge loss of accuracy would flatten all other curves.
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    # Shifts the curves apart, so that their intervals do not overlap.
    step = arms[amount].max() / 100
    curves = list(groups(arms.sort_values(amount, kind="stable"), naming))
    for place, (name, curve_rows) in enumerate(curves):
        places_from_middle = place - (len(curves) - 1) / 2
        across = curve_rows[amount] + step * places_from_middle
        colour = style.colour(place)
        label = style.label(title(name))
        axes.plot(across, curve_rows["gain"], marker=style.marker(place), color=colour, label=label)
        axes.vlines(across, curve_rows["gain_low"], curve_rows["gain_high"], colour)
    axes.axhline(0, **style.BASELINE)
    axes.yaxis.set_major_locator(FixedLocator(GAIN_TICKS))
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.set(xlabel=amount.capitalize(), xticks=arms[amount].unique())
    axes.set_ylabel(f"{GAIN},\nlogarithmic beyond ±1")


def _arm_names(arms: pd.DataFrame, keys: list[str]) -> list[str]:
    return [style.label(title(arm), NAME_WIDTH) for arm in arms[keys].to_dict("records")]


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def draw(frame: pd.DataFrame, cases: Sequence[str], base: Mapping[str, object]) -> Figure:
    """Draw a panel for each case, with each arm's gain and interval.

    If the last column that identifies an arm is numeric, the gains are drawn as curves over it.

    Args:
        frame: The comparison's table, with a row for each arm of each case.
        cases: The columns that tell the cases apart.
        base: The base arm's value in each column that identifies an arm.
    """
    by_case = list(groups(frame, cases))
    if not by_case:
        return style.empty_figure(UNTESTED)

    keys = list(base)
    is_curve = not isinstance(base[keys[-1]], str)  # Such as the share of rows removed.
    if is_curve:
        height = 3.2
    else:
        lines = max(name.count("\n") + 1 for name in _arm_names(frame, keys))
        most_arms = max(len(rows) for _, rows in by_case)
        height = 0.7 + (0.1 + 0.12 * lines) * most_arms
    figure, panels = style.panels(len(by_case), height, PANEL_WIDTH, sharex=True)
    for axes, (case, rows) in zip(panels, by_case, strict=True):
        is_base = (rows[keys] == pd.Series(base)).all(axis=1)
        arms = rows[~is_base]
        if is_curve:
            _curves(axes, arms, keys)
        else:
            style.forest(axes, arms, "gain", _arm_names(arms, keys))
            axes.axvline(0, **style.BASELINE)
            axes.set_xlabel(GAIN)
        accuracy = rows.loc[is_base, "accuracy"].mean()
        level = f"{title(base)}: {accuracy:.1f}%"
        style.title(axes, f"{_capitalised(title(case))}\n{level}".strip(), margin=NAME_WIDTH)
    style.legend(figure, columns=3)
    return figure


def main(
    table: Path, provenance: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
) -> None:
    """Draw and save the figure. Its caption opens with the comparison's own question."""
    design = origin.read(provenance).head.comparison
    assert design
    frame = read_csv(table).rename(columns={"ci_low": "gain_low", "ci_high": "gain_high"})
    note = f"{opening(design)} {HOW_TO_READ} {origin.footnote(provenance)}"
    with style.applied(style_sheet):
        figure = draw(frame, design.cases, design.base)
        figure_files.save(style.Drawing(figure, note=note), png, pdf, caption)
