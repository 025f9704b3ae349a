"""The benchmark's rates, one panel for each case."""

from pathlib import Path

import pandas as pd

from learnorder.reporting import figure_files, style
from learnorder.reporting.tables import read_csv


def draw(rows: pd.DataFrame) -> style.Drawing:
    """Draw the table of details: a bar for each loop, and a line over the rates of its turns."""
    if "slowest" not in rows:  # The case of scaling has no turns.
        rows = rows.assign(slowest=rows["rate"], fastest=rows["rate"])
    cases = rows.groupby("case", sort=False)
    figure = style.canvas(0.4 + 0.6 * cases.ngroups + 0.2 * len(rows))
    panels = figure.subplots(cases.ngroups, squeeze=False, height_ratios=list(cases.size()))[:, 0]
    for axes, (case, loops) in zip(panels, cases, strict=True):
        colours = [
            style.colour(0) if loop.startswith("ours") else style.GREY for loop in loops["loop"]
        ]
        axes.barh(loops["loop"], loops["rate"], 0.7, color=colours)
        axes.hlines(loops["loop"], loops["slowest"], loops["fastest"], "black", linewidth=1)
        ends = loops["fastest"].fillna(loops["rate"])
        for place, (rate, end) in enumerate(zip(loops["rate"], ends, strict=True)):
            axes.text(end, place, f" {rate:,.0f}", va="center")
        axes.set_title(str(case), loc="left")
        axes.set_xlim(0, 1.12 * ends.max())
        axes.invert_yaxis()
    panels[-1].set_xlabel("Images a second")
    note = f"Generated images on {rows['device'].iloc[0]}. Lines span the turns."
    return style.Drawing(figure, "The speed of each training loop.", note)


def main(details: Path, png: Path, pdf: Path, caption: Path, style_sheet: str = "") -> None:
    with style.applied(style_sheet):
        figure_files.save(draw(read_csv(details)), png, pdf, caption)
