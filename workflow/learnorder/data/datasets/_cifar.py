"""CIFAR in its pickle or binary layout, unpacked or as an archive.

`cifar10.py` and `cifar100.py` each describe their files with a `Cifar`. The planning calls `locate`
to find the user's copy of a part, "train" or "test", and plans a download if there is none. `read`
then gets the files of either as its `sources`.
"""

import io
import pickle
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from learnorder.data.images import Images
from learnorder.data.safe_pickle import ArrayUnpickler
from learnorder.errors import UserError

PIXELS = 3 * 32 * 32


class BatchFile(NamedTuple):
    name: str  # Shown in messages. It ends with the file's name, whose suffix gives the format.
    content: bytes


class Batch(NamedTuple):
    pixels: np.ndarray  # One row for each image: its red plane, then its green and its blue.
    labels: np.ndarray


@dataclass(frozen=True)
class Cifar:
    """The layout of CIFAR-10 or CIFAR-100. Each part comes in one or more files, called batches."""

    classes: int
    binary_folder: str
    pickle_folder: str
    batches: dict[str, list[str]]  # By part: the names of its batches.
    batch_rows: dict[str, int]  # By part: the number of images in each batch.

    def locate(self, data_dir: Path, part: str) -> list[Path]:
        """Return the part's files in `data_dir`, or none if it holds no copy."""
        missing = []
        for folder, suffix in [(self.binary_folder, ".bin"), (self.pickle_folder, "")]:
            paths = [data_dir / folder / (batch + suffix) for batch in self.batches[part]]
            if all(path.is_file() for path in paths):
                return paths
            if (data_dir / folder).is_dir():
                missing += [path for path in paths if not path.is_file()]
        for ending in ("binary.tar.gz", "binary.tar", "python.tar.gz", "python.tar"):
            archive = data_dir / f"cifar-{self.classes}-{ending}"
            if archive.is_file():
                return [archive]
        if missing:
            raise UserError(f"{missing[0]} is missing. Unpack CIFAR-{self.classes} again.")
        return []

    def read(self, part: str, sources: list[Path]) -> Images:
        """Read a part from its batches' files, or from one archive."""
        if ".tar" in sources[0].suffixes:
            batch_files = _read_archive(sources[0], self.batches[part])
        else:
            batch_files = [BatchFile(str(path), path.read_bytes()) for path in sources]
        batches = [self._parse(file, self.batch_rows[part]) for file in batch_files]
        planes = np.concatenate([batch.pixels for batch in batches]).reshape(-1, 3, 32, 32)
        labels = np.concatenate([batch.labels for batch in batches])
        return Images(planes.transpose(0, 2, 3, 1), labels)

    def _parse(self, file: BatchFile, rows: int) -> Batch:
        if file.name.endswith(".bin"):
            # CIFAR-100 has a coarse label before the fine one.
            batch = _parse_binary(file, rows, label_bytes=1 if self.classes == 10 else 2)
        else:
            batch = _parse_pickle(file, label_key="labels" if self.classes == 10 else "fine_labels")
        pixels, labels = batch
        has_pixels = pixels.dtype == np.uint8 and pixels.shape == (rows, PIXELS)
        has_labels = labels.shape == (rows,) and labels.min() >= 0 and labels.max() < self.classes
        if not has_pixels or not has_labels:
            raise UserError(f"{file.name} does not hold {rows:,} images of CIFAR-{self.classes}.")
        return batch


def _read_archive(archive: Path, batches: list[str]) -> list[BatchFile]:
    """Read the batches into memory. Nothing is unpacked to disk."""
    found = {}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                batch = PurePosixPath(member.name).name.removesuffix(".bin")
                file = tar.extractfile(member) if batch in batches and member.isfile() else None
                if file:
                    found[batch] = BatchFile(f"{archive}: {member.name}", file.read())
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        raise UserError(f"{archive} is truncated, or not a tar archive. Get it again.") from None
    for batch in batches:
        if batch not in found:
            raise UserError(f"{archive} does not contain {batch}. Get it again.")
    return [found[batch] for batch in batches]


def _parse_binary(file: BatchFile, rows: int, label_bytes: int) -> Batch:
    size = rows * (label_bytes + PIXELS)
    if len(file.content) != size:
        raise UserError(
            f"{file.name} has {len(file.content):,} bytes instead of {size:,}: it is truncated, "
            "or not a CIFAR file. Get it again."
        )
    records = np.frombuffer(file.content, np.uint8).reshape(rows, -1)
    labels = records[:, label_bytes - 1].astype(np.int64)
    return Batch(records[:, label_bytes:], labels)


def _parse_pickle(file: BatchFile, label_key: str) -> Batch:
    try:
        batch = ArrayUnpickler(io.BytesIO(file.content), encoding="latin1").load()
        fields = {}
        for key, value in batch.items():
            name = key.decode() if isinstance(key, bytes) else key
            fields[name] = value
        return Batch(np.asarray(fields["data"]), np.asarray(fields[label_key], dtype=np.int64))
    except (
        pickle.UnpicklingError,
        EOFError,
        AttributeError,
        KeyError,
        TypeError,
        ValueError,
    ) as error:
        raise UserError(
            f"{file.name} is truncated, or not a CIFAR batch ({error}). Get it again."
        ) from None
