"""What a predictor may know about the data set that it scores.

The *source task* is the data set `cscore.source`, whose known C-scores a predictor may learn from.
"""

from dataclasses import dataclass, field

import numpy as np


def _nothing() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True)
class Evidence:
    """Every array has one entry for each example, in the order of `rows`.

    `labels` and `rows` are always there. Each other field is computed only for a predictor whose
    module lists the field's name in `USES`.
    """

    labels: np.ndarray
    # (examples, dimensions): the features from the backbone that the predictor's `space` names.
    features: np.ndarray = field(default_factory=_nothing)
    # (examples, neighbours): the positions of the nearest examples in that space, nearest first.
    neighbours: np.ndarray = field(default_factory=_nothing)
    # How strongly the other examples in that space support each label, from 0 to 1.
    support: np.ndarray = field(default_factory=_nothing)
    # (models, examples): the label's logit less the largest other one, or NaN where the model
    # trained on the example.
    margins: np.ndarray = field(default_factory=_nothing)
    # What a `Recorder` gives after one training on all these examples, such as "confidence".
    dynamics: dict[str, np.ndarray] = field(default_factory=dict)
    # (examples, predictors): the scores of the predictors that the setting `of` lists.
    parts: np.ndarray = field(default_factory=_nothing)
    # The same evidence on the source task, with the true scores of some of its rows.
    source: "Source | None" = None
    # The examples' row numbers in their data set. A study that keeps rows for validation and
    # testing gives only its training rows, in the order of its split.
    rows: np.ndarray = field(default_factory=_nothing)
    # The scores from a network that learnt the source task's C-scores with the predictor's `loss`.
    trained: np.ndarray = field(default_factory=_nothing)
    # The data set's own C-scores. A predictor that uses them is marked as an oracle.
    truth: np.ndarray = field(default_factory=_nothing)


@dataclass(frozen=True)
class Source:
    """The source task, for a predictor that is fitted. `scores` are those of `rows`."""

    evidence: Evidence
    rows: np.ndarray
    scores: np.ndarray
