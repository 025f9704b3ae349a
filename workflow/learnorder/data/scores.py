"""Jiang et al.'s published C-scores, joined to their images.

A published file is an `.npz` with the arrays `labels` and `scores`, and for ImageNet `filenames`
too. `main` stores the scores in the row order of our prepared images, as the `targets` that a run
learns in place of the labels.
"""

import pickle
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.data.safe_pickle import ArrayUnpickler
from learnorder.errors import UserError


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn the errors that reading a damaged score file can raise into a `UserError`."""
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        pickle.UnpicklingError,
        EOFError,
        TypeError,
        ValueError,
    ):
        raise UserError(f"{path} is truncated, or not a C-score file. Get it again.") from None


def valid(path: Path, scores: np.ndarray) -> np.ndarray:
    """Return the scores as float64, after making sure that they are C-scores."""
    is_in_range = (scores >= 0) & (scores <= 1)
    if scores.ndim != 1 or not scores.size or not is_in_range.all():
        raise UserError(f"{path} does not hold a list of C-scores between 0 and 1.")
    return scores.astype(np.float64)


def read_scores(
    path: Path, keys: tuple[str, ...] = ("labels", "scores")
) -> tuple[np.ndarray, np.ndarray]:
    """Return the file's labels and scores. It must have each of `keys`."""
    with readable(path), np.load(path) as stored:
        for key in keys:
            if key not in stored.files:
                raise UserError(f"{path} has no '{key}' entry, so it is not a C-score file.")
        labels = stored["labels"]
        scores = valid(path, stored["scores"])
    if labels.shape != scores.shape:
        raise UserError(f"{path} has {labels.size:,} labels but {scores.size:,} scores.")
    return labels, scores


def by_position(path: Path, image_labels: np.ndarray) -> np.ndarray:
    """Return CIFAR's scores. The file names no images, so its order is checked by the labels."""
    labels, scores = read_scores(path)
    if len(labels) != len(image_labels):
        raise UserError(f"{path} has {len(labels):,} scores for {len(image_labels):,} images.")
    wrong = int((labels != image_labels).sum())
    if wrong:
        raise UserError(
            f"{path} is in another row order than the images: {wrong:,} of {len(labels):,} labels "
            "differ. Use the 'orig-order' scores and the original CIFAR files; the copies in "
            "TensorFlow Datasets and on the Hugging Face hub are reordered."
        )
    return scores


def by_name(path: Path, names: np.ndarray) -> np.ndarray:
    """Return ImageNet's score for each of `names`. The file has them in an arbitrary order."""
    _, scores = read_scores(path, ("labels", "scores", "filenames"))
    with readable(path):
        score_of = dict(zip(map(_base_name, _read_file_names(path)), scores, strict=True))
    wanted = [_base_name(name) for name in names]
    missing = [name for name in wanted if name not in score_of]
    if missing:
        raise UserError(f"{path} has no score for {len(missing):,} images, such as {missing[0]}.")
    return np.array([score_of[name] for name in wanted])


def _read_file_names(path: Path) -> np.ndarray:
    """Read the array of file names. The published one is pickled, so use the safe unpickler."""
    with zipfile.ZipFile(path) as archive, archive.open("filenames.npy") as file:
        np.lib.format.read_magic(file)
        _, _, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.hasobject:
            return ArrayUnpickler(file, encoding="bytes").load()
        file.seek(0)
        return np.lib.format.read_array(file)


def _base_name(name: bytes | str) -> str:
    text = name.decode() if isinstance(name, bytes) else name
    return text.rpartition("/")[2]


def main(source: Path, data: Path, output: Path, named: bool = False) -> None:
    """Store a score for each row of `data`, matched by file name if `named`, else by position."""
    if named:
        scores = by_name(source, files.load(data, "names"))
    else:
        scores = by_position(source, files.load(data, "labels"))
    files.save(output, {"targets": scores})
