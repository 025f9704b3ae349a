"""The training and held-out rows of `order_effect`. Exact duplicates stay on one side."""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.orders.pool import Pool


def draw(labels: np.ndarray, groups: np.ndarray, share: float) -> np.ndarray:
    """Hold out `share` of each class. A class's last image stays for training."""
    rng, firsts = stream(0, "own-split"), np.unique(groups, return_index=True)[1]
    held_out = np.zeros(len(firsts), dtype=bool)
    for members in Pool(labels[firsts]).classes():
        count = min(max(round(share * len(members)), 1), len(members) - 1)
        held_out[rng.permutation(members)[:count]] = True
    return held_out[groups]


def main(data: Path, test_share: float, output: Path) -> None:
    labels, groups, splits = (files.load(data, key) for key in ("labels", "groups", "splits"))
    given = next((name for name in ("val", "test") if name in splits and "train" in splits), None)
    test = splits == given if given else draw(labels, groups, test_share)
    train = splits == "train" if given else ~test
    copies = test & np.isin(groups, groups[train])
    if not (test & ~copies).any():
        cause = f"every image of {given} is in train too" if given else "no class has two images"
        raise UserError(f"No image can be held out: {cause}.")
    if len(np.unique(labels[train])) < 2:
        raise UserError("The training images have a single class. Two or more are needed.")
    parts = {"train": train, "test": test & ~copies, "copies": copies}
    files.save(output, {k: np.flatnonzero(rows) for k, rows in parts.items()}, {"given": given})
