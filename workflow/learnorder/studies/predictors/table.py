"""Typeset the predictors' table: the best first, each with a short description.

It reads predictors.csv, which has a row for each predictor and test set, and writes it as Markdown
and LaTeX. A row is one of `predictors.methods`, a method of Table 1, or the class-mean baseline.
`head` is the study's provenance, in which the settings are plain JSON without their defaults.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from learnorder.reporting import names
from learnorder.reporting import provenance as origin
from learnorder.reporting.provenance import Head
from learnorder.reporting.tables import read_csv, typeset
from learnorder.reporting.text import counted
from learnorder.settings.layers import merge
from learnorder.settings.plugged import JOINT

# What each kind of predictor is. The braces take words for the predictor's settings.
KINDS = {
    "ridge": "Ridge regression from {space} features, without labels",
    "neighbours": "The share of {k} neighbours by {space} that have its label",
    "discriminant": "Its label's lead under a linear discriminant on {space}",
    "held_out": "Its label's lead in trainings that left it out",
    "dynamics": "Its {measure} over {epochs} epochs of {network}",
    "average": "The mean rank of {of}",
    "weighted": "A fitted blend of {of}",
    "density": "Its mean cosine to its {k} neighbours by {space}, without labels",
    "trained": "A network that learnt the source's scores by {loss}",
    "published": "The true scores",
    "support": "The score of the command difficulty, at effort quick",
    "dynamics_blend": "The score of the command difficulty, at effort standard",
}
LEARNT_JOINTLY = "The confidence of a network that learnt the source's classes and scores"
MEASURES = {"confidence": "mean confidence", "aum": "mean margin", "el2n": "mean error"}
WORTH = 0.02  # A slower predictor is worth its cost if it gains more than this in mean Spearman.
CAPTION = (
    "Spearman with the true scores of the cscore study's test sets, and its 95% bootstrap "
    "interval. Seconds are those of one job on the first data set."
)
YARDSTICK = (
    "The class mean is a yardstick: on the unseen task, it is taken from the test set's own scores."
)


def meaning(name: str, head: Head) -> str:
    """Say in a few words what a row of the table is."""
    settings = head.settings["predictors"]
    method = settings["methods"].get(name)
    if name == "published" and not method:
        return KINDS[name]
    if not method:
        return _trained_on_scores(name, head)
    if name in head.described:  # The first line of its function's docstring.
        return head.described[name]

    measure = method.get("measure", "confidence")
    space = method.get("space")
    # The values for the placeholders in `KINDS`. Without a `k`, the text says "its neighbours".
    words = {"k": "its", **method}
    words["of"] = ", ".join(map(names.predictor, method.get("of", [])))
    words["space"] = names.FEATURES.get(space, space)
    words["measure"] = MEASURES.get(measure, measure)
    if method["kind"] == "trained":
        if method["loss"] == JOINT:
            return LEARNT_JOINTLY
        words["loss"] = _loss(method["loss"])
    if method["kind"] == "dynamics":
        training = merge(settings["held_out"], method.get("training", {}))
        words["network"] = names.network(training["network"]["name"])
        words["epochs"] = training["recipe"]["epochs"]
    text = KINDS.get(method["kind"], "{kind}").format(**words)
    if clusters := method.get("clusters"):
        return f"{text}, with clusters of {names.FEATURES.get(clusters, clusters)} as labels"
    if method.get("measure") == "confidence":
        return f"{text}, a proxy of Jiang et al."
    return text


def _loss(written: str | dict[str, str]) -> str:
    """Return a loss's plain name. The provenance stores a name, or a mapping if it has options."""
    name = written if isinstance(written, str) else written["name"]
    return names.method(name)


def _trained_on_scores(name: str, head: Head) -> str:
    """Describe the class mean, or one of the methods of Table 1."""
    if name == "class-mean":
        return "Its class's mean score"
    text = "Our own loss, from pixels" if names.is_plugin(name) else "The paper's, from pixels"
    # A run is listed as "bpr-seed0-<identity>/<code>". A blend may add runs with the same seed.
    runs = [step for step in head.steps if step.startswith(f"{name}-seed")]
    seeds = {run.removeprefix(f"{name}-seed").partition("-")[0] for run in runs}
    if seeds:
        return f"{text}, with {counted(len(seeds), 'seed')}"
    return text


def ranked(frame: pd.DataFrame, head: Head) -> pd.DataFrame:
    """Return a row for each predictor, with the best `mean` Spearman over the data sets first.

    Each data set has a column that is named by its title, and two for the interval.
    """
    by_predictor = frame.groupby("predictor", sort=False)
    table = pd.DataFrame(index=list(by_predictor.groups))
    for dataset, title in head.datasets.items():
        rows = frame[frame["dataset"] == dataset].set_index("predictor")
        table[[title, f"{title}_low", f"{title}_high"]] = rows[["spearman", "ci_low", "ci_high"]]
    table["seconds"] = by_predictor["seconds"].first().round()
    table["mean"] = by_predictor["spearman"].mean()
    table["what_it_is"] = [meaning(name, head) for name in table.index]
    return table.sort_values("mean", ascending=False, kind="stable").reset_index(names="predictor")


def needing_true_scores(frame: pd.DataFrame) -> set[str]:
    """Return the predictors of predictors.csv that are only for comparison, never recommended.

    On the source, the class mean is no oracle, but it still needs the training rows' true scores.
    """
    return {"class-mean", *frame.loc[frame["oracle"], "predictor"]}


def best_buys(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a `ranked` table that are worth their cost, the cheapest first."""
    by_cost = table.sort_values(["seconds", "mean"], ascending=[True, False])
    best = -1.0
    chosen = []
    for place, mean in by_cost["mean"].items():
        if mean > best + WORTH:
            best = mean
            chosen.append(place)
    return table.loc[chosen]


def main(table: Path, provenance: Path) -> None:
    head = origin.read(provenance).head
    headings = {name: f"Spearman on {title}" for name, title in head.datasets.items()}
    shown = ranked(read_csv(table), replace(head, datasets=headings)).drop(columns="mean")
    caption = f"{CAPTION} {YARDSTICK}" if len(headings) > 1 else CAPTION
    typeset(table, shown, f"{caption} {origin.scope(head)}")
