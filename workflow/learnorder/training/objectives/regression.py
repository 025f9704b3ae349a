"""Mean squared error between the network's one output and the C-score.

BPR and a user's loss derive from this, and replace only `forward`. `describe` gives what a run
stores for each test image.
"""

import numpy as np
from torch import Tensor, nn

from learnorder.settings.spec import Objective
from learnorder.training.task import Task


class Regression(Task):
    def __init__(self, spec: Objective) -> None:
        super().__init__()
        self.spec = spec

    def score(self, outputs: Tensor) -> Tensor:
        return outputs[:, 0].sigmoid() if self.spec.sigmoid else outputs[:, 0]

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return nn.functional.mse_loss(self.score(outputs), targets.float())

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        return {"score": self.score(outputs)}


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return Regression(spec)
