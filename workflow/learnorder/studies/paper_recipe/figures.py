"""Each loss's Spearman over the epochs."""

from pathlib import Path

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

NAMES = {"regression": "Regression", "bpr": "BPR", "naive_log_bpr": "Logarithmic BPR, naively"}


def main(curves: Path, provenance: Path, png: Path, pdf: Path) -> None:
    (about, runs), points = origin.read(provenance), read_csv(curves).query("metric == 'spearman'")
    figure = style.canvas(2.8)
    panels = figure.subplots(1, len(about["datasets"]), sharey=True, squeeze=False)[0]
    for axes, (dataset, title) in zip(panels, about["datasets"].items(), strict=True):
        for colour, (loss, name) in zip(style.COLOURS, NAMES.items(), strict=False):
            own = points[(points["dataset"] == dataset) & (points["setting"] == loss)]
            style.band(axes, own, colour, name)
        axes.set_title(title)
    panels[0].set_ylabel("Spearman with the C-scores")
    style.legend(figure)
    note = "On a fixed sample of each test set. Bands are one standard deviation over seeds."
    style.save(figure, f"{origin.scope(about)} {note}{origin.divergence(runs)}", png, pdf)
