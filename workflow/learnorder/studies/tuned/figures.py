"""Each arm's gain over shuffling, with a panel for each setting."""

import math
from pathlib import Path

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv
from learnorder.studies.tuned.table import settings_of

NAMES = {
    "easy-first": "Easy first",
    "same-exposure": "Same exposure",
    "drop-suspects": "Suspects dropped",
    "grab": "GraB",
}
TITLES = {"noise": "{:.0%} of labels changed", "steps": "{:,} steps", "epochs": "Epochs: {}"}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    (about, runs), frame = origin.read(provenance), read_csv(table)
    keys = settings_of(frame)
    groups, across = frame.groupby(keys, sort=False), min(frame[keys[-1]].nunique(), 2)
    down = math.ceil(groups.ngroups / across)
    figure = style.canvas(0.7 + 1.3 * down)
    for place, (setting, rows) in enumerate(groups):
        first, arms = figure.axes[0] if place else None, rows.iloc[1:]
        axes = figure.add_subplot(down, across, place + 1, sharex=first)
        style.forest(axes, arms, "gain", [NAMES.get(arm, arm) for arm in arms["arm"]])
        axes.axvline(0, **style.BASELINE)
        title = ", ".join(TITLES[k].format(v) for k, v in zip(keys, setting, strict=True))
        axes.set_title(f"{title}\nShuffling: {rows['acc1'].iloc[0]:.1f}%")
        if place + across >= groups.ngroups:
            axes.set_xlabel("Gain over shuffling (points)")
    note = "Each arm has its own tuned rate. Bars are 95% intervals, paired by seed."
    style.save(figure, f"{origin.scope(about)} {note}{origin.divergence(runs)}", png, pdf)
