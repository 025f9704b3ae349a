"""The seconds that the scores took, at each level of noise."""

from pathlib import Path

import pandas as pd

from learnorder.core import files
from learnorder.reporting.tables import write_csv


def main(work: dict[str, list[Path]], output: Path) -> None:
    rows = [
        (noise, round(sum(files.load_record(path).get("seconds", 0) for path in paths), 1))
        for noise, paths in work.items()
    ]
    write_csv(output, pd.DataFrame(rows, columns=["noise", "seconds"]))
