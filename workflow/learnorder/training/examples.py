"""Which rows a run trains on and is tested on, and their targets.

A run names each of these sets by an `Examples`, which points to stored files: a prepared data set,
perhaps a split (lists of rows, by the name of each part), and perhaps targets that replace the
labels, such as C-scores or corrupted labels. No image is loaded here: the feeds do that.

To estimate C-scores, many runs each train on a random `Subset`, and predict the rows left out.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.settings.spec import Examples, Run, Subset


@dataclass(frozen=True)
class Selection:
    """Some rows of a prepared data set."""

    spec: Examples
    rows: np.ndarray
    targets: np.ndarray  # One for each row of the whole data set.
    classes: int
    data_fingerprint: str

    def fingerprint(self) -> str:
        """Return a digest of the images, the chosen rows and their targets."""
        chosen = files.fingerprint(self.rows, self.targets[self.rows])
        return files.digest([self.data_fingerprint, chosen])


def select(spec: Examples) -> Selection:
    """Load the rows and the targets that `spec` names."""
    record = files.load_record(spec.data)
    labels = files.load(spec.data, "labels")
    rows = files.load(spec.split, str(spec.part)) if spec.split else np.arange(len(labels))
    targets = files.load(spec.targets, "targets") if spec.targets else labels
    classes = max(record["classes"], int(targets.max()) + 1)  # Relabelling may add a class.
    if spec.with_labels:
        targets = np.column_stack([labels, targets]).astype(np.float32)
    return Selection(spec, rows, targets, classes, record["fingerprint"])


def held_out_mask(count: int, subset: Subset) -> np.ndarray:
    """Return which of `count` rows a subset leaves out.

    Successive subsets leave out successive windows of a random permutation. Once they cover it, a
    new one is drawn. Each subset is uniformly random, yet every row is soon held out.

    With 10 rows and a `ratio` of 0.7 to train on, subsets 0 to 3 leave out the places 0-2, 3-5, 6-8
    and 9, 0, 1 of the first permutation. Subset 4 starts on the second.
    """
    width = math.ceil(count * (1 - subset.ratio) - 1e-9)  # Rounding error must not add a row.
    width = min(width, count - 2)  # Batch norm needs two rows to train on.
    windows_per_permutation = math.ceil(count / width)
    permutation, window = divmod(subset.index, windows_per_permutation)
    shuffled = stream(0, "subset", str(subset.ratio), permutation).permutation(count)
    positions = (window * width + np.arange(width)) % count  # The last window wraps around.
    mask = np.zeros(count, dtype=bool)
    mask[shuffled[positions]] = True
    return mask


def partition(run: Run) -> tuple[Selection, dict[str, Selection]]:
    """Return the training examples, and the test sets by name.

    If the run trains on a subset, the rows that it leaves out become the test set "held_out".

    Raises:
        UserError: If a test set holds training rows, unless it is named `train`.
    """
    train = select(run.train)
    tests = {name: select(spec) for name, spec in run.tests.items()}
    if run.subset:
        held_out = held_out_mask(len(train.rows), run.subset)
        tests["held_out"] = replace(train, rows=train.rows[held_out])
        train = replace(train, rows=train.rows[~held_out])
    for name, test in tests.items():
        same_data = test.data_fingerprint == train.data_fingerprint
        if same_data and name != "train" and np.isin(test.rows, train.rows).any():
            raise UserError(f"Rows of the test set '{name}' are among the training rows.")
    return train, tests
