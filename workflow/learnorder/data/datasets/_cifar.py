"""CIFAR in its pickle or binary layout, unpacked or as an archive."""

import io
import pickle
import tarfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from learnorder.data.images import Images
from learnorder.data.safe_pickle import ArrayUnpickler
from learnorder.errors import UserError

PIXELS = 3 * 32 * 32


@dataclass(frozen=True)
class Cifar:
    classes: int
    folders: tuple[str, str]  # binary, pickle
    batches: dict[str, list[str]]
    batch_rows: dict[str, int]

    def locate(self, data_dir: Path, part: str) -> list[Path]:
        """The part's files in `data_dir`; none if it holds no copy."""
        gaps = []
        for folder, suffix in zip(self.folders, (".bin", ""), strict=True):
            paths = [data_dir / folder / (batch + suffix) for batch in self.batches[part]]
            if all(path.is_file() for path in paths):
                return paths
            if (data_dir / folder).is_dir():
                gaps += [path for path in paths if not path.is_file()]
        for layout in ("binary", "python"):
            for suffix in (".tar.gz", ".tar"):
                if (archive := data_dir / f"cifar-{self.classes}-{layout}{suffix}").is_file():
                    return [archive]
        if gaps:
            raise UserError(f"{gaps[0]} is missing. Unpack CIFAR-{self.classes} again.")
        return []

    def read(self, part: str, sources: list[Path]) -> Images:
        if ".tar" in sources[0].suffixes:
            contents = _members(sources[0], self.batches[part])
        else:
            contents = [(str(path), path.read_bytes()) for path in sources]
        parts = [self._batch(name, content, self.batch_rows[part]) for name, content in contents]
        planes = np.concatenate([pixels for pixels, _ in parts]).reshape(-1, 3, 32, 32)
        return Images(planes.transpose(0, 2, 3, 1), np.concatenate([labels for _, labels in parts]))

    def _batch(self, name: str, content: bytes, rows: int) -> tuple[np.ndarray, np.ndarray]:
        if name.endswith(".bin"):
            label_bytes = 1 if self.classes == 10 else 2
            if len(content) != (size := rows * (label_bytes + PIXELS)):
                raise UserError(
                    f"{name} has {len(content):,} bytes instead of {size:,}: it is truncated, "
                    "or not a CIFAR file. Get it again."
                )
            records = np.frombuffer(content, np.uint8).reshape(rows, -1)
            pixels, labels = records[:, label_bytes:], records[:, label_bytes - 1].astype(np.int64)
        else:
            pixels, labels = _unpickle(
                name, content, "labels" if self.classes == 10 else "fine_labels"
            )
        shaped = (pixels.dtype, pixels.shape, labels.shape) == (np.uint8, (rows, PIXELS), (rows,))
        if not shaped or labels.min() < 0 or labels.max() >= self.classes:
            raise UserError(f"{name} does not hold {rows:,} images of CIFAR-{self.classes}.")
        return pixels, labels


def _members(archive: Path, batches: list[str]) -> list[tuple[str, bytes]]:
    """Read the batches into memory; nothing is unpacked to disk."""
    found = {}
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                batch = PurePosixPath(member.name).name.removesuffix(".bin")
                if batch in batches and member.isfile() and (file := tar.extractfile(member)):
                    found[batch] = f"{archive}: {member.name}", file.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        raise UserError(f"{archive} is truncated, or not a tar archive. Get it again.") from None
    if missing := [batch for batch in batches if batch not in found]:
        raise UserError(f"{archive} does not contain {missing[0]}. Get it again.")
    return [found[batch] for batch in batches]


def _unpickle(name: str, content: bytes, key: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        batch: dict[Any, Any] = ArrayUnpickler(io.BytesIO(content), encoding="latin1").load()
        fields = {k.decode() if isinstance(k, bytes) else k: v for k, v in batch.items()}
        return np.asarray(fields["data"]), np.asarray(fields[key], dtype=np.int64)
    except (
        pickle.UnpicklingError,
        EOFError,
        AttributeError,
        KeyError,
        TypeError,
        ValueError,
    ) as error:
        raise UserError(
            f"{name} is truncated, or not a CIFAR batch ({error}). Get it again."
        ) from None
