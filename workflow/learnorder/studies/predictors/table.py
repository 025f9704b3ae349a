"""The predictors' table, typeset: the best first, each with what it is."""

from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import files
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, typeset
from learnorder.reporting.text import counted
from learnorder.settings.layers import merge

KINDS = {
    "ridge": "Ridge regression from {space} features, without labels",
    "neighbours": "The share of {k} neighbours by {space} that have its label",
    "discriminant": "Its label's lead under a linear discriminant on {space}",
    "held_out": "Its label's lead in trainings that left it out",
    "dynamics": "Its {measure} over {epochs} epochs of {network}",
    "average": "The mean rank of {of}",
    "weighted": "A fitted blend of {of}",
    "support": "The score of the command difficulty, at effort quick",
    "dynamics_blend": "The score of the command difficulty, at effort standard",
}
MEASURES = {"confidence": "mean confidence", "aum": "mean margin", "el2n": "mean error"}
WORTH = 0.02  # The gain in mean Spearman for which a dearer predictor is worth its cost.
CAPTION = (
    "Spearman with the true scores of the cscore study's test sets, and its 95% bootstrap "
    "interval. Seconds are those of one job on the first data set. The class mean is a yardstick: "
    "on the unseen task, it is taken from the test set's own scores."
)


def meaning(name: str, about: dict[str, Any]) -> str:
    if not (method := about["settings"]["predictors"]["methods"].get(name)):
        seeds = sum(step.startswith(f"{name}-seed") for step in about["steps"])
        papers = "The paper's, from pixels" + f", with {counted(seeds, 'seed')}" * bool(seeds)
        return "Its class's mean score" if name == "class-mean" else papers
    given = {"k": "its", **method, "of": ", ".join(method.get("of", []))}
    given["measure"] = MEASURES.get(measure := method.get("measure", "confidence"), measure)
    credit = ", a proxy of Jiang et al." * (method.get("measure") == "confidence")
    if method["kind"] == "dynamics":
        training = merge(about["settings"]["predictors"]["held_out"], method.get("training", {}))
        given |= {"network": training["network"]["name"], "epochs": training["recipe"]["epochs"]}
    own = about.get("described", {}).get(name)
    return own or KINDS.get(method["kind"], "{kind}").format(**given) + credit


def ranked(frame: pd.DataFrame, about: dict[str, Any]) -> pd.DataFrame:
    """A row for each predictor, by its `mean` Spearman. Each data set has its own columns."""
    each = frame.groupby("predictor", sort=False)
    table = pd.DataFrame(index=list(each.groups))
    for dataset, title in about["datasets"].items():
        own = frame[frame["dataset"] == dataset].set_index("predictor")
        table[[title, f"{title}_low", f"{title}_high"]] = own[["spearman", "ci_low", "ci_high"]]
    table = table.assign(seconds=each["seconds"].first().round(), mean=each["spearman"].mean())
    table["what_it_is"] = [meaning(name, about) for name in table.index]
    return table.sort_values("mean", ascending=False, kind="stable").reset_index(names="predictor")


def best_buys(table: pd.DataFrame) -> pd.DataFrame:
    """Those `ranked` predictors that are worth their cost, the cheapest first."""
    table, best, chosen = table.query("predictor != 'class-mean'"), -1.0, []
    for place, mean in table.sort_values(["seconds", "mean"], ascending=[True, False])[
        "mean"
    ].items():
        if mean > best + WORTH:
            best = mean
            chosen.append(place)
    return table.loc[chosen]


def main(table: Path, provenance: Path) -> None:
    about = files.read_json(provenance)
    shown = ranked(read_csv(table), about).drop(columns="mean")
    typeset(table, shown, f"{CAPTION} {origin.scope(about)}")
