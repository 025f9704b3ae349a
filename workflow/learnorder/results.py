"""Read a study's results as tidy tables.

Example:
    from learnorder import results

    runs = results.runs("cscore", scale="cpu")
    runs[runs.metric == "spearman"].groupby(["setting", "dataset"]).value.mean()
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np
import pandas as pd

from learnorder.core import files, plugins
from learnorder.errors import UserError
from learnorder.reporting import provenance
from learnorder.reporting.provenance import Head, RunRecord, StoredFiles
from learnorder.reporting.tables import read_csv
from learnorder.settings import bundle
from learnorder.settings.model import Scale
from learnorder.stats.classification import METRICS

__all__ = ["curves", "predictions", "runs"]

# A built study has a folder such as results/cpu/cscore, with metrics.csv, perhaps curves.csv, and
# provenance.json. The provenance lists the runs, each with its `keys`: the cells that identify it
# in a table. Predictions and losses are in the runs' own files, under results/runs/.

Folder = str | PathLike[str]
MEASURED = ["dataset", "metric", "value"]
# A study that trains on several data sets tells its runs apart by a key `dataset`. Here that column
# names what a value was measured on, so the key gets this name.
TRAINED_ON = "trained_on"


def runs(
    study: str = "cscore",
    scale: str = "demo",
    tag: str | None = None,
    folder: Folder = ".",
    *,
    reference: bool = False,
) -> pd.DataFrame:
    """Return each run's final metrics, with one row for each run, data set and metric.

    Args:
        study: Such as "cscore", "ordering" or "curriculum", or one of your own comparisons.
        scale, tag: The scale and the tag with which the study was built.
        folder: The folder that holds results/.
        reference: Read the measurements that come with learnorder, and not your own.

    Returns:
        The columns that tell the study's runs apart, such as `setting` and `seed`. Then come
        `dataset`, `metric` and `value`, and the run's `seconds` and whether it `diverged`.
        In "adaptive", which trains on several data sets, the first column is `trained_on`.

    Raises:
        UserError: If the study has not been built there. The message gives the command.

    Example:
        runs("ordering", scale="cpu").query("metric == 'acc1'")
    """
    built = _find(study, scale, tag, folder, reference)
    table = read_csv(built.place / "metrics.csv")
    if "metric" not in table:  # Studies of classifiers have a column for each metric.
        metrics = [name for name in METRICS if name in table]
        table = table.rename(columns={"dataset": TRAINED_ON}).melt(built.keys, metrics, "metric")
        table["dataset"] = table.get(TRAINED_ON, built.about.first_dataset)
    table = table[table["metric"] != "diverged"]  # It becomes a column, from the provenance.
    records = pd.DataFrame(
        run.keys | {"seconds": run.seconds, "diverged": run.diverged} for run in built.runs
    )
    columns = [*built.keys, *MEASURED, "seconds", "diverged"]
    return records.merge(table, on=built.keys)[columns]


def curves(
    study: str = "cscore",
    scale: str = "demo",
    tag: str | None = None,
    folder: Folder = ".",
    *,
    reference: bool = False,
) -> pd.DataFrame:
    """Return each run's metrics over its epochs. The arguments are those of `runs`.

    Returns:
        The columns that tell the runs apart, then `epoch`, `dataset`, `metric` and `value`. The
        mean training loss of each epoch has the data set "train" and the metric "loss". It is
        read from the runs themselves, so the reference lacks it.

    Raises:
        UserError: If the study has not been built there, or its runs have been deleted.

    Example:
        curves("cscore", scale="cpu").query("dataset == 'train'")
    """
    built = _find(study, scale, tag, folder, reference)
    columns = [*built.keys, "epoch", *MEASURED]
    parts = []
    if (built.place / "curves.csv").exists():
        parts.append(read_csv(built.place / "curves.csv"))
    if not reference:
        parts += [_training_losses(built, run) for run in built.runs]
    parts = [part for part in parts if len(part)]
    if not parts:
        return pd.DataFrame(columns=columns)
    return pd.concat(parts, ignore_index=True)[columns]


def predictions(
    study: str = "cscore", scale: str = "demo", tag: str | None = None, folder: Folder = "."
) -> pd.DataFrame:
    """Return what each run predicts for each test image. The arguments are those of `runs`.

    Returns:
        The columns that tell the runs apart, then `dataset`, `row`, `predicted` and `true`.
        For C-scores, `true` is the score, and a method with bins predicts the middle of its
        expected bin. For a classifier, both are class numbers. `row` is the image's position in
        the data set's training part, or in its test part if the run was tested on that. Your own
        images also have their `path` and their `label`.

    Raises:
        UserError: If the study has not been built there, or its runs have been deleted.

    Example:
        table = predictions("cscore", scale="cpu")
        table.groupby(["setting", "dataset", "row"]).predicted.mean()
    """
    built = _find(study, scale, tag, folder, reference=False)

    @cache  # All runs have the same few test sets.
    def names_in(dataset: str, images: Path) -> pd.DataFrame:
        return _paths_and_labels(built, dataset, images)

    parts = []
    for run in built.runs:
        for test_set in _test_sets(built, run):
            table = test_set.predictions
            if built.stored(test_set.dataset).listing:  # Only a user's own images have one.
                table = table.join(names_in(test_set.dataset, test_set.images), on="row")
            parts.append(table)
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class _BuiltStudy:
    """A built study: where its files are, and the header and the runs of its provenance."""

    folder: Path  # The folder that holds results/.
    place: Path  # The folder with the study's measurements.
    about: Head
    runs: list[RunRecord]

    @property
    def keys(self) -> list[str]:
        """The columns that tell the runs apart."""
        return list(self.runs[0].keys)

    def stored(self, dataset: str) -> StoredFiles:
        """Return the files behind a data set's rows: its scores, and its images' paths."""
        return self.about.stored.get(dataset, StoredFiles(key=dataset))

    def trained_on(self, run: RunRecord) -> str:
        """Return the name of the data set that a run was trained on."""
        return run.keys.get(TRAINED_ON, self.about.first_dataset)

    def dataset_of(self, run: RunRecord, test: str) -> str:
        """Return the `dataset` column's value for the test set that a run's file calls `test`.

        That is a data set's key, or "train" for the run's own training rows, or a word such as
        "test" for held-out rows of the data set that it was trained on.
        """
        for name in self.about.datasets:
            if self.stored(name).key == test:
                return name
        return test if test == "train" else self.trained_on(run)

    def file_of(self, run: RunRecord) -> Path:
        """Return a run's file, which is in the folder of whichever study first planned the run."""
        for study in sorted((self.folder / files.RESULTS / "runs").glob("*")):
            file = study / run.name / f"{run.code}.npz"
            if file.exists():
                return file
        raise UserError(f"The run {run.name} is not under {self.folder / files.RESULTS}/runs.")


class _TestSet(NamedTuple):
    """One of a run's test sets."""

    dataset: str  # The name of the data set that it is a part of.
    images: Path  # The prepared file.
    predictions: pd.DataFrame


def _find(study: str, scale: str, tag: str | None, folder: Folder, reference: bool) -> _BuiltStudy:
    """Return a study's measurements, or raise a `UserError` that says how to get them."""
    scales = get_args(Scale)
    if scale not in scales:
        raise UserError(f"'{scale}' is not a scale. {plugins.suggestion(scale, scales)}")
    if study == "predictors":
        raise UserError("The predictors have no runs of their own. Read cscore/predictors.csv.")

    roots = [Path(folder) / files.RESULTS]
    if reference:  # Look in the working folder first, and then in the package.
        roots = [each / files.RESULTS / "reference" for each in (Path(folder), bundle.root())]
    subfolder = Path(scale, "tags", tag) if tag else Path(scale)
    for root in roots:
        place = root / subfolder / study
        if (place / "provenance.json").exists() and (place / "metrics.csv").exists():
            about, records = provenance.read(place / "provenance.json")
            return _BuiltStudy(Path(folder), place, about, list(map(_with_key_renamed, records)))

    sentences = [f"{roots[0] / subfolder} holds no results of '{study}'."]
    other_studies = _folders_with(roots[-1] / subfolder, "provenance.json")
    if other_studies:
        sentences.append(f"It has: {', '.join(other_studies)}.")
    other_tags = _folders_with(roots[-1] / scale / "tags", f"{study}/provenance.json")
    if other_tags:
        sentences.append(f"Give the tag of one that is built: {', '.join(other_tags)}.")
    elif not reference:
        sentences.append(
            f"Build them with `{_command_for(study, scale, tag)}`, or read the ones that "
            "come with learnorder with reference=True."
        )
    raise UserError(" ".join(sentences))


def _with_key_renamed(run: RunRecord) -> RunRecord:
    """Return the record with its key `dataset`, if it has one, called `TRAINED_ON`."""
    keys = {TRAINED_ON if key == "dataset" else key: value for key, value in run.keys.items()}
    return replace(run, keys=keys)


def _folders_with(parent: Path, file: str) -> list[str]:
    """Return the names of those folders in `parent` that hold this file."""
    return sorted(folder.name for folder in parent.glob("*") if (folder / file).exists())


def _command_for(study: str, scale: str, tag: str | None) -> str:
    """Return the command that builds a study."""
    target = "results/table1.csv" if study in ("cscore", "ordering") else study
    command = f"snakemake {target} --config scale={scale}"
    if tag:
        return f"{command} tag={tag}"
    return command


def _training_losses(built: _BuiltStudy, run: RunRecord) -> pd.DataFrame:
    """Return a run's mean training loss in each epoch, as rows of `curves`."""
    losses = files.load(built.file_of(run), "train_loss").astype(float)
    epochs = np.arange(1, len(losses) + 1)
    columns = {"epoch": epochs, "dataset": "train", "metric": "loss", "value": losses}
    return pd.DataFrame(run.keys | columns)


def _test_sets(built: _BuiltStudy, run: RunRecord) -> Iterator[_TestSet]:
    """Yield each of a run's test sets, with the run's predictions on it."""
    file = built.file_of(run)
    settings = files.load_record(file)["settings"]
    for test, examples in settings["tests"].items():
        dataset = built.dataset_of(run, test)
        images = built.folder / examples["data"]
        outputs = files.load_all(file, f"final/{test}/")
        if "top5" in outputs:  # A classifier: its five likeliest classes, the best first.
            predicted = outputs["top5"][:, 0]
            true = files.load(images, "labels")
        elif "score" in outputs:
            predicted = outputs["score"]
            true = _true_scores(built, dataset, examples.get("targets"))
        else:  # The middle of the expected bin.
            predicted = (outputs["expected"] + 0.5) / settings["objective"]["bins"]
            true = _true_scores(built, dataset, examples.get("targets"))

        rows = outputs["rows"]  # `predicted` has one entry for each, and `true` one for all images.
        columns = {"dataset": dataset, "row": rows, "predicted": predicted, "true": true[rows]}
        table = pd.DataFrame(run.keys | columns).sort_values("row")
        whole_dataset = built.trained_on(run) if test == "train" else dataset
        yield _TestSet(whole_dataset, images, table)


def _true_scores(built: _BuiltStudy, dataset: str, targets: str | None) -> np.ndarray:
    """Return a data set's C-scores, from the run's own `targets` if it has any."""
    file = targets or built.stored(dataset).scores
    if not file:
        raise UserError(f"{built.place} is from release 0.2.0. Give its command again.")
    return files.load(built.folder / file, "targets")


def _paths_and_labels(built: _BuiltStudy, dataset: str, prepared_file: Path) -> pd.DataFrame:
    """Return the path and the label of each row in a prepared file of a user's images."""
    # Imported late, since it needs the optional libraries that read images.
    from learnorder.own.ingest.rows import Joined

    stored = built.stored(dataset)
    joined = Joined(built.folder / stored.listing, built.folder / stored.images)
    entries = [joined.entry(row) for row in files.load(prepared_file, "rows")]
    return pd.DataFrame(
        {"path": [entry.path for entry in entries], "label": [entry.label for entry in entries]}
    )
