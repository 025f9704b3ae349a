"""What information each predictor has about the image that it scores, for tables and figures."""

from typing import TYPE_CHECKING, Literal, get_args

from learnorder.settings.plugged import JOINT, Predictor
from learnorder.settings.studies import Predictors

if TYPE_CHECKING:  # The planning reads this module, and pandas is slow to import.
    import pandas as pd

# The levels of knowledge. Each includes those before it:
#   image     its pixels, and those of the other images
#   classes   labelled examples of its task, but not its own label
#   label     its own label
#   training  how it fared while a network trained on it
#   score     its true C-score
Knowledge = Literal["image", "classes", "label", "training", "score"]
LEVELS: tuple[Knowledge, ...] = get_args(Knowledge)


def knows(settings: Predictors, name: str, is_source: bool) -> Knowledge:
    """Return the highest level of knowledge that the predictor, or any that it blends, has.

    `is_source` says whether the image is from `cscore.source`, whose C-scores networks learn.
    """
    predictor = settings.named(name)
    levels = [knows(settings, part, is_source) for part in predictor.of]
    levels.append(_knows_itself(predictor, is_source))
    if predictor.clusters:  # Cluster numbers replace the labels, so no true label is read.
        levels = ["image" if level in ("label", "training") else level for level in levels]
    return max(levels, key=LEVELS.index)


def _knows_itself(predictor: Predictor, is_source: bool) -> Knowledge:
    """Return the predictor's level of knowledge, without the predictors that it blends."""
    if "truth" in predictor.uses:
        return "score"
    if "dynamics" in predictor.uses:
        return "training"
    if predictor.needs_labels:
        return "label"
    # A joint network learns the source's classes too, which say nothing of another task's.
    if predictor.loss == JOINT and is_source:
        return "classes"
    return "image"


def needs_labels(level: Knowledge) -> bool:
    """Return whether a predictor at this level needs the labels of the images that it scores."""
    return LEVELS.index(level) >= LEVELS.index("label")


def is_pretrained(settings: Predictors, name: str, is_cscore_pretrained: bool) -> bool:
    """Return whether the predictor, or any that it blends, uses a pretrained network."""
    predictor = settings.named(name)
    # Each of these may name a backbone. One without a `model` gives raw pixels.
    for space in (predictor.space, predictor.clusters):
        if space and settings.backbones[space].model:
            return True
    if "trained" in predictor.uses:
        return bool((predictor.training or {}).get("pretrained", is_cscore_pretrained))
    return any(is_pretrained(settings, part, is_cscore_pretrained) for part in predictor.of)


def best_by_knowledge(table: "pd.DataFrame") -> "pd.DataFrame":
    """Return the row of the best predictor for each data set, level and use of pretraining."""
    keys = ["dataset", "knows", "pretrained"]
    # A table from release 0.2.0 has no columns `knows` and `pretrained`.
    table = table.reindex(columns=table.columns.union(keys))
    is_candidate = table["knows"].notna() & ~table["oracle"] & table["spearman"].notna()
    candidates = table[is_candidate]
    return candidates.loc[candidates.groupby(keys, sort=False)["spearman"].idxmax()]
