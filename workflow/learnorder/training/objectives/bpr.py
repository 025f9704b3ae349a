"""Bayesian personalised ranking, over all pairs of a batch."""

import numpy as np
from torch import Tensor, nn

from learnorder.settings.spec import Objective
from learnorder.training.objectives.regression import Regression
from learnorder.training.task import Task


class Pairwise(Regression):
    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """The mean of sigmoid(lower - higher). Tied pairs count as pairs, with no loss."""
        score = self.score(outputs)
        gap = score[:, None] - score[None, :]
        # softplus(gap) is -log sigmoid(-gap), without the underflow of taking them in turn.
        each = nn.functional.softplus(gap) if self.spec.logarithmic else gap.sigmoid()
        lower = targets[:, None] < targets[None, :]
        return (each * lower).sum() / (len(score) * (len(score) - 1) / 2)


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return Pairwise(spec)
