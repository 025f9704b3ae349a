"""How the example fared during one short training on all rows, by one `measure` of a `Recorder`."""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"dynamics"}


def predict(evidence: Evidence, measure: str) -> np.ndarray:
    values = evidence.dynamics[measure].astype(float)
    if measure == "forgetting":  # What was never learnt cannot be forgotten, but is hardest of all.
        values[evidence.dynamics["correctness"] == 0] = values.max() + 1
    # A high score must be easy, and variability, el2n and forgetting are high for hard examples.
    return values if measure in ("confidence", "aum") else -values
