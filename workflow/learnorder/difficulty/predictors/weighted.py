"""A sum of other predictors' ranks, with non-negative weights fitted on the source task.

`evidence.parts` is (examples, predictors), and high is easy in every column. The source task is a
data set with the same evidence, in which the true C-scores of `source.rows` are known.
"""

import numpy as np

from learnorder.difficulty.evidence import Evidence
from learnorder.difficulty.predictors.average import ranks

USES = {"parts", "source"}
NEEDS_LABELS = False  # It reads none itself, though its parts may.


def predict(evidence: Evidence) -> np.ndarray:
    from scipy.optimize import nnls

    source = evidence.source
    assert source
    known_parts = ranks(source.evidence.parts)[source.rows]
    weights, _ = nnls(known_parts, ranks(source.scores))
    return ranks(evidence.parts) @ weights
