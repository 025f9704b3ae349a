"""The figure of the predictors: the quality and cost of each, and the best that a budget buys.

It has a panel for each test set, and a row for each predictor, the cheapest at the top. A stepped
line follows the best Spearman so far. A name is bold if the predictor is worth its extra cost.
"""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnorder.reporting import figure_files, names, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv
from learnorder.studies.predictors.table import WORTH, best_buys, needing_true_scores, ranked

SUBJECT = "Each predictor's quality, with the cheapest at the top."
PANEL_WIDTH = 2.8  # Inches, at least.
NAME_WIDTH = 2.25  # Inches, at most.


def pretrained(table: pd.DataFrame) -> set[str]:
    """Return the predictors that use a pretrained network, directly or as part of a blend."""
    # A table from release 0.2.0 has no column `pretrained`.
    flags = table.reindex(columns=["predictor", "pretrained"])
    return set(flags.loc[flags["pretrained"].eq(True), "predictor"])


def _has_several(rows: pd.DataFrame) -> bool:
    """Say whether there are several predictors besides the class mean."""
    return (rows["predictor"] != "class-mean").sum() > 1


def _labels(rows: pd.DataFrame, starred: set[str]) -> list[str]:
    """Return each predictor's name and cost."""
    inches = min(NAME_WIDTH, 0.7 * style.room())
    labels = []
    for row in rows[["predictor", "seconds"]].itertuples():
        star = " *" if row.predictor in starred else ""
        text = f"{names.predictor(row.predictor)}{star}, {row.seconds:,.0f} s"
        labels.append(style.label(text, inches))
    return labels


def _draw_panel(axes: Axes, rows: pd.DataFrame, title: str, labels: list[str]) -> None:
    """Draw the Spearman of each predictor on one data set, whose column is named `title`."""
    style.forest(axes, rows, title, labels)
    for level in rows.loc[rows["predictor"] == "class-mean", title]:
        axes.axvline(level, label="Class mean", **style.BASELINE)
    if _has_several(rows):
        best_so_far = rows[title].where(rows["is_usable"]).cummax()
        label = "The best within this budget"
        axes.step(best_so_far, range(len(rows)), c=style.colour(1), lw=1, zorder=1, label=label)
    if style.room() < 2 * PANEL_WIDTH:  # Let the title extend over the predictors' names.
        axes.set_title(style.label(title), loc="right")
    else:
        style.title(axes, title, margin=NAME_WIDTH)
    axes.set_xlabel("Spearman")
    axes.grid(True)


def draw(rows: pd.DataFrame, titles: list[str], starred: set[str]) -> Figure:
    """Draw a panel for each of `titles`. `rows` are the `ranked` predictors, the cheapest first.

    Their column `is_usable` says whether a predictor does without the true scores.
    """
    labels = _labels(rows, starred)
    lines = max(label.count("\n") + 1 for label in labels)
    height = 0.7 + (0.04 + 0.11 * lines) * len(rows)
    figure, panels = style.panels(len(titles), height, PANEL_WIDTH, sharex=True, sharey=True)
    for axes, title in zip(panels, titles, strict=True):
        _draw_panel(axes, rows, title, labels)
    if _has_several(rows):
        bold = rows.index.get_indexer(best_buys(rows[rows["is_usable"]]).index)
        for axes in panels:
            ticks = axes.yaxis.get_major_ticks()
            for place in bold:
                ticks[place].label1.set_fontweight("bold")
    style.legend(figure)
    return figure


def main(
    table: Path, provenance: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
) -> None:
    """Draw and save the figure. Its note explains only the marks that appear in it."""
    head = origin.read(provenance).head
    measured = read_csv(table)
    rows = ranked(measured, head).sort_values(["seconds", "mean"])
    rows["is_usable"] = ~rows["predictor"].isin(needing_true_scores(measured))
    starred = pretrained(measured)

    notes = ["Spearman correlation with the true C-scores. Seconds are those of one job."]
    if len(head.datasets) > 1:
        notes.append("On the unseen task, the class mean is an oracle.")
    if _has_several(rows):
        notes.append(f"A bold predictor beats the bold one above by over {WORTH} in mean Spearman.")
    if starred:
        notes.append("* Uses a network that was pretrained on outside data.")
    notes += ["Bars are 95% bootstrap intervals.", origin.scope(head)]
    with style.applied(style_sheet):
        figure = draw(rows, list(head.datasets.values()), starred)
        figure_files.save(style.Drawing(figure, SUBJECT, " ".join(notes)), png, pdf, caption)
