"""Each curriculum's gain over plain shuffling."""

from pathlib import Path

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

NAMES = {
    "random-pool": "Growing pool, random order",
    "easy-bpr": "Easy first, by the BPR model",
    "easy-predictor": "Easy first, by our predictor",
    "easy-oracle": "Easy first, by true scores (oracle)",
    "hard-predictor": "Hard first, by our predictor",
}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    (about, runs), levels = origin.read(provenance), read_csv(table).groupby("noise")
    figure = style.canvas(2.4)
    panels = figure.subplots(1, levels.ngroups, sharey=True, sharex=True, squeeze=False)[0]
    for axes, (noise, rows) in zip(panels, levels, strict=True):
        rows = rows.set_index("arm").reindex([*NAMES, "shuffled"])
        style.forest(axes, rows.loc[list(NAMES)], "vs_shuffled", list(NAMES.values()))
        axes.axvline(0, **style.BASELINE)
        labels = f"{noise:.0%} of labels changed" if noise else "Clean labels"
        axes.set_title(f"{labels} (shuffling: {rows.loc['shuffled', 'acc1']:.1f}%)")
        axes.set_xlabel("Gain over shuffling (points of accuracy@1)")
    note = f"Bars are 95% intervals, paired by seed.{origin.divergence(runs)}"
    style.save(figure, f"{origin.scope(about)} {note}", png, pdf)
