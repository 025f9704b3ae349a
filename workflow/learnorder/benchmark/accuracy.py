"""What each network learns in the seconds that `small` takes, on one thread.

This is the job behind `snakemake benchmark_accuracy`. Three classifiers train on one data set: our
`small` network, the one that `difficulty` trains, and a stock ResNet-18. Our two follow their
recipes to the end, and the ResNet gets as many seconds as `small` has taken.

They take short turns, so whatever slows the machine slows all of them alike.
"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from learnorder.benchmark.stock_resnet import StockResNet
from learnorder.core import files
from learnorder.core.progress import Progress
from learnorder.reporting.tables import write_csv
from learnorder.settings import fields
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision, Run
from learnorder.stats.ranking import spearman
from learnorder.training import hardware
from learnorder.training.engine import Engine, start_engine
from learnorder.training.run import Training

SMALL = {
    "network": {"name": "small"},
    "recipe": {
        "optimizer": "adamw",
        "lr": 0.006,
        "weight_decay": 0.05,
        "batch_size": 128,
        "epochs": 16,
        "schedule": "linear",
        "warmup_epochs": 1,
    },
    "augmentation": {"pad": 2, "flip": True},
}
PEER = "stock-resnet18"
POINTS = 8  # The points of each curve.
TURNS = 16  # The turns that each network takes from one point to the next.


class Point(NamedTuple):
    """A row of the table: what one network has learnt by one point of its training."""

    dataset: str
    network: str
    epochs: float
    accuracy: float
    spearman: float  # Between its confidence in the training images and their C-scores.
    seconds: float
    point: int
    device: str
    precision: str


class Ours:
    """A run of the workflow's loop. Its `seconds` include the set-up, and leave out validation."""

    def __init__(self, run: Run, engine: Engine) -> None:
        started = time.perf_counter()
        self.training = Training(run, engine)
        self.learner = self.training.learner
        self.recorder: Any = self.training.recorder
        self.steps = self.training.steps()
        self.epochs = 0.0
        self.seconds = time.perf_counter() - started

    def train(self, share: float) -> None:
        """Train until this share of the recipe's steps is taken."""
        started = time.perf_counter()
        learner = self.learner
        learner.model.train()
        while self.epochs < share * learner.recipe.epochs:
            next(self.steps)
            self.epochs = learner.step / len(learner.batches)
        self.seconds += time.perf_counter() - started

    def accuracy(self) -> float:
        found = self.training.predict(self.learner.model, lambda: None)
        return float(np.mean(found["validation/rank"] == 1))  # The true class is ranked first.


def _run(training: Mapping[str, object], data: Path, split: Path) -> Run:
    """A classifier's run on the split, with the network, recipe and augmentation of `training`."""
    rows = {"data": data, "split": split}
    shared = {
        "seed": 0,
        "objective": {"name": "classes"},
        "dynamics": True,
        "train": rows | {"part": "train"},
        "tests": {"validation": rows | {"part": "test"}},
    }
    return Run.model_validate({**shared, **training})


def _rank_correlation(runner: Ours | StockResNet, true_scores: np.ndarray) -> float:
    """Correlate the C-scores with the mean probability that training gave to each true label."""
    confidence = runner.recorder.arrays()["confidence"]
    is_seen = np.isfinite(confidence)  # A row that has not been trained on has none.
    return spearman(confidence[is_seen], true_scores[is_seen])


def main(
    dataset: str,
    data: Path,
    split: Path,
    scores: Path,
    ours: fields.Training,
    precision: Precision,
    output: Path,
) -> None:
    """Train `small`, `ours` and the stock ResNet in turns, and write the curve of each.

    Args:
        dataset: The data set's name, for the table.
        data, split, scores: The stored files of its images, their split and their C-scores.
        ours: The network, recipe and augmentation that `difficulty` trains with.
    """
    torch.set_num_threads(1)
    engine = start_engine(torch.device("cpu"), Machine(device="cpu"), precision, True)
    peer = StockResNet(data, split)  # First, so that nobody's seconds include torch's own start.
    small = Ours(_run(SMALL, data, split), engine)
    chosen = Ours(_run(dict(ours), data, split), engine)
    runners: list[tuple[str, Ours | StockResNet]] = [
        ("small", small),
        (ours.network.name, chosen),
        (PEER, peer),
    ]
    true_scores = files.load(scores, "targets")
    points = []
    progress = Progress(f"benchmark on {dataset}", POINTS * TURNS, "turn")
    for turn in range(1, POINTS * TURNS + 1):
        share = turn / (POINTS * TURNS)
        small.train(share)
        chosen.train(share)
        peer.train(share, small.seconds)
        progress.update(turn)
        if turn % TURNS != 0:
            continue
        for name, runner in runners:
            point = Point(
                dataset=dataset,
                network=name,
                epochs=runner.epochs,
                accuracy=runner.accuracy(),
                spearman=_rank_correlation(runner, true_scores),
                seconds=runner.seconds,
                point=turn // TURNS,
                device=hardware.device_name(engine.device),
                precision=small.training.machine()["precision"],
            )
            points.append(point)
    write_csv(output, pd.DataFrame(points), digits=4)
