"""The gain over keeping all rows, by the share removed, with a panel for each score."""

from pathlib import Path

from matplotlib.ticker import PercentFormatter

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

NAMES = {
    "random": "At random",
    "easiest": "Easiest removed",
    "hardest": "Hardest removed",
    "coverage": "By coverage",
}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    (about, runs), frame = origin.read(provenance), read_csv(table)
    scores, figure = about["settings"]["pruning"]["scores"], style.canvas(3)
    panels = figure.subplots(1, len(scores), sharey=True, squeeze=False)[0]
    for axes, score in zip(panels, scores, strict=True):
        for place, (rule, name) in enumerate(NAMES.items()):
            rows = frame[(frame["rule"] == rule) & frame["score"].isin([score, "none"])]
            rows, colour = rows.sort_values("removed"), style.COLOURS[place]
            shares = rows["removed"] + 0.008 * (place - 1.5)  # Side by side, so that all show.
            axes.plot(shares, rows["gain"], color=colour, marker="osD^"[place], label=name)
            axes.vlines(shares, rows["ci_low"], rows["ci_high"], colour)
        axes.axhline(0, **style.BASELINE)
        axes.set(title=f"By {score}", xlabel="Rows removed", xticks=frame["removed"][1:].unique())
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    panels[0].set_ylabel("Gain over all rows (points of accuracy@1)")
    style.legend(figure)
    note = (
        f"All rows give {frame['accuracy'].iloc[0]:.1f}%. Bars are 95% intervals, paired by seed."
    )
    style.save(figure, f"{origin.scope(about)} {note}{origin.divergence(runs)}", png, pdf)
