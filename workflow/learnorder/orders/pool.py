"""The examples that an order arranges."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Pool:
    """The training examples, as an order sees them. An order gives positions in `labels`."""

    labels: np.ndarray
    pixels: np.ndarray | None = None  # A small thumbnail of each image, as a row of numbers.

    def centred_pixels(self) -> np.ndarray:
        """Return each thumbnail as a flat row, less the mean thumbnail."""
        assert self.pixels is not None
        pixels = self.pixels.reshape(len(self.labels), -1).astype(np.float32)
        return pixels - pixels.mean(0)

    def classes(self) -> list[np.ndarray]:
        """Return the positions of each class's examples."""
        by_label = np.argsort(self.labels, kind="stable")
        class_starts = np.flatnonzero(np.diff(self.labels[by_label])) + 1
        return np.split(by_label, class_starts)

    def deal(self, priority: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return all positions, with each class spread evenly from the first to the last.

        Within a class, the examples come in the order of rising `priority`. A class of n examples
        cuts the epoch into n equal stretches, and puts one at a random moment of each. So with four
        cats and two dogs, each half of the epoch has two cats and one dog.
        """
        moment = np.empty(len(self.labels))  # From 0 at the epoch's start to 1 at its end.
        for members in self.classes():
            queue = members[np.argsort(priority[members], kind="stable")]
            moment[queue] = (np.arange(len(queue)) + rng.random(len(queue))) / len(queue)
        return np.argsort(moment, kind="stable")
