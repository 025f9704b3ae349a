"""The predictors' quality against their cost."""

from pathlib import Path
from typing import Any

import numpy as np

from learnorder.core import files
from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

FAMILIES = {
    "The paper's methods": "s",
    "Neighbours' labels": "o",
    "Other, no training": "D",
    "With short trainings": "^",
}


def pretrained(settings: dict[str, Any]) -> set[str]:
    """The predictors that use a network pretrained on outside data, themselves or in a part."""

    def uses(name: str) -> bool:
        method = settings["methods"][name]
        backbone = settings["backbones"].get(method.get("space"), {})
        return bool(backbone.get("model")) or any(map(uses, method.get("of", [])))

    return {name for name, method in settings["methods"].items() if method and uses(name)}


def main(table: Path, provenance: Path, png: Path, pdf: Path) -> None:
    about, rows = files.read_json(provenance), read_csv(table).dropna(subset="spearman")
    methods = about["settings"]["predictors"]["methods"]
    kind = rows["predictor"].map({name: m["kind"] for name, m in methods.items() if m})
    rows["family"] = np.select([kind.isna(), kind == "neighbours", ~rows["trains"]], [0, 1, 2], 3)
    rows["outside"] = rows["predictor"].isin(pretrained(about["settings"]["predictors"]))
    below, rows = (rows["spearman"] < 0).sum(), rows[rows["spearman"] >= 0]
    figure = style.canvas(3.3)
    panels = figure.subplots(1, len(about["datasets"]), sharey=True, squeeze=False)[0]
    for axes, (dataset, title) in zip(panels, about["datasets"].items(), strict=True):
        own = rows[rows["dataset"] == dataset]
        for level in own.loc[own["predictor"] == "class-mean", "spearman"]:
            axes.axhline(level, label="Class mean (an oracle on the unseen task)", **style.BASELINE)
        own = own[own["predictor"] != "class-mean"]
        for family, group in own.groupby("family"):
            (label, marker), colour = list(FAMILIES.items())[family], style.COLOURS[family]
            axes.vlines(group["seconds"], group["ci_low"], group["ci_high"], colour, linewidth=0.8)
            for outside, fill in [(False, "full"), (True, "none")]:
                points = group.loc[group["outside"] == outside, ["seconds", "spearman"]].to_numpy()
                name = None if outside else label
                axes.plot(*points.T, marker, color=colour, label=name, fillstyle=fill, alpha=0.85)
        best = own.loc[own.groupby("trains")["spearman"].idxmax()]
        for row in best.itertuples():
            axes.annotate(
                row.predictor,
                (row.seconds, row.spearman),
                (0.36, 0.97 if row.trains else 0.8),
                textcoords="axes fraction",
                ha="right",
                va="center",
                size=7,
                arrowprops={"arrowstyle": "-", "color": style.GREY, "lw": 0.5, "relpos": (1, 0.5)},
            )
        axes.set(title=title, xscale="log", xlabel="Cost (seconds of one job)")
        axes.grid()
    panels[0].set_ylabel("Spearman with the C-scores")
    style.legend(figure, 3)
    note = "Bars are 95% bootstrap intervals. Hollow marks use networks pretrained on outside data."
    note += f" Left out as negative: {below}." if below else ""
    style.save(figure, f"{origin.scope(about)} {note}", png, pdf)
