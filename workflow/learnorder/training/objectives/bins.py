"""Cross-entropy on the score's bin.

The cscore paper's classification: the range of C-scores, 0 to 1, is cut into bins of equal width,
and the network has one output for each. The `targets` here are C-scores, and not yet bins.
"""

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.data.binning import bin_edges, to_bins
from learnorder.settings.spec import Objective
from learnorder.training.task import Task


class Bins(Task):
    edges: Tensor
    weights: Tensor | None

    def __init__(self, bins: int, weights: Tensor | None) -> None:
        super().__init__()
        self.outputs = bins
        self.register_buffer("edges", torch.from_numpy(bin_edges(bins)))
        self.register_buffer("weights", weights)

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        true_bins = torch.bucketize(targets, self.edges, right=True)
        return nn.functional.cross_entropy(
            outputs, true_bins, self.weights, label_smoothing=self.smoothing
        )

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """Return what a run stores: the likeliest bin, and the mean bin under the softmax."""
        return {"bin": outputs.argmax(1).short(), "expected": self._expected_bin(outputs)}

    def score(self, outputs: Tensor) -> Tensor:
        """The C-score in the middle of the expected bin."""
        return (self._expected_bin(outputs) + 0.5) / self.outputs

    def _expected_bin(self, outputs: Tensor) -> Tensor:
        bins = torch.arange(self.outputs, device=outputs.device)
        return (outputs.softmax(1) * bins).sum(1)


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    """With `class_weights`, each bin counts by 1 / its number of training `targets`."""
    assert spec.bins
    counts = np.bincount(to_bins(targets, spec.bins), minlength=spec.bins)
    weights = torch.tensor(1 / np.maximum(counts, 1), dtype=torch.float32)
    return Bins(spec.bins, weights if spec.class_weights else None)
