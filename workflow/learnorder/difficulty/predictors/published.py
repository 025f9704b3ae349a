"""The true C-scores themselves. They show what a perfect predictor would give a curriculum."""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"truth"}


def predict(evidence: Evidence) -> np.ndarray:
    return evidence.truth
