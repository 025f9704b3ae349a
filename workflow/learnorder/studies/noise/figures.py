"""Each source's effect on accuracy, with a panel for each setting."""

from pathlib import Path

from learnorder.reporting import style
from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    rows = read_csv(table).rename(columns={"ci_low": "sd_low", "ci_high": "sd_high"})
    settings = rows.groupby("setting", sort=False)
    figure = style.canvas(0.9 + 0.2 * len(rows) + 0.25 * settings.ngroups)
    heights = list(settings.size())
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (setting, own) in zip(panels, settings, strict=True):
        style.forest(axes, own, "sd", list(own["source"].str.capitalize().str.replace("_", " ")))
        size, _, whole = str(setting).rpartition("-b")[2].partition("-")
        axes.set_title(
            f"Batches of {size}{', without the short last one' * bool(whole)}", loc="left"
        )
    panels[-1].set(xlabel="Standard deviation of accuracy@1 within a seed (points)", xlim=(0, None))
    style.save(figure, f"Bars are 95% intervals. {footnote(provenance)}", png, pdf)
