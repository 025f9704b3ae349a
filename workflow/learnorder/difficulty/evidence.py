"""What a predictor may know about the data set that it scores."""

from dataclasses import dataclass, field

import numpy as np

_NOTHING = np.empty(0)


@dataclass(frozen=True)
class Evidence:
    """One row for each example. The data set's own C-scores are never part of it."""

    labels: np.ndarray
    # "features": the vectors of the predictor's `space`.
    features: np.ndarray = field(default_factory=_NOTHING.copy)
    # "neighbours": the positions of the nearest examples in that space, nearest first.
    neighbours: np.ndarray = field(default_factory=_NOTHING.copy)
    # "support": how strongly the other examples in that space support each label, from 0 to 1.
    support: np.ndarray = field(default_factory=_NOTHING.copy)
    # "margins": (models, examples), NaN where the model trained on the example.
    margins: np.ndarray = field(default_factory=_NOTHING.copy)
    # "dynamics": what a `Recorder` gives, by name, after one training on all these examples.
    dynamics: dict[str, np.ndarray] = field(default_factory=dict)
    # "parts": (examples, predictors), the predictions of those listed under `of`.
    parts: np.ndarray = field(default_factory=_NOTHING.copy)
    # "source": the same evidence on the source task, and the scores of its training rows.
    source: "Source | None" = None


@dataclass(frozen=True)
class Source:
    evidence: Evidence
    rows: np.ndarray
    scores: np.ndarray
