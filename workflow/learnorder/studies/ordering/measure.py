"""One row of metrics for each classifier, from its stored predictions.

This writes metrics.csv for every study that trains classifiers, and not only for the ordering grid.
A row has the run's keys, such as its setting and seed, and then its accuracies, NDCG and loss.
"""

from pathlib import Path

import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.reporting.provenance import Entry
from learnorder.reporting.tables import write_csv
from learnorder.stats.classification import score_run


def main(runs: list[Entry], metrics: Path) -> None:
    rows = []
    for entry in runs:
        record = files.load_record(entry.run)
        if record["diverged"]:
            log.warning("Warning: %s diverged.", entry.run.parent.name)
        rows.append(entry.keys | score_run(entry.run))
    write_csv(metrics, pd.DataFrame(rows))
