"""Metrics of the cscore runs, from their stored predictions.

A run stores its predictions under "final/<test set>/", and under "epoch<n>/<test set>/" for its
curves. `rows` says which rows they are for. A binned loss predicts a `bin` and an `expected` score,
and any other loss a `score`.
"""

from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.data.binning import to_bins
from learnorder.reporting.provenance import Entry, has_diverged
from learnorder.reporting.tables import write_csv
from learnorder.settings.spec import Strict
from learnorder.stats import ranking


class LoadedTruth(NamedTuple):
    """The true C-score and the class label of every row of a data set."""

    scores: np.ndarray
    labels: np.ndarray


class Truth(Strict):
    """The files with a test set's ground truth.

    They cover the whole data set, so index them with the test set's row numbers.
    """

    data: Path  # The prepared images, with their class labels.
    scores: Path  # The true C-scores.
    # The test set's name in tables. If empty, tables use its key in the stored runs.
    name: str = ""

    def load(self) -> LoadedTruth:
        return LoadedTruth(files.load(self.scores, "targets"), files.load(self.data, "labels"))


class Loss(NamedTuple):
    """The fields of a run's objective that select the metrics."""

    name: str
    bins: int | None


def papers_view(
    predictions: files.Arrays, true_scores: np.ndarray, bins: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the predicted and the true values that the paper correlates.

    They are bin numbers for a binned loss, and C-scores for any other.
    """
    if bins:
        return predictions["bin"], to_bins(true_scores, bins)
    return predictions["score"], true_scores


def score(
    predictions: files.Arrays, true_scores: np.ndarray, labels: np.ndarray | None, loss: Loss
) -> dict[str, float]:
    """Evaluate predictions against the true C-scores, and return each metric by its name.

    The loss decides which metrics apply. If `labels` is None, `spearman_within_class` is skipped.
    That metric is slow to compute, so the curves go without it.
    """
    predicted, true = papers_view(predictions, true_scores, loss.bins)
    metrics = {"spearman": ranking.spearman(predicted, true)}
    if labels is not None:
        metrics["spearman_within_class"] = ranking.spearman_within_class(predicted, true, labels)
    if loss.bins:
        metrics["spearman_expected"] = ranking.spearman(predictions["expected"], true_scores)
        metrics["bin_accuracy"] = np.mean(predicted == true)
    else:
        metrics["pair_accuracy"] = ranking.pair_accuracy(predicted, true, ranking.PAIR_BATCH)
        metrics["pair_accuracy_exact"] = ranking.pair_accuracy(predicted, true)
    if loss.name == "regression":
        metrics["mse"] = np.mean((predicted - true) ** 2)
    return metrics


def _undefined(
    predictions: files.Arrays, true_scores: np.ndarray, labels: np.ndarray | None, loss: Loss
) -> dict[str, float]:
    """Return NaN for each metric of `score`, whose names are found by scoring dummy zeros."""
    zeros = {key: np.zeros_like(values) for key, values in predictions.items()}
    return dict.fromkeys(score(zeros, true_scores, labels, loss), np.nan)


def _final_metrics(
    predictions: files.Arrays, truth: LoadedTruth, loss: Loss, diverged: bool
) -> dict[str, float]:
    rows = predictions["rows"]
    measure = _undefined if diverged else score
    metrics = measure(predictions, truth.scores[rows], truth.labels[rows], loss)
    return metrics | {"diverged": float(diverged)}


def _curve_metrics(predictions: files.Arrays, truth: LoadedTruth, loss: Loss) -> dict[str, float]:
    measure = score if predictions["finite"].all() else _undefined
    return measure(predictions, truth.scores[predictions["rows"]], None, loss)


def main(runs: list[Entry], truth: dict[str, Truth], metrics: Path, curves: Path) -> None:
    """Write each run's final metrics to `metrics`, and those during training to `curves`.

    Both tables have a row for each run, test set and metric. `curves` has one for each evaluated
    epoch.
    """
    loaded = {key: each.load() for key, each in truth.items()}
    names = {key: each.name or key for key, each in truth.items()}
    final_rows = []
    curve_rows = []
    for entry in runs:
        record = files.load_record(entry.run)
        objective = record["settings"]["objective"]
        loss = Loss(objective["name"], objective.get("bins"))
        diverged = has_diverged(entry.run)
        if diverged:
            log.warning("Warning: %s diverged.", entry.run.parent.name)

        key_values = entry.keys.values()
        for key in truth:
            predictions = files.load_all(entry.run, f"final/{key}/")
            for metric, value in _final_metrics(predictions, loaded[key], loss, diverged).items():
                final_rows.append([*key_values, names[key], metric, value])
        for epoch, key in product(record["curve_epochs"], truth):
            predictions = files.load_all(entry.run, f"epoch{epoch}/{key}/")
            for metric, value in _curve_metrics(predictions, loaded[key], loss).items():
                curve_rows.append([*key_values, names[key], metric, value, epoch])

    columns = [*runs[0].keys, "dataset", "metric", "value"]
    write_csv(metrics, pd.DataFrame(final_rows, columns=columns))
    write_csv(curves, pd.DataFrame(curve_rows, columns=[*columns, "epoch"]), digits=5)
