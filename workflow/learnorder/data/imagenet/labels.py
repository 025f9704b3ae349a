"""The classes of validation images that are not in class folders.

ImageNet's 50,000 validation images come in one flat folder or tar file. Their classes, with names
such as n01440764, lie elsewhere: in the official "devkit", packed or unpacked, or in Kaggle's
table. `layouts.py` asks for them here. `root` is the user's `imagenet_dir`.
"""

import csv
import io
import tarfile
import zlib
from pathlib import Path

from learnorder.errors import UserError

SOLUTION = "LOC_val_solution.csv"
DEVKIT = "ILSVRC2012_devkit_t12"
DEVKIT_FILES = ("data/ILSVRC2012_validation_ground_truth.txt", "data/meta.mat")
KAGGLE = Path("ILSVRC/Data/CLS-LOC")


def locate(root: Path, images: Path) -> list[Path]:
    """Return the files that hold the classes of the validation `images`, or none."""
    choices = [[root / SOLUTION]]
    splits_folder = images.parent.resolve()
    if splits_folder.parts[-3:] == KAGGLE.parts:  # Kaggle's table lies beside its ILSVRC folder.
        choices.append([splits_folder.parents[2] / SOLUTION])
    choices.append([root / DEVKIT / name for name in DEVKIT_FILES])
    choices.append([root / f"{DEVKIT}.tar.gz"])
    for paths in choices:
        if all(path.is_file() for path in paths):
            return paths
    return []


def read(paths: list[Path]) -> dict[str, str]:
    """Read what `locate` found. Return each image's class, by its name without the suffix."""
    from scipy.io.matlab import MatReadError  # Slow to import, and every plan imports this module.

    try:
        if paths[0].name == SOLUTION:
            return _from_solution(paths[0])
        if len(paths) == 1:
            return _from_packed_devkit(paths[0])
        truth, meta = paths
        return _from_devkit(truth.read_bytes(), meta.read_bytes())
    except (EOFError, LookupError, MatReadError, OSError, ValueError, tarfile.TarError, zlib.error):
        names = " or ".join(map(str, paths))
        raise UserError(f"{names} is damaged, or not ImageNet's. Get it again.") from None


def _from_solution(table: Path) -> dict[str, str]:
    """Read Kaggle's table, in which each image has a list of boxes that start with a class."""
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="")
        return {row["ImageId"]: row["PredictionString"].split()[0] for row in rows}


def _from_packed_devkit(path: Path) -> dict[str, str]:
    contents = []
    with tarfile.open(path) as archive:
        for name in DEVKIT_FILES:
            member = archive.extractfile(f"{DEVKIT}/{name}")
            contents.append(member.read() if member else b"")
    return _from_devkit(*contents)


def _from_devkit(truth: bytes, meta: bytes) -> dict[str, str]:
    """Return each validation image's class from the devkit's two files.

    Line N of `truth` holds image N's class number. `meta` maps these numbers to class names, and
    they do not follow the names' sorted order.
    """
    from scipy.io import loadmat

    synsets = loadmat(io.BytesIO(meta), squeeze_me=True)["synsets"]
    name_of = {int(synset["ILSVRC2012_ID"]): str(synset["WNID"]) for synset in synsets}
    numbered = enumerate(truth.split(), start=1)
    return {f"ILSVRC2012_val_{number:08d}": name_of[int(line)] for number, line in numbered}
