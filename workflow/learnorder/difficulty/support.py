"""How strongly the other images support each label, by their features alone.

Two classifiers vote, and neither sees the image or a copy of it: its nearest neighbours, and a
linear discriminant. They vote twice, the second time without the labels that the first doubted.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.difficulty.discriminant import Discriminant
from learnorder.errors import UserError
from learnorder.features.neighbours import nearest
from learnorder.settings.machine import Machine
from learnorder.training import hardware

NEIGHBOURS = 50
HALF_WEIGHT_RANK = 5  # The neighbour of this rank counts half as much as the nearest.
DISCRIMINANT_SHARE = 0.7
DOUBTED = 0.2  # Below this, a label loses its vote and gets a suggestion.
STREAM = "judge"  # Stored scores depend on this name.
CALIBRATION_ROWS, BLOCK = 4096, 2048


class Voters:
    """`labels` has -1 for an image that does not vote."""

    def __init__(
        self, vectors: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, classes: int
    ) -> None:
        self.neighbours, self.labels, self.classes = neighbours, labels, classes
        self.discriminant = Discriminant(vectors, labels, classes)

    def calibrate(self, labels: np.ndarray) -> float:
        """The factor under which the discriminant's distances best predict `labels`."""
        rows = stream(0, STREAM).permutation(np.flatnonzero(labels >= 0))[:CALIBRATION_ROWS]
        distances = self.discriminant.distances(rows)
        usable = np.isfinite(distances[np.arange(len(rows)), labels[rows]])
        distances, own = distances[usable], labels[rows[usable]]
        if not usable.any():
            return 1.0
        unit = np.median(distances.min(1)) + 1e-12

        def log_loss(log_factor: float) -> float:
            chances = softmax(-np.exp(log_factor) / unit * distances, axis=1)
            return -np.log(chances[np.arange(len(own)), own] + 0.01 / self.classes).mean()

        return np.exp(minimize_scalar(log_loss, bounds=(0, 7), method="bounded").x) / unit

    def _votes(self, rows: np.ndarray) -> np.ndarray:
        """Each class's share of the votes that a class of its size could have had."""
        labels = self.labels[self.neighbours[rows]]
        weights = 1 / (HALF_WEIGHT_RANK + np.arange(labels.shape[1]))
        votes = np.zeros((len(rows), self.classes + 1))
        np.add.at(votes, (np.arange(len(rows))[:, None], labels), weights)
        others = self.discriminant.sizes - (self.labels[rows, None] == np.arange(self.classes))
        return votes[:, :-1] / weights.cumsum()[others.clip(1, len(weights)) - 1]

    def chances(self, rows: np.ndarray, factor: float) -> np.ndarray:
        distances = self.discriminant.distances(rows)
        fits = softmax(-factor * distances.clip(max=1e30), axis=1) * np.isfinite(distances)
        votes = self._votes(rows)
        votes /= votes.sum(1, keepdims=True).clip(1e-12)
        return DISCRIMINANT_SHARE * fits + (1 - DISCRIMINANT_SHARE) * votes


def _blocks(count: int) -> Iterator[np.ndarray]:
    return iter(np.array_split(np.arange(count), count // BLOCK + 1))


def _leads(
    voters: Voters, factor: float, images: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each label's lead over the best other class, scaled to run from 0 to 1, and that class."""
    support, rival = np.empty(len(labels)), np.empty(len(labels), dtype=np.int64)
    for block in _blocks(len(labels)):
        chances, places = voters.chances(images[block], factor), np.arange(len(block))
        own = chances[places, labels[block]]
        chances[places, labels[block]] = -1
        support[block], rival[block] = (1 + own - chances.max(1)) / 2, chances.argmax(1)
    return support.clip(0, 1), rival


def _distinct(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each distinct vector, in an order of their own, and each row's place in it."""
    plain = np.ascontiguousarray(features, dtype=np.float32) + np.float32(0)
    keys = plain.view(f"V{plain.shape[1] * plain.itemsize}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def label_support(features: np.ndarray, labels: np.ndarray, device: torch.device) -> files.Arrays:
    """No result depends on the order of the rows, or on how the classes are numbered."""
    firsts, image_of = _distinct(features)
    if len(firsts) < 2:
        raise UserError("All images have the same features, so nothing tells them apart.")
    vectors = features[firsts].astype(np.float32)
    neighbours = nearest(vectors, NEIGHBOURS, device)
    pairs, pair_of = np.unique(np.column_stack([image_of, labels]), axis=0, return_inverse=True)
    codes = np.array(list(dict.fromkeys(pairs[:, 1])))
    images, claims = pairs[:, 0], codes.argsort()[np.searchsorted(np.sort(codes), pairs[:, 1])]
    alone = np.bincount(claims)[claims] == 1
    # A class's only image may be a slip of the pen, and would draw other images to it.
    undisputed = (np.bincount(images)[images] == 1) & ~alone
    # Each class weighs the same here, or the largest would lie around zero and point anywhere.
    weights = np.bincount(images, 1 / np.bincount(claims)[claims]) / len(codes)
    vectors -= weights.astype(np.float32) @ vectors
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12

    def voting_labels(allowed: np.ndarray) -> np.ndarray:
        found = np.full(len(vectors), -1)
        found[images[allowed]] = claims[allowed]
        return found

    def vote(allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        voters = Voters(vectors, neighbours, voting_labels(allowed), len(codes))
        return _leads(voters, voters.calibrate(voting_labels(undisputed)), images, claims)

    trusted = undisputed & (vote(undisputed)[0] >= DOUBTED)
    # A class that would lose most of its examples is rare or diffuse, and keeps them all.
    diffuse = 2 * np.bincount(claims, trusted) <= np.bincount(claims, undisputed)
    support, rival = vote(trusted | (undisputed & diffuse[claims]))
    support[alone] = 0
    suggested = np.where((support < DOUBTED) & ~alone, codes[rival], -1)
    nearby = firsts[neighbours[:, :5]][image_of]
    return {"support": support[pair_of], "suggested": suggested[pair_of], "nearest": nearby}


def main(
    data: Path,
    features: Path,
    output: Path,
    machine: Machine,
    split: Path | None = None,
    targets: Path | None = None,
) -> None:
    """With `split`, only its training rows exist. `targets` replaces the labels."""
    started, rows = time.monotonic(), files.load(split, "train") if split else slice(None)
    labels = files.load(targets, "targets") if targets else files.load(data, "labels")
    with hardware.claimed(machine) as device:
        hardware.keep_freed_memory()
        found = label_support(files.load(features, "features")[rows], labels[rows], device)
    files.save(output, found, {"seconds": time.monotonic() - started})
