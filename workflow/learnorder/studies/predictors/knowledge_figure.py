"""The figure of the best predictor at each level of knowledge, with and without pretraining.

A level is the most that a predictor is told about the image that it scores. Each includes those
before it: see `knowledge.py`.
"""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnorder.reporting import figure_files, names, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv
from learnorder.studies.predictors.knowledge import best_by_knowledge

SUBJECT = "What each kind of knowledge about an image buys."
LEVELS = {
    "image": "The image",
    "classes": "+ its task's classes",
    "label": "+ its own label",
    "training": "+ its training",
}
SERIES = {False: "No pretraining", True: "With a pretrained model"}
PANEL_WIDTH = 3.0  # Inches, at least.
NAME_WIDTH = 1.3  # Inches.
BAR_HEIGHT = 0.38


def _draw_panel(axes: Axes, best: pd.DataFrame) -> None:
    """Draw a bar for each of one data set's best predictors, and write its name on it."""
    for number, (is_pretrained, label) in enumerate(SERIES.items()):
        rows = best[best["pretrained"] == is_pretrained]
        if rows.empty:
            continue
        places = rows["knows"].map(list(LEVELS).index) + (number - 0.5) * BAR_HEIGHT
        colour = style.colour(number)
        axes.barh(places, rows["spearman"], BAR_HEIGHT, color=colour, alpha=0.35, label=label)
        below_the_name = places + 0.42 * BAR_HEIGHT
        axes.hlines(below_the_name, rows["ci_low"], rows["ci_high"], colour, linewidth=1)
        for place, row in zip(places, rows.itertuples(), strict=True):
            text = f"{row.spearman:.2f}  {names.predictor(row.predictor)}"
            axes.text(0.015, place, style.label(text), va="center", fontsize="small")
    axes.set_yticks(range(len(LEVELS)), list(LEVELS.values()))
    axes.set(xlim=(0, 1), ylim=(len(LEVELS) - 0.5, -0.5), xlabel="Spearman")


def draw(best: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """Draw a panel for each data set. `titles` has their titles, by their names in the table."""
    if best.empty:
        return style.empty_figure("The table does not say what each predictor knows.")
    figure, panels = style.panels(len(titles), 2.6, PANEL_WIDTH, sharex=True, sharey=True)
    for axes, (dataset, title) in zip(panels, titles.items(), strict=True):
        _draw_panel(axes, best[best["dataset"] == dataset])
        style.title(axes, title, margin=NAME_WIDTH)
    style.legend(figure)
    return figure


def main(
    table: Path, provenance: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = ""
) -> None:
    head = origin.read(provenance).head
    note = (
        "Each bar is the best predictor of its colour that knows this much, by its Spearman with "
        "the true C-scores. To know a task's classes is to have trained on other labelled images "
        "of it, which no predictor does on the unseen task. "
        f"Lines are 95% bootstrap intervals. {origin.scope(head)}"
    )
    with style.applied(style_sheet):
        figure = draw(best_by_knowledge(read_csv(table)), dict(head.datasets))
        figure_files.save(style.Drawing(figure, SUBJECT, note), png, pdf, caption)
