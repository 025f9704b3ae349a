"""The job behind `learnorder.scoring` for a user's own features. It computes their support.

The support, from 0 to 1, says how well a label agrees with those of similar vectors. There are no
images, so near copies, which must not judge each other, are found by their vectors alone.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.difficulty import support
from learnorder.features import copies
from learnorder.own import warnings
from learnorder.settings.machine import Machine


def main(
    data: Path, class_names: list[str], group_near_copies: bool, output: Path, machine: Machine
) -> None:
    """Store each label's support, and log any warnings. `data` holds `features` and `labels`."""
    copies_file = None
    if group_near_copies:
        copies_file = output.with_name("copies.npz")
        copies.main(data=data, features=data, output=copies_file, machine=machine)
    support.main(data=data, features=data, output=output, machine=machine, copies=copies_file)

    labels = files.load(data, "labels")
    no_splits = np.full(len(labels), "")
    warnings.log_all(warnings.of_classes(labels, no_splits, files.load_all(output), class_names))
