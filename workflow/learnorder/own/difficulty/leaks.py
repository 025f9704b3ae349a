"""Leaks: held-out images that have a copy, or a member of their group, in an earlier split."""

import numpy as np

SPLITS = "train", "val", "test"


def leaking(splits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows of `val` whose group is in `train`, and of `test` whose group is in either."""
    leaks = np.zeros(len(splits), dtype=bool)
    for place, name in enumerate(SPLITS):
        leaks |= (splits == name) & np.isin(groups, groups[np.isin(splits, SPLITS[:place])])
    return np.flatnonzero(leaks)


def sentence(splits: np.ndarray, groups: np.ndarray) -> str:
    """What to tell the user. It is empty if nothing leaks."""
    leaked = splits[leaking(splits, groups)]
    counts = [
        f"{np.sum(leaked == name):,} of {np.sum(splits == name):,} {name} images"
        for name in SPLITS
        if name in leaked
    ]
    if not counts:
        return ""
    return (
        f"The splits leak: for {' and '.join(counts)}, another split holds a copy, a near copy or "
        "an image of the same group, so accuracy measured on them may be too high."
    )
