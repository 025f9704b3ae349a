"""What `difficulty` gives at effort `standard`: one short training, and the labels' support.

An image's *confidence* is the mean probability that the network gave its label during training. Its
support comes from the other images' features, and is below 0.5 if another class fits better.
`ranks` run from -0.5 to 0.5, so adding 0.5 gives the share of the images that lie lower.
"""

import numpy as np

from learnorder.difficulty.evidence import Evidence
from learnorder.difficulty.predictors.average import ranks

USES = {"dynamics", "support"}
TRAINING_WEIGHT = 0.7
CLEAREST = 0.1  # The share of the images from which the share of wrong labels is estimated.
SUNK_PER_WRONG = 3  # How many images are ranked last for each label estimated to be wrong.


def wrong_share(support: np.ndarray) -> float:
    """Estimate the share of wrong labels from the images whose class is clearest."""
    clarity = abs(support - 0.5)
    is_clear = clarity >= np.quantile(clarity, 1 - CLEAREST)
    return float(np.mean(support[is_clear] < 0.5))


def joined(confidence: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Blend a training's confidence with the labels' support, into ranks from 0 to 1.

    A short training ranks the images best, but features find wrong labels best. So the training
    counts most, but the least supported labels are ranked last, whatever their confidence. The
    more labels seem to be wrong, the more are ranked last.
    """
    blend = TRAINING_WEIGHT * ranks(confidence) + (1 - TRAINING_WEIGHT) * ranks(support)
    is_sunk = ranks(support) + 0.5 < SUNK_PER_WRONG * wrong_share(support)
    below_any_blend = support - 2
    return ranks(np.where(is_sunk, below_any_blend, blend)) + 0.5


def predict(evidence: Evidence) -> np.ndarray:
    return joined(evidence.dynamics["confidence"], evidence.support)
