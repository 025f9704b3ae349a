"""The effects of order and of rounding against the length of the training."""

from pathlib import Path

from learnorder.reporting import style
from learnorder.reporting.provenance import footnote
from learnorder.reporting.tables import read_csv


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    figure = style.canvas(2.8)
    schedules = read_csv(table).groupby("schedule", sort=False)
    panels = figure.subplots(1, schedules.ngroups, sharey=True, squeeze=False)[0]
    for axes, (schedule, rows) in zip(panels, schedules, strict=True):
        for source, ends, shift, look in (
            ("order", "ci", 0.96, "o-"),
            ("rounding", "rounding", 1.04, "s-"),
        ):
            across = rows["epochs"] * shift
            (line,) = axes.plot(
                across, rows[f"{source}_sd"], look, label=source.capitalize(), clip_on=False
            )
            axes.vlines(across, rows[f"{ends}_low"], rows[f"{ends}_high"], line.get_color())
        axes.set(title=f"Schedule: {schedule}", xscale="log", xlabel="Epochs, and the accuracy")
        axes.set_xticks(rows["epochs"], map("{}\n{:.0f}%".format, rows["epochs"], rows["accuracy"]))
        axes.minorticks_off()
    panels[0].set(ylabel="SD of accuracy (points)", ylim=(0, None))
    style.legend(figure)
    style.save(figure, f"Bars are 95% intervals. {footnote(provenance)}", png, pdf)
