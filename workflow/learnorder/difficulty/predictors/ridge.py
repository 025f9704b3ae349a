"""Ridge regression from frozen features to the score. It never sees a label.

It is fitted on the source task: a data set in which the true C-scores of `source.rows` are known.
"""

import numpy as np

from learnorder.difficulty.evidence import Evidence

USES = {"features", "source"}
NEEDS_LABELS = False


def predict(evidence: Evidence) -> np.ndarray:
    from sklearn.linear_model import RidgeCV

    source = evidence.source
    assert source
    known = source.evidence.features[source.rows]
    scale = known.std()
    model = RidgeCV(np.logspace(0, 6, 7)).fit(known / scale, source.scores)
    return model.predict(evidence.features / scale)
