"""The ordering paper's Table 1, and the analysis of variance behind it."""

from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core.progress import log
from learnorder.data.datasets import imagenet
from learnorder.reporting import provenance as origin
from learnorder.reporting.tables import read_csv, write_csv, write_table
from learnorder.stats.anova import fold_p_value, significant_pairs

TESTED = ["ndcg5", "acc1", "acc5"]
PAPERS_COLUMNS = ["ndcg5_p", "acc1_p", "acc5_p", "significant_pairs"]


def analyse(runs: pd.DataFrame, records: list[dict[str, Any]]) -> dict[str, Any]:
    notes = origin.warnings(records) + origin.mixed_machines(records)
    if runs["seed"].nunique() < 2:
        notes.append("the tests need two seeds")
    pairs, tukey = significant_pairs(runs, "acc1")
    return {
        **{f"{metric}_p": fold_p_value(runs, metric) for metric in TESTED},
        "significant_pairs": pairs,
        "tukey_pairs": tukey,
        **{f"{metric}_p_blocked": fold_p_value(runs, metric, block=True) for metric in TESTED},
        "mean_acc1": runs["acc1"].mean(),
        "n": runs["acc1"].count(),
        "note": "; ".join(notes),
    }


def main(metrics: Path, provenance: Path, table: Path, anova: Path, summary: Path) -> None:
    about, records = origin.read(provenance)
    full = pd.DataFrame(
        {"setting": name} | analyse(runs, [r for r in records if r["keys"]["setting"] == name])
        for name, runs in read_csv(metrics).groupby("setting", sort=False)
    )
    for row in full[full["note"].str.contains("diverged|warning")].itertuples():
        log.warning("%s: %s", row.setting, row.note)
    shown = full if full["note"].any() else full.drop(columns="note")
    paper, scope = ["setting", *PAPERS_COLUMNS], origin.scope(about)
    caption = (
        "Do folds differ? The p-values of a one-way ANOVA over n runs, and the pairs of folds "
        "whose accuracy@1 differs at 0.05, by uncorrected t-tests and by Tukey's test."
    )
    brief = shown.filter([*paper, "tukey_pairs", "n", "note"])
    write_table(table, full[paper], f"{caption} {scope}", brief)
    blocked = "The 'blocked' p-values are those of the model fold + seed."
    write_table(anova, full, f"{caption} {blocked} {scope}", shown)

    long = full.melt(["setting", "n", "note"], PAPERS_COLUMNS, "metric", ignore_index=False)
    comparable = long["setting"].isin(about["comparable"]) & (about["images"] == imagenet.ROWS)
    cells = {"study": "ordering", "scale": about["scale"], "dataset": next(iter(about["datasets"]))}
    write_csv(
        summary, long.assign(**cells, std=None, comparable=comparable).sort_index(kind="stable")
    )
