"""table1.csv: our Table 1 for both papers in long form, beside their published values.

Each paper's study writes its rows as summary.csv, with one for each data set, setting and metric.
A row is `comparable` if it was measured with the paper's own data, network and schedule.
"""

from pathlib import Path

import pandas as pd

from learnorder.reporting import cells
from learnorder.reporting.provenance import caveats, read
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.report.published import comparability, with_published

COLUMNS = [
    *("study", "scale", "dataset", "setting", "metric", "value", "std", "n"),
    *("published", "published_std", "comparable", "note"),
]


def _text(metric: str, value: float, deviation: float) -> str:
    """Write one cell. Correlations share a column with p-values, so they get as many decimals."""
    if metric == "significant_pairs":
        return cells.number(value, decimals=0)
    if metric.endswith("_p"):
        return cells.p_value(value)
    return cells.with_spread(value, deviation, cells.P_DECIMALS)


def _for_reading(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.assign(
        ours=list(map(_text, table["metric"], table["value"], table["std"])),
        paper=list(map(_text, table["metric"], table["published"], table["published_std"])),
    )
    shown = shown[["data", "setting", "metric", "ours", "paper", "n", "comparable", "note"]]
    if not table["comparable"].any():  # The caption says so.
        return shown.drop(columns="comparable")
    return shown


def main(summaries: list[Path], output: Path) -> None:
    """Join the papers' rows. Each of `summaries` lies beside its study's provenance."""
    heads = [read(path.with_name("provenance.json")).head for path in summaries]
    parts = []
    for path, head in zip(summaries, heads, strict=True):
        rows = with_published(read_csv(path))
        parts.append(rows.assign(data=rows["dataset"].map(head.datasets)))
    table = pd.concat(parts, ignore_index=True)

    likeness = comparability(table["comparable"])
    caption = (
        "Table 1 of both papers. Spearman is the mean ± the standard deviation over n seeds, and "
        f"a test of the folds is over n runs. {likeness} "
        f"Scale: {heads[0].scale}.{caveats(*heads)}"
    )
    write_table(output, table[COLUMNS], caption, _for_reading(table))
