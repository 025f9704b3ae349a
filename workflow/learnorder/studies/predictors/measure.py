"""Measure each predictor against the true scores, on the cscore study's test sets.

For comparison, the table also has the class-mean baseline and the paper's methods.

A predictor's file has a score for every row of the data set, so it is indexed with the test rows.
A run of one of the paper's methods has stored its predictions for the test rows alone.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.reporting.provenance import Entry, Head, has_diverged, head_as_json
from learnorder.reporting.tables import write_csv
from learnorder.settings.spec import Examples, Strict
from learnorder.stats import ranking
from learnorder.studies.cscore.measure import Truth, papers_view
from learnorder.studies.cscore.summarise import class_means
from learnorder.studies.predictors.knowledge import Knowledge, needs_labels
from learnorder.training.examples import select

COLUMNS = [
    "predictor",
    "dataset",
    "spearman",
    "ci_low",
    "ci_high",
    "spearman_within_class",
    "trains",
    "oracle",
    "seconds",
    "needs_labels",
    "pretrained",
    "knows",
    "seeds",
    # For the unseen task only: Spearman on the validation rows, which were used to choose the
    # predictors, and on all other rows.
    "spearman_validation",
    "spearman_other",
]
Pair = tuple[np.ndarray, np.ndarray]  # The predicted scores, and the true ones.


class Prediction(Strict):
    """One predictor's stored scores of one data set. `plan.PlannedPrediction` has the details."""

    name: str
    dataset: str
    files: list[Path]
    work: list[Path]
    trains: bool
    knows: Knowledge
    pretrained: bool


class TestSet(NamedTuple):
    key: str  # Its name in the stored runs.
    rows: np.ndarray  # The numbers of the test rows.
    scores: np.ndarray  # This and `labels` cover all rows of the data set.
    labels: np.ndarray


@dataclass(frozen=True)
class Contender:
    """A row of the table, before its quality is computed."""

    name: str
    pairs: list[Pair]  # One for each seed.
    seconds: float
    knows: Knowledge  # The most that it is told about an image that it scores, such as "label".
    trains: bool = False  # Whether it trains a classifier on the scored data set.
    is_pretrained: bool = False
    is_oracle: bool = False  # Whether it has seen the scores that it is measured against.


def quality(pairs: Sequence[Pair], labels: np.ndarray, resamples: int) -> dict[str, float]:
    """Return Spearman's correlation, averaged over seeds, with a bootstrap interval over rows."""
    if not pairs:
        return {}
    resampled = np.mean([ranking.bootstrap_spearman(*pair, resamples) for pair in pairs], axis=0)
    low, high = np.quantile(resampled, [0.025, 0.975])
    within = [ranking.spearman_within_class(*pair, labels) for pair in pairs]
    return {
        "spearman": np.mean([ranking.spearman(*pair) for pair in pairs]),
        "ci_low": low,
        "ci_high": high,
        "spearman_within_class": np.mean(within),
    }


def _class_mean(test: TestSet, train: Examples, is_unseen: bool) -> Contender:
    """Return the baseline that predicts each image's score by the mean score of its class.

    The unseen task has no training rows, so there the means come from the test rows.
    """
    started = time.monotonic()
    known = test.rows if is_unseen else select(train).rows
    means = class_means(test.scores, test.labels, known)
    pair = means[test.rows], test.scores[test.rows]
    seconds = time.monotonic() - started
    return Contender("class-mean", [pair], seconds, "label", is_oracle=is_unseen)


def _papers_methods(test: TestSet, runs: Sequence[Entry]) -> list[Contender]:
    """Return a contender for each of the paper's methods, without the runs that diverged.

    A method's cost is the time of its quickest seed.
    """
    by_method: dict[str, list[Path]] = {}
    for entry in runs:
        by_method.setdefault(entry.keys["setting"], []).append(entry.run)

    contenders = []
    for method, paths in by_method.items():
        records = [files.load_record(path) for path in paths]
        settings = records[0]["settings"]
        bins = settings["objective"].get("bins")
        pairs = []
        for path in paths:
            if not has_diverged(path):
                outputs = files.load_all(path, f"final/{test.key}/")
                pairs.append(papers_view(outputs, test.scores[test.rows], bins))
        seconds = min(record["seconds"] for record in records)
        is_pretrained = "pretrained" in settings
        contenders.append(Contender(method, pairs, seconds, "image", is_pretrained=is_pretrained))
    return contenders


def _predictor(test: TestSet, prediction: Prediction) -> Contender:
    true = test.scores[test.rows]
    return Contender(
        name=prediction.name,
        pairs=[(files.load(path, "score")[test.rows], true) for path in prediction.files],
        seconds=sum(files.load_record(path).get("seconds", 0) for path in prediction.work),
        knows=prediction.knows,
        trains=prediction.trains,
        is_pretrained=prediction.pretrained,
        is_oracle=prediction.knows == "score",
    )


def _by_part(pairs: Sequence[Pair], is_validation: np.ndarray) -> dict[str, float]:
    """Return Spearman's correlation on the validation rows and on the rest, as seed means."""
    if not pairs:
        return {}
    parts = {"spearman_validation": is_validation, "spearman_other": ~is_validation}
    found = {}
    for column, rows in parts.items():
        values = [ranking.spearman(predicted[rows], true[rows]) for predicted, true in pairs]
        found[column] = float(np.mean(values))
    return found


def _steps_read(predictions: Sequence[Prediction], runs: Sequence[Entry]) -> list[str]:
    """Return "folder/stem" for each stored file behind the table: its identity and code digest."""
    paths = [entry.run for entry in runs]
    for prediction in predictions:
        paths += prediction.work + prediction.files
    return sorted({f"{path.parent.name}/{path.stem}" for path in paths})


def main(
    predictions: list[Prediction],
    runs: list[Entry],
    truth: dict[str, Truth],
    train: Examples,
    tests: dict[str, Examples],
    resamples: int,
    about: Head,
    table: Path,
    provenance: Path,
    unseen_split: Path | None = None,
) -> None:
    """Write a row for each predictor and test set to `table`, and `about` to `provenance`.

    Args:
        runs: The runs of the paper's methods.
        truth, tests: Each test set's true scores and its rows, by its key.
        train: The source's training rows, which give the class means.
        unseen_split: The split that has the unseen task's validation rows.
    """
    rows = []
    for key, examples in tests.items():
        scores, labels = truth[key].load()
        test = TestSet(key, select(examples).rows, scores, labels)
        dataset = key.removesuffix("-validation")
        is_unseen = examples.data != train.data
        contenders = [
            _class_mean(test, train, is_unseen),
            *_papers_methods(test, runs),
            *(_predictor(test, each) for each in predictions if each.dataset == dataset),
        ]
        for contender in contenders:
            row = {
                "predictor": contender.name,
                "dataset": truth[key].name or key,
                "trains": contender.trains,
                "oracle": contender.is_oracle,
                "seconds": round(contender.seconds, 3),
                "needs_labels": needs_labels(contender.knows),
                "pretrained": contender.is_pretrained,
                "knows": contender.knows,
                "seeds": len(contender.pairs),
                **quality(contender.pairs, labels[test.rows], resamples),
            }
            if is_unseen and unseen_split:
                is_validation = np.isin(test.rows, files.load(unseen_split, "validation"))
                row |= _by_part(contender.pairs, is_validation)
            rows.append(row)
    write_csv(table, pd.DataFrame(rows, columns=COLUMNS), digits=6)
    head = replace(about, steps=_steps_read(predictions, runs))
    files.write_json(provenance, head_as_json(head))
