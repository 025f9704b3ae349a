"""The table of the accuracy benchmark, and its figure of accuracy against seconds."""

from pathlib import Path

import pandas as pd

from learnorder.planning.catalogue import declared
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv, write_csv

COLUMNS = ["dataset", "network", "epochs", "accuracy", "spearman", "seconds"]


def main(curves: list[Path], table: Path, png: Path, pdf: Path) -> None:
    points = pd.concat(map(read_csv, curves))
    write_csv(table, points[points["point"] == points["point"].max()][COLUMNS], digits=4)
    figure, datasets = style.canvas(2.8), points.groupby("dataset", sort=False)
    panels = figure.subplots(1, datasets.ngroups, squeeze=False)[0]
    for axes, (dataset, rows) in zip(panels, datasets, strict=True):
        for marker, (network, own) in zip("os^", rows.groupby("network", sort=False), strict=False):
            axes.plot(own["seconds"], 100 * own["accuracy"], marker=marker, label=network)
        axes.set(title=declared(str(dataset), "TITLE"), xlabel="Seconds of training, on one thread")
        axes.set(ylabel="Validation accuracy (%)", xlim=(0, None))
        axes.grid(True)
    style.legend(figure)
    machines = " and ".join(dict.fromkeys(points["device"] + ", " + points["precision"]))
    note = f"One run each, on {machines}. Earlier points come before the rate has decayed."
    style.save(figure, note, png, pdf)
