"""Give a share of the training rows another label, drawn uniformly from the wrong ones."""

from pathlib import Path

from learnorder.core import files
from learnorder.core.streams import stream


def main(data: Path, split: Path, share: float, output: Path) -> None:
    """Store a label for every row of `data`. Only rows of the split's `train` are changed."""
    labels = files.load(data, "labels")
    classes = files.load_record(data)["classes"]
    rows = files.load(split, "train")
    rng = stream(0, "label noise")
    changed = rng.choice(rows, round(share * len(rows)), replace=False)
    shifts = rng.integers(1, classes, len(changed))  # Never 0, so each new label is a wrong one.
    labels[changed] = (labels[changed] + shifts) % classes
    files.save(output, {"targets": labels})
