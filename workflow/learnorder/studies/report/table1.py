"""Both papers' Table 1 in long form."""

from pathlib import Path

import pandas as pd

from learnorder.core import files
from learnorder.reporting.provenance import caveats
from learnorder.reporting.tables import read_csv, write_table
from learnorder.studies.report.published import published

COLUMNS = [
    *("study", "scale", "dataset", "setting", "metric", "value", "std", "n"),
    *("published", "published_std", "comparable", "note"),
]


def main(summaries: list[Path], output: Path) -> None:
    ours = pd.concat(map(read_csv, summaries))
    table = ours.merge(published(), "left", ["study", "dataset", "setting", "metric"])
    abouts = [files.read_json(summary.with_name("provenance.json")) for summary in summaries]
    caption = f"Table 1 of both papers. Scale: {abouts[0]['scale']}.{caveats(*abouts)}"
    write_table(output, table[COLUMNS], caption)
