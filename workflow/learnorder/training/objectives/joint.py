"""Learn the classes, with a confidence in each image that follows its C-score.

The loss is cross-entropy with label smoothing, where each image's smoothing is 1 - its C-score.
The network's confidence in a new image is then its predicted score, which needs no label. With K
classes it is never below 1 / K: for a score s, the loss is lowest at s + (1 - s) / K.
docs/methods.md says how the loss was chosen.
"""

import numpy as np
from torch import Tensor, nn

from learnorder.settings.spec import Objective
from learnorder.training.task import Task


class Joint(Task):
    def __init__(self, classes: int, mirrored: bool) -> None:
        super().__init__()
        self.outputs = classes
        self.mirrored = mirrored

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Each row of `targets` holds a label and a C-score."""
        labels, scores = targets.unbind(1)
        towards_label = nn.functional.cross_entropy(outputs, labels.long(), reduction="none")
        towards_all = -outputs.log_softmax(1).mean(1)
        return (scores * towards_label + (1 - scores) * towards_all).mean()

    def look(self, network: nn.Module, images: Tensor) -> Tensor:
        """Return the outputs at evaluation. If `mirrored`, average them with the mirror image's."""
        if not self.mirrored:
            return network(images)
        return (network(images) + network(images.flip(3))) / 2

    def score(self, outputs: Tensor) -> Tensor:
        """The probability of the likeliest class."""
        return outputs.softmax(1).amax(1)

    def describe(self, outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
        return {"score": self.score(outputs)}


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return Joint(classes, spec.mirrored)
