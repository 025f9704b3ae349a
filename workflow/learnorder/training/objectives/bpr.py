"""Bayesian personalised ranking, over all pairs of a batch.

The `targets` are C-scores, and the network has one output, which `score` takes as in regression.
In each pair, the image with the lower C-score should get the lower output.
"""

import numpy as np
from torch import Tensor, nn

from learnorder.settings.spec import Objective
from learnorder.training.objectives.regression import Regression
from learnorder.training.task import Task


class Pairwise(Regression):
    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Return the mean loss over all pairs. Tied pairs count as pairs, with no loss."""
        score = self.score(outputs)
        gap = score[:, None] - score[None, :]
        is_lower = targets[:, None] < targets[None, :]  # So the gap should be below 0.
        pairs = len(score) * (len(score) - 1) / 2
        return (self._pair_loss(gap, is_lower) * is_lower).sum() / pairs

    def _pair_loss(self, gap: Tensor, is_lower: Tensor) -> Tensor:
        """Return each pair's loss, where `gap` is the lower image's output less the higher one's.

        The cscore paper's loss is sigmoid(gap). The others are variants of its logarithmic form:
        `naive` computes it as the paper prints it, and `turned` has the sign of the authors' code,
        with which it has no lower bound.
        """
        if self.spec.turned:
            return nn.functional.logsigmoid(gap)
        if self.spec.naive:  # Mask first, so that a pair that does not count cannot underflow.
            return -(-gap * is_lower).sigmoid().log()
        if self.spec.logarithmic:  # This equals -log sigmoid(-gap), and cannot underflow.
            return nn.functional.softplus(gap)
        return gap.sigmoid()


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return Pairwise(spec)
