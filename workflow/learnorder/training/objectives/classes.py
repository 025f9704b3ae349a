"""Cross-entropy on the class."""

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.settings.spec import Objective
from learnorder.training.task import Task


class Classes(Task):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.outputs = classes

    def forward(self, outputs: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
        """Return the mean cross-entropy. An order may give each example a weight in it."""
        if weights is None:
            return nn.functional.cross_entropy(outputs, targets, label_smoothing=self.smoothing)
        losses = nn.functional.cross_entropy(
            outputs, targets, reduction="none", label_smoothing=self.smoothing
        )
        return (weights * losses).mean()

    def score(self, outputs: Tensor) -> Tensor:
        """The probability of the likeliest class."""
        return outputs.softmax(1).amax(1)

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """Return the top five classes, and the label's rank, log-probability and margin.

        Rank 1 is a right prediction. Of equal logits, the lower class ranks first, as in `argmax`.
        """
        label = targets[:, None]
        label_logit = outputs.gather(1, label)
        classes = torch.arange(self.outputs, device=outputs.device)
        wins_tie = (outputs == label_logit) & (classes < label)
        is_ahead = (outputs > label_logit) | wins_tie
        best_other = outputs.masked_fill(classes == label, -torch.inf).amax(1)
        return {
            "top5": outputs.topk(min(5, self.outputs)).indices.int(),
            "rank": is_ahead.sum(1).int() + 1,
            "log_probability": label_logit[:, 0] - outputs.logsumexp(1),
            "margin": label_logit[:, 0] - best_other,
        }


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return Classes(classes)
