"""The interface of an objective: what a network learns, such as the classes or the C-scores.

Each file of `objectives/` has a subclass of `Task`. The loop calls it for the loss. `evaluate.py`
calls `look` and then `describe` on the test sets, and the target `predict` calls `look` and then
`score` on a user's images, which have no targets.
"""

import numpy as np
from torch import Tensor, nn

from learnorder.core import plugins
from learnorder.settings.spec import Objective


class Task(nn.Module):
    """Calling it with a batch's outputs and targets gives the loss."""

    outputs: int = 1  # How many outputs the network needs.
    smoothing: float = 0  # The recipe's label smoothing, for an objective that uses it.

    def look(self, network: nn.Module, images: Tensor) -> Tensor:
        """Return the network's outputs at evaluation. A subclass may add test-time augmentation."""
        return network(images)

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """Return what to store for each example."""
        raise NotImplementedError

    def score(self, outputs: Tensor) -> Tensor:
        """Return how easy each example looks, without its target. A high score is easy."""
        raise NotImplementedError


def build_task(objective: Objective, targets: np.ndarray, classes: int) -> Task:
    """Return the `Task` of an objective, given the targets of the training rows."""
    module = "_own" if objective.is_users else objective.name
    return plugins.load("objectives", module).build(objective, targets, classes)
