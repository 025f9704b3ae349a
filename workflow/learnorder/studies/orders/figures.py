"""Accuracy, and the effect of order, in each arm of the study of orders."""

from pathlib import Path

from learnorder.core.streams import stream
from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

NAMES = {
    "random": "Random folds",
    "same_start": "Same first tenth",
    "same_end": "Same last tenth",
    "random+fresh-norm": "Fresh batch-norm statistics",
    "random+decay": "Decaying rate",
    "balanced": "Balanced batches",
    "chosen": "Chosen order",
    "chosen+decay": "Chosen order, decaying rate",
}


def main(metrics: Path, variance: Path, provenance: Path, png: Path, pdf: Path) -> None:
    (about, records), runs = origin.read(provenance), read_csv(metrics).query("stage == 'test'")
    parts = read_csv(variance).set_index("arm").reindex(list(NAMES))
    figure = style.canvas(3)
    accuracy, spread = figure.subplots(1, 2, sharey=True)
    for place, arm in enumerate(NAMES):
        values = 100 * runs.loc[runs["arm"] == arm, "acc1"]
        heights = place + stream(0, "jitter").uniform(-0.25, 0.25, len(values))
        accuracy.plot(values, heights, ".", color=style.GREY, alpha=0.5, markeredgewidth=0)
        accuracy.vlines(values.mean(), place - 0.38, place + 0.38, "black")
    labels = list(NAMES.values())
    style.forest(spread, parts, "order", labels, -0.14, 0, "Whole effect of order within a seed")
    style.forest(spread, parts, "fold", labels, 0.14, 1, "The part that carries across seeds")
    accuracy.set_xlabel("Accuracy@1 (%): each run, and the mean")
    spread.set(xlabel="Standard deviation of accuracy@1 (points)", xlim=(0, None))
    accuracy.grid(axis="x")
    style.legend(figure)
    note = f"Bars are 95% intervals.{origin.divergence(records)}"
    style.save(figure, f"{origin.scope(about)} {note}", png, pdf)
