"""The true class's lead over the next best, in short trainings that left the example out."""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"margins"}


def predict(evidence: Evidence) -> np.ndarray:
    # The margins are (models, examples), with NaN where the model trained on the example.
    return np.nanmean(evidence.margins, axis=0)
