"""The table of the accuracy benchmark, and its figure of accuracy against seconds.

`benchmark.accuracy` writes the curves, one file for each data set. A row is one network at one
numbered `point` of its training. The table keeps only the last point.
"""

from pathlib import Path

import pandas as pd

from learnorder.reporting import figure_files, names, style
from learnorder.reporting.tables import read_csv, write_csv

COLUMNS = ["dataset", "network", "epochs", "accuracy", "spearman", "seconds"]


def draw(points: pd.DataFrame) -> style.Drawing:
    datasets = points.groupby("dataset", sort=False)
    figure, panels = style.panels(datasets.ngroups, height=2.3, least_width=2.4)
    for axes, (dataset, rows) in zip(panels, datasets, strict=True):
        networks = rows.groupby("network", sort=False)
        for marker, (network, curve) in zip("os^", networks, strict=False):
            label = names.network(network.replace("-", "_"))
            axes.plot(curve["seconds"], 100 * curve["accuracy"], marker=marker, label=label)
        axes.set(title=names.dataset(dataset), xlabel="Seconds of training, on one thread")
        axes.set(ylabel="Validation accuracy (%)", xlim=(0, None))
        axes.grid(True)
    style.legend(figure)
    machines = " and ".join(dict.fromkeys(points["device"] + ", " + points["precision"]))
    note = f"One run each, on {machines}. Earlier points come before the rate has decayed."
    return style.Drawing(figure, "Each network's accuracy against its time of training.", note)


def main(
    curves: list[Path], table: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
) -> None:
    points = pd.concat(map(read_csv, curves))
    last_points = points[points["point"] == points["point"].max()]
    write_csv(table, last_points[COLUMNS], digits=4)
    with style.applied(style_sheet):
        figure_files.save(draw(points), png, pdf, caption)
