"""Jiang et al.'s published C-scores, joined to their images."""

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
    if scores.ndim != 1 or not scores.size or not ((scores >= 0) & (scores <= 1)).all():
        raise UserError(f"{path} does not hold a list of C-scores between 0 and 1.")
    return scores.astype(np.float64)


def read_scores(
    path: Path, keys: tuple[str, ...] = ("labels", "scores")
) -> tuple[np.ndarray, np.ndarray]:
    """The file's labels and scores."""
    with readable(path), np.load(path) as stored:
        if missing := [key for key in keys if key not in stored.files]:
            raise UserError(f"{path} has no '{missing[0]}' entry, so it is not a C-score file.")
        labels, scores = stored["labels"], valid(path, stored["scores"])
    if labels.shape != scores.shape:
        raise UserError(f"{path} has {labels.size:,} labels but {scores.size:,} scores.")
    return labels, scores


def by_position(path: Path, image_labels: np.ndarray) -> np.ndarray:
    """CIFAR's scores carry no image names, so equal labels are the only proof of alignment."""
    labels, scores = read_scores(path)
    if len(labels) != len(image_labels):
        raise UserError(f"{path} has {len(labels):,} scores for {len(image_labels):,} images.")
    if wrong := int((labels != image_labels).sum()):
        raise UserError(
            f"{path} is in another row order than the images: {wrong:,} of {len(labels):,} labels "
            "differ. Use the 'orig-order' scores and the original CIFAR files; the copies in "
            "TensorFlow Datasets and on the Hugging Face hub are reordered."
        )
    return scores


def by_name(path: Path, names: np.ndarray) -> np.ndarray:
    """ImageNet's scores are in an arbitrary order, with their file names."""
    _, scores = read_scores(path, ("labels", "scores", "filenames"))
    with readable(path), zipfile.ZipFile(path) as archive, archive.open("filenames.npy") as file:
        np.lib.format.read_magic(file)
        if np.lib.format.read_array_header_1_0(file)[2].hasobject:
            listed = ArrayUnpickler(file, encoding="bytes").load()
        else:
            file.seek(0)
            listed = np.lib.format.read_array(file)
        score_of = dict(zip(map(_base_name, listed), scores, strict=True))
    if missing := [name for name in names if _base_name(name) not in score_of]:
        raise UserError(
            f"{path} has no score for {len(missing):,} images, such as {_base_name(missing[0])}."
        )
    return np.array([score_of[_base_name(name)] for name in names])


def _base_name(name: bytes | str) -> str:
    return (name.decode() if isinstance(name, bytes) else name).rpartition("/")[2]


def main(source: Path, data: Path, output: Path, named: bool = False) -> None:
    if named:
        scores = by_name(source, files.load(data, "names"))
    else:
        scores = by_position(source, files.load(data, "labels"))
    files.save(output, {"targets": scores})
