"""The classes of validation images that are not in class folders."""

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
    """The files that hold the classes, or none. Kaggle's table lies beside its ILSVRC folder."""
    base = images.parent.resolve()
    above = [base.parents[2]] if base.parts[-3:] == KAGGLE.parts else []
    choices = [[folder / SOLUTION] for folder in (root, *above)]
    choices += [[root / DEVKIT / name for name in DEVKIT_FILES], [root / f"{DEVKIT}.tar.gz"]]
    return next((paths for paths in choices if all(path.is_file() for path in paths)), [])


def read(paths: list[Path]) -> dict[str, str]:
    """Each image's class, by the image's name without its suffix."""
    from scipy.io.matlab import MatReadError  # Slow to import, and every plan imports this module.

    try:
        if paths[0].name == SOLUTION:
            with paths[0].open(encoding="utf-8-sig", newline="") as file:
                rows = csv.DictReader(file, restval="")
                return {row["ImageId"]: row["PredictionString"].split()[0] for row in rows}
        if len(paths) > 1:
            return _from_devkit(*(path.read_bytes() for path in paths))
        with tarfile.open(paths[0]) as archive:
            members = [archive.extractfile(f"{DEVKIT}/{name}") for name in DEVKIT_FILES]
            return _from_devkit(*(member.read() if member else b"" for member in members))
    except (EOFError, LookupError, MatReadError, OSError, ValueError, tarfile.TarError, zlib.error):
        names = " or ".join(map(str, paths))
        raise UserError(f"{names} is damaged, or not ImageNet's. Get it again.") from None


def _from_devkit(truth: bytes, meta: bytes) -> dict[str, str]:
    """Line N holds image N's class, in the devkit's own numbering, which is not the sorted one."""
    from scipy.io import loadmat

    synsets = loadmat(io.BytesIO(meta), squeeze_me=True)["synsets"]
    name_of = {int(synset["ILSVRC2012_ID"]): str(synset["WNID"]) for synset in synsets}
    numbered = enumerate(truth.split(), start=1)
    return {f"ILSVRC2012_val_{number:08d}": name_of[int(line)] for number, line in numbered}
