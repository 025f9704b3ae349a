"""The examples that an order arranges."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Pool:
    labels: np.ndarray
    pixels: np.ndarray | None = None  # A small thumbnail of each image, as a row of numbers.

    def centred_pixels(self) -> np.ndarray:
        assert self.pixels is not None
        pixels = self.pixels.reshape(len(self.labels), -1).astype(np.float32)
        return pixels - pixels.mean(0)

    def classes(self) -> list[np.ndarray]:
        """The positions of each class's examples."""
        by_label = np.argsort(self.labels, kind="stable")
        return np.split(by_label, np.flatnonzero(np.diff(self.labels[by_label])) + 1)

    def deal(self, priority: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Spread each class evenly over the epoch, its examples in order of rising `priority`."""
        moment = np.empty(len(self.labels))
        for members in self.classes():
            queue = members[np.argsort(priority[members], kind="stable")]
            moment[queue] = (np.arange(len(queue)) + rng.random(len(queue))) / len(queue)
        return np.argsort(moment, kind="stable")
