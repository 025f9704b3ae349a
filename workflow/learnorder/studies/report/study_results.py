"""One study's results, as the verdicts and the report read them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from learnorder.reporting import names, provenance
from learnorder.reporting.provenance import Head, RunRecord
from learnorder.reporting.tables import read_csv


@dataclass(frozen=True)
class StudyResults:
    """A study's provenance, and the folder from which its tables can be read."""

    name: str
    root: Path  # The folder of a scale or of a tag, such as results/cpu.
    head: Head  # The provenance's header: the study's scale, data sets and settings.
    runs: list[RunRecord]

    def table(self, stem: str) -> pd.DataFrame:
        """Read a table by its path under the root, such as `cscore/baselines`."""
        return read_csv(self.root / f"{stem}.csv")

    def metrics(self) -> pd.DataFrame:
        """Read the measurements of the study's runs."""
        return self.table(f"{self.name}/metrics")

    @property
    def data(self) -> str:
        """The titles of the study's data sets, such as "CIFAR-100 and CIFAR-10"."""
        return " and ".join(map(names.title, self.head.datasets.values()))


def read_results(path: Path) -> StudyResults:
    """Open a study by its provenance file.

    That is `<study>/provenance.json` or, for a study that shares another's folder, a file of the
    study's own name, such as `cscore/predictors.json`.
    """
    name = path.parent.name if path.stem == "provenance" else path.stem
    head, runs = provenance.read(path)
    return StudyResults(name, path.parents[1], head, runs)


def read_studies(measurements: list[Path]) -> dict[str, StudyResults]:
    """Open, by name, each study whose provenance file is among these files."""
    studies = [read_results(path) for path in measurements if path.suffix == ".json"]
    return {results.name: results for results in studies}
