"""The mean rank under other predictors. Nothing is fitted.

`evidence.parts` is (examples, predictors), for the predictors that the setting `of` lists. In every
column a high value is easy, so the ranks can be averaged as they are. All values are finite, since
`difficulty.predict` stores no other scores.
"""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"parts"}
NEEDS_LABELS = False  # It reads none itself, though its parts may.


def ranks(values: np.ndarray) -> np.ndarray:
    """Return each column's ranks, on a scale from -0.5 to 0.5.

    Unlike raw values, they mean the same in any data set.
    """
    from scipy.stats import rankdata

    return rankdata(values, axis=0) / (len(values) + 1) - 0.5


def predict(evidence: Evidence) -> np.ndarray:
    return ranks(evidence.parts).mean(1)
