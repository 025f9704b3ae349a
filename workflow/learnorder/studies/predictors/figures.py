"""Each predictor's quality, from the cheapest down, and the best that each budget buys."""

from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv
from learnorder.studies.predictors.table import WORTH, best_buys, ranked


def pretrained(settings: dict[str, Any]) -> set[str]:
    """The predictors that use a network pretrained on outside data, themselves or in a part."""

    def uses(name: str) -> bool:
        method = settings["methods"][name]
        backbone = settings["backbones"].get(method.get("space"), {})
        return bool(backbone.get("model")) or any(map(uses, method.get("of", [])))

    return {name for name, method in settings["methods"].items() if method and uses(name)}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    about = files.read_json(provenance)
    rows = ranked(read_csv(table), about).sort_values(["seconds", "mean"])
    outside = rows["predictor"].isin(pretrained(about["settings"]["predictors"]))
    names = rows["predictor"] + outside.map({True: " *", False: ""})
    figure, is_level = style.canvas(1.3 + 0.17 * len(rows)), rows["predictor"] == "class-mean"
    has_choice, note = (~is_level).sum() > 1, "Seconds are those of one job."
    panels = figure.subplots(1, len(about["datasets"]), sharex=True, sharey=True, squeeze=False)[0]
    for axes, title in zip(panels, about["datasets"].values(), strict=True):
        style.forest(axes, rows, title, list(map("{}, {:,.0f} s".format, names, rows["seconds"])))
        for level in rows.loc[is_level, title]:
            axes.axvline(level, label="Class mean (an oracle on the unseen task)", **style.BASELINE)
        if has_choice:
            best, label = rows[title].mask(is_level).cummax(), "The best within this budget"
            axes.step(best, range(len(rows)), c=style.COLOURS[1], lw=1, zorder=1, label=label)
        axes.set(title=title, xlabel="Spearman with the C-scores")
        axes.grid(True)
    if has_choice:
        note += f" Each bold predictor gains over {WORTH} on the bold one above it."
        for place in rows.index.get_indexer(best_buys(rows).index):
            panels[0].get_yticklabels()[place].set_fontweight("bold")
    if outside.any():
        note += " * Uses a network that was pretrained on outside data."
    style.legend(figure)
    style.save(figure, f"{note} Bars are 95% bootstrap intervals. {origin.scope(about)}", png, pdf)
