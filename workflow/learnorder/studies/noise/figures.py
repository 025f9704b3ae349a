"""The figure of the noise study: how far each source of variation moves the accuracy."""

import pandas as pd

from learnorder.reporting import figure_files, names, style
from learnorder.reporting.style import Drawing

SUBJECT = "How far accuracy moves when only one thing is varied."
NAME_WIDTH = 1.0  # Inches, at most.


def _title(setting: str) -> str:
    """Name a setting by its batches, since the settings differ in nothing else."""
    match = names.GRID_SETTING.fullmatch(setting)
    if not match:
        return setting
    if match["whole"]:  # The setting's name ends in "-whole".
        return f"Batches of {match['batch']}, without the short last one"
    return f"Batches of {match['batch']}"


def draw(table: pd.DataFrame) -> Drawing:
    """Draw a panel for each setting, with a line for each source of variation."""
    rows = names.in_columns(table[["source", "sd", "ci_low", "ci_high"]])
    rows = rows.rename(columns={"ci_low": "sd_low", "ci_high": "sd_high"})
    settings = rows.groupby(table["setting"], sort=False)
    figure = style.canvas(0.6 + 0.2 * len(rows) + 0.3 * settings.ngroups)
    heights = list(settings.size())
    grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    panels = list(grid.flat)
    for axes, (setting, group) in zip(panels, settings, strict=True):
        style.forest(axes, group, "sd", [style.label(name, NAME_WIDTH) for name in group["source"]])
        axes.set_title(style.label(_title(setting), style.room() - NAME_WIDTH), loc="left")
    quantity = "Standard deviation of accuracy@1 within a seed (points)"
    panels[-1].set(xlabel=style.label(quantity, style.room() - NAME_WIDTH), xlim=(0, None))
    return Drawing(figure, SUBJECT, "Bars are 95% intervals.")


main = figure_files.program_for(draw)
