"""The interface of an objective."""

from torch import Tensor, nn


class Task(nn.Module):
    """Calling it with a batch's outputs and targets gives the loss."""

    outputs: int = 1
    smoothing: float = 0  # The recipe's, for an objective that has labels.

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """What to store for each example."""
        raise NotImplementedError
