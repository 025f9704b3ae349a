"""Statistics of the true C-scores, for the figures: histograms and trivial baselines."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.data.binning import to_bins
from learnorder.data.scores import read_scores, readable, valid
from learnorder.reporting.tables import write_csv
from learnorder.settings.spec import Examples
from learnorder.stats.ranking import spearman
from learnorder.studies.cscore.measure import Truth
from learnorder.training.examples import select

HISTOGRAM_BINS = 40


class Baseline(NamedTuple):
    """A row of baselines.csv: what a predictor that never sees the images would reach."""

    dataset: str
    baseline: str
    setting: str  # The method that it is a baseline for.
    metric: str
    value: float


def class_means(scores: np.ndarray, labels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return for each example the mean score of its class among the `known` rows."""
    means = pd.Series(scores[known]).groupby(labels[known]).mean()
    return means.reindex(labels).fillna(scores[known].mean()).to_numpy()


def trivial(dataset: str, scores: np.ndarray, constant: float, bins: list[int]) -> list[Baseline]:
    """Return the baselines of each method: a constant, chance, and always the largest bin.

    `scores` are the test rows' true ones, and `constant` is the mean of the training rows'.
    """
    found = [
        Baseline(dataset, "constant", "regression", "mse", np.mean((scores - constant) ** 2)),
        Baseline(dataset, "chance", "bpr", "pair_accuracy", 0.5),
    ]
    for count in bins:
        largest = np.bincount(to_bins(scores, count)).max() / len(scores)
        found.append(Baseline(dataset, "chance", f"bins-{count}", "bin_accuracy", 1 / count))
        found.append(Baseline(dataset, "majority", f"bins-{count}", "bin_accuracy", largest))
    return found


def histogram(dataset: str, scores: np.ndarray, sample: bool = False) -> pd.DataFrame:
    """Count the scores in equal bins. `sample` marks them as a sample of the data set."""
    counts = np.bincount(to_bins(scores, HISTOGRAM_BINS), minlength=HISTOGRAM_BINS)
    low = np.arange(HISTOGRAM_BINS) / HISTOGRAM_BINS
    return pd.DataFrame({"dataset": dataset, "low": low, "count": counts, "sample": sample})


def _imagenet_histogram(path: Path) -> pd.DataFrame:
    """Return the histogram of ImageNet's scores, from the published file or a .npy sample."""
    is_sample = path.suffix == ".npy"
    with readable(path):
        if is_sample:
            scores = valid(path, np.load(path))
        else:
            _, scores = read_scores(path)
    return histogram("imagenet", scores, is_sample)


def main(
    train: Examples,
    tests: dict[str, Examples],
    truth: dict[str, Truth],
    bins: list[int],
    baselines: Path,
    histograms: Path,
    imagenet: Path | None = None,
) -> None:
    """Write each test set's `baselines`, and the `histograms` of its whole data set.

    Args:
        train: The training rows, whose targets are their C-scores.
        tests, truth: Each test set's rows and its true scores, by its key.
        bins: The number of bins of each binned method.
        imagenet: ImageNet's C-scores, if they are at hand, for a further histogram.
    """
    training = select(train)
    mean_score = training.targets[training.rows].mean()
    rows = []
    counts = []
    for key, examples in tests.items():
        dataset = truth[key].name or key
        scores, labels = truth[key].load()
        tested = select(examples).rows
        counts.append(histogram(dataset, scores))
        rows += trivial(dataset, scores[tested], mean_score, bins)
        # The training rows' class means do not apply to the unseen task, which has other classes.
        if examples.data == train.data:
            predicted = class_means(scores, labels, training.rows)[tested]
            value = spearman(predicted, scores[tested])
            rows.append(Baseline(dataset, "class-mean", "", "spearman", value))
    if imagenet and "imagenet" not in tests:
        counts.append(_imagenet_histogram(imagenet))
    write_csv(baselines, pd.DataFrame(rows, columns=Baseline._fields))
    write_csv(histograms, pd.concat(counts))
