"""Give a share of the training rows another label, drawn uniformly from the wrong ones."""

from pathlib import Path

from learnorder.core import files
from learnorder.core.streams import stream


def main(data: Path, split: Path, share: float, output: Path) -> None:
    labels, rows = files.load(data, "labels"), files.load(split, "train")
    classes, rng = files.load_record(data)["classes"], stream(0, "label noise")
    changed = rng.choice(rows, round(share * len(rows)), replace=False)
    labels[changed] = (labels[changed] + rng.integers(1, classes, len(changed))) % classes
    files.save(output, {"targets": labels})
