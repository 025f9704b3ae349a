"""The workflow's own loop and feeds, driven by the benchmark.

A feed loads and augments batches, and a `Learner` takes the steps of training on them. A case with
no network times the feed alone. `serve` takes steps from here for as long as it is asked to.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch

from learnorder.benchmark.cases import CLASSES, Case
from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Network, Precision
from learnorder.training import model, schedule
from learnorder.training.engine import start_engine
from learnorder.training.feed import open_feed
from learnorder.training.loop import Learner
from learnorder.training.objectives.classes import Classes
from learnorder.training.photos.feed import PhotoFeed
from learnorder.training.sequencer import Epoch


def steps(
    case: Case,
    folder: Path,
    device: torch.device,
    precision: Precision = "auto",
    deterministic: bool = True,
    **machine: Any,
) -> Iterator[int]:
    """Train on whole batches, and yield the number of images after each step."""
    engine = start_engine(device, Machine(**machine), precision, deterministic)
    data = folder / ("store.npz" if case.augmentation.crop else "thumbnails.npz")
    feed = open_feed(data, case.augmentation, engine)
    labels = files.load(data, "labels")
    size = case.batch_size[device.type]
    examples = len(labels) // size * size
    if case.network:
        network = model.build(Network(name=case.network), feed.side, CLASSES, 0, None)
        recipe = case.recipe(device.type, examples)
        learner = Learner(network, Classes(CLASSES), recipe, feed, examples, engine)
    elif isinstance(feed, PhotoFeed) and device.type == "cpu":
        feed.workers = torch.get_num_threads()  # With no network, decoding gets all the cores.
    for epoch in count():
        rows = stream(0, "order", epoch).permutation(len(labels))[:examples]
        visits = np.full(examples, epoch)  # Each row's earlier visits, which seed its augmentation.
        if case.network:
            learner.step %= recipe.epochs * len(learner.batches)  # The schedule starts over.
            yield from (size for _ in learner.learn(Epoch(rows, visits), labels, seed=0))
        else:
            yield from map(len, feed.augmented(rows, visits, 0, schedule.batches(examples, size)))
