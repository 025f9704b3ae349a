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
        for colour, marker, rule in zip(style.COLOURS, "osD^", NAMES, strict=False):
            rows = frame[(frame["rule"] == rule) & frame["score"].isin([score, "none"])]
            rows = rows.sort_values("removed")
            axes.plot(rows["removed"], rows["gain"], color=colour, marker=marker, label=NAMES[rule])
            axes.vlines(rows["removed"], rows["ci_low"], rows["ci_high"], colour)
        axes.axhline(0, **style.BASELINE)
        axes.set(title=f"By {score}", xlabel="Rows removed", xticks=frame["removed"].unique())
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    panels[0].set_ylabel("Gain over all rows (points of accuracy@1)")
    style.legend(figure)
    note = (
        f"All rows give {frame['accuracy'].iloc[0]:.1f}%. Bars are 95% intervals, paired by seed."
    )
    style.save(figure, f"{origin.scope(about)} {note}{origin.divergence(runs)}", png, pdf)
