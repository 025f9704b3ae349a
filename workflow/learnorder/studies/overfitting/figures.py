"""Held-out against training Spearman, and below it each loss's lead over regression."""

from pathlib import Path

from learnorder.reporting import style
from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv

NAMES = {"regression": "Regression", "bpr": "BPR", "log_bpr": "Logarithmic BPR"}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    samples = read_csv(table).groupby("rows")
    figure = style.canvas(4.6)
    panels = figure.subplots(2, samples.ngroups, sharey="row", squeeze=False)
    for (top, bottom), (count, rows) in zip(panels.T, samples, strict=True):
        for place, loss in enumerate(NAMES):
            own, colour = rows[rows["loss"] == loss], style.COLOURS[place]
            look = "osD"[place] + "-"
            top.plot(own["train_spearman"], own["spearman"], look, c=colour, label=NAMES[loss])
            across = own["epochs"] * 1.04 ** (2 * place - 3)  # Side by side, so that both show.
            bottom.plot(across, own["lead"], look, c=colour)
            bottom.vlines(across, own["ci_low"], own["ci_high"], colour)
        for row in rows.query("loss == 'regression'").itertuples():
            point = row.train_spearman, row.spearman
            top.annotate(row.epochs, point, (4, -9), textcoords="offset points", size=7)
        top.margins(0.1)
        top.set(title=f"{count:,} training rows", xlabel="Spearman on the training rows")
        bottom.axhline(0, **style.BASELINE)
        bottom.set(xscale="log", xlabel="Epochs")
        bottom.set_xticks(epochs := rows["epochs"].unique(), map(str, epochs))
        bottom.minorticks_off()
    panels[0, 0].set_ylabel("Spearman on held-out rows")
    panels[1, 0].set_ylabel("Lead over regression")
    style.legend(figure)
    note = (
        "Points are means over seeds; regression's show the epochs. Bars are 95% paired intervals."
    )
    style.save(figure, f"{note} {footnote(provenance)}", png, pdf)
