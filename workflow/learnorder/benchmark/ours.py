"""The workflow's own loop and feeds, driven by the benchmark."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch

from learnorder import files
from learnorder.benchmark.cases import CLASSES, Case
from learnorder.objectives.classes import Classes
from learnorder.streams import stream
from learnorder.training import engine, model, schedule
from learnorder.training.feed import open_feed
from learnorder.training.loop import Learner
from learnorder.training.photo_feed import PhotoFeed
from learnorder.training.spec import Machine, Network, Precision


def steps(
    case: Case,
    folder: Path,
    device: torch.device,
    precision: Precision = "auto",
    deterministic: bool = True,
    **machine: Any,
) -> Iterator[int]:
    """Train on whole batches, and yield the number of images after each step."""
    ready = engine.start(device, Machine(**machine), precision, deterministic)
    data = folder / ("store.npz" if case.augmentation.crop else "thumbnails.npz")
    feed, labels = open_feed(data, case.augmentation, ready), files.load(data, "labels")
    size = case.batch_size[device.type]
    examples = len(labels) // size * size
    if case.network:
        network = model.build(Network(name=case.network), feed.side, CLASSES, 0, None)
        recipe = case.recipe(device.type, examples)
        learner = Learner(network, Classes(CLASSES), recipe, feed, examples, ready)
    elif isinstance(feed, PhotoFeed) and device.type == "cpu":
        feed.workers = torch.get_num_threads()  # No network needs the cores, as on a GPU's host.
    for epoch in count():
        rows = stream(0, "order", epoch).permutation(len(labels))[:examples]
        visits = np.full(examples, epoch)
        if case.network:
            learner.step %= recipe.epochs * len(learner.batches)
            yield from (size for _ in learner.learn(rows, visits, labels, 0))
        else:
            yield from map(len, feed.augmented(rows, visits, 0, schedule.batches(examples, size)))
