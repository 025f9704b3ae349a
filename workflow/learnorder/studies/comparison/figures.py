"""Each arm's gain over the base, with a panel for each case."""

import math
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, ScalarFormatter

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv
from learnorder.studies.comparison.table import UNTESTED, groups, title

GAIN = "Gain (points of accuracy)"


def _curves(axes: Axes, rows: pd.DataFrame, names: list[str], amount: str) -> None:
    # An arm that collapses would otherwise flatten all the others.
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    step = rows[amount].max() / 100  # Side by side, so that all show.
    curves = list(groups(rows.sort_values(amount, kind="stable"), names))
    for place, (keys, own) in enumerate(curves):
        across, marker = own[amount] + step * (place - (len(curves) - 1) / 2), "osD^v<>"[place % 7]
        (line,) = axes.plot(across, own["gain"], marker=marker, label=title(keys))
        axes.vlines(across, own["gain_low"], own["gain_high"], line.get_color())
    axes.axhline(0, **style.BASELINE)
    axes.yaxis.set_major_locator(FixedLocator([-100, -30, -10, -3, -1, 0, 1, 3, 10, 30]))
    axes.yaxis.set_major_formatter(ScalarFormatter())
    label = f"{GAIN},\nlogarithmic beyond ±1"
    axes.set(xlabel=amount.capitalize(), ylabel=label, xticks=rows[amount].unique())


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    """Arms whose names end in a number are drawn as curves over it."""
    about, runs = origin.read(provenance)
    frame = read_csv(table).rename(columns={"ci_low": "gain_low", "ci_high": "gain_high"})
    base, panels = about["comparison"]["base"], list(groups(frame, about["comparison"]["cases"]))
    (*names, last), across = base, min(len(panels), 2) or 1
    down, is_curve = math.ceil(len(panels) / across), not isinstance(base[last], str)
    lines = max((len(rows) for _, rows in panels), default=0)
    figure = style.canvas(0.9 + down * (3.2 if is_curve else 0.6 + 0.22 * lines))
    if not panels:
        style.message(figure.add_subplot(), UNTESTED)
    for place, (case, rows) in enumerate(panels):
        axes = figure.add_subplot(down, across, place + 1, sharex=figure.axes[0] if place else None)
        is_base = (rows[list(base)] == pd.Series(base)).all(axis=1)
        arms, level = rows[~is_base], rows.loc[is_base, "accuracy"].mean()
        if is_curve:
            _curves(axes, arms, names, last)
        else:
            style.forest(axes, arms, "gain", list(map(title, arms[list(base)].to_dict("records"))))
            axes.axvline(0, **style.BASELINE)
            axes.set_xlabel(GAIN)
        axes.set_title(
            f"{title(case).capitalize()}\n{title(base).capitalize()}: {level:.1f}%".strip()
        )
    style.legend(figure, 3)
    note = f"Bars are 95% intervals, paired by seed.{origin.divergence(runs)}"
    style.save(figure, f"{about['comparison']['opening']} {origin.scope(about)} {note}", png, pdf)
