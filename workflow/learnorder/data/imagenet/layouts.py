"""Where ImageNet's photographs lie in the user's folder, which is only ever read.

Every layout gives the same classes, and for each class the same file names in the same order.

A `Part` hides the differences, so that nothing has to be unpacked:

- Class folders: `train/<class>/*.JPEG`, and the same under `val/`.
- The official download: a tar file for each class, such as n01440764.tar, in a folder or inside one
  large tar file. The validation images are *loose*: all in one folder or tar file, with their
  classes in a table that `labels.py` reads.
- Kaggle's: class folders and loose validation images, under ILSVRC/Data/CLS-LOC.
"""

import re
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from learnorder.data.imagenet import labels
from learnorder.errors import UserError

LAYOUT = (
    "train/<class>/*.JPEG and val/<class>/*.JPEG, or the official download, or Kaggle's "
    "(see docs/data.md)"
)
SUFFIXES = (".jpeg", ".jpg", ".png")
CLASS_TAR = re.compile(r"n\d+\.tar")


class Item(NamedTuple):
    """A file, or the `size` bytes at `offset` in a tar file."""

    name: str
    file: Path
    offset: int | None = None
    size: int | None = None

    def read(self) -> bytes:
        with readable(self), self.file.open("rb") as file:
            file.seek(self.offset or 0)
            return file.read(self.size)

    def __str__(self) -> str:
        return str(self.file) if self.offset is None else f"{self.name} in {self.file}"


@contextmanager
def readable(item: Item) -> Iterator[None]:
    """Turn an error in reading the item into a `UserError` that names it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{item} cannot be read: {error.strerror}.") from None
    except tarfile.TarError:
        raise UserError(f"{item} is truncated, or not an uncompressed tar file.") from None


def contents(holder: Item) -> list[Item]:
    """Return what a folder or a tar file holds, sorted by name and without hidden files."""
    with readable(holder):
        if holder.file.is_dir():
            found = [Item(path.name, path) for path in holder.file.iterdir()]
        else:
            found = list(_members(holder))
    visible = [item for item in found if not item.name.startswith(".")]
    return sorted(visible, key=lambda item: item.name)


def _members(tar: Item) -> Iterator[Item]:
    with tar.file.open("rb") as file:
        file.seek(tar.offset or 0)  # For a nested tar, offsets refer to the outer file.
        with tarfile.open(fileobj=file, mode="r:") as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                yield Item(member.name.split("/")[-1], tar.file, member.offset_data, member.size)
        # tarfile does not notice a file that is cut between two members, so check the end marker.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError


def images_among(items: list[Item]) -> list[Item]:
    return [item for item in items if item.name.lower().endswith(SUFFIXES)]


def _find_part(root: Path, part: str) -> Path:
    """Return the part's folder or tar file. If there is none, return where it is expected."""
    # In Kaggle's download, `root` may be the top or any folder of ILSVRC/Data/CLS-LOC.
    bases = [root, root / "CLS-LOC", root / "Data/CLS-LOC", root / labels.KAGGLE]
    names = [part, f"ILSVRC2012_img_{part}", f"ILSVRC2012_img_{part}.tar"]
    for base, name in product(bases, names):
        if (base / name).exists():
            return base / name
    return root / part


class Part:
    """The training images ("train") or the validation images ("val")."""

    def __init__(self, root: Path, part: str) -> None:
        self.root = root
        self.part = part
        self.place = _find_part(root, part)

    @cached_property
    def _contents(self) -> list[Item]:
        return contents(Item(self.place.name, self.place)) if self.place.exists() else []

    @cached_property
    def _class_containers(self) -> dict[str, Item]:
        """Each class's folder or tar file. If a class has both, the folder is used."""
        tars = {}
        folders = {}
        for item in self._contents:
            # Neither an image nor a folder such as __MACOSX is a class.
            if item.name.lower().endswith(SUFFIXES) or item.name.startswith("__"):
                continue
            if CLASS_TAR.fullmatch(item.name):
                tars[item.name.removesuffix(".tar")] = item
            if item.file.is_dir():
                folders[item.name] = item
        return tars | folders

    @cached_property
    def _loose(self) -> dict[str, list[Item]]:
        """The validation images of a flat folder or tar, by the class that a table gives them."""
        images = images_among(self._contents) if self.part == "val" else []
        if not images:
            return {}
        table = labels.locate(self.root, self.place)
        if not table:
            raise UserError(
                f"{self.place} has no class folders, so it needs its labels. Put "
                f"{labels.DEVKIT}.tar.gz or {labels.SOLUTION} in {self.root}."
            )
        class_of = labels.read(table)
        classes: dict[str, list[Item]] = {}
        for image in images:
            name = class_of.get(image.name.rpartition(".")[0])
            if not name:
                raise UserError(f"{table[0]} has no class for {image}.")
            classes.setdefault(name, []).append(image)
        return classes

    def classes(self) -> list[str]:
        return sorted(self._class_containers or self._loose)

    def images(self, name: str) -> list[Item]:
        """Return the images of one class, sorted by name."""
        if self._class_containers:
            return images_among(contents(self._class_containers[name]))
        return self._loose[name]

    def watched(self) -> list[Path]:
        """Return the folders and files whose times change when an image is added or removed."""
        if not self.place.exists():
            return []
        if self.place.is_dir() and self._class_containers:
            return [self._class_containers[name].file for name in self.classes()]
        if self.part == "val":
            return [self.place, *labels.locate(self.root, self.place)]
        return [self.place]


def require(root: Path | None) -> tuple[Part, Part]:
    """Return the training and the validation images. Stop if either is not there."""
    if root is None:
        raise UserError(f"This needs ImageNet. Add imagenet_dir=DIR to --config, with {LAYOUT}.")
    parts = Part(root, "train"), Part(root, "val")
    for part in parts:
        if not part.classes():
            raise UserError(f"{part.place} has no class folders. imagenet_dir needs {LAYOUT}.")
    return parts


def find(root: Path, names: Iterable[bytes]) -> Iterator[Item]:
    """Yield the images that an index names, as `<part>/<class>/<file>`.

    An index keeps each class's names together, so each class is listed only once.
    """
    parts: dict[str, Part] = {}
    paths = map(bytes.decode, names)
    for folder, paths_in_folder in groupby(paths, key=lambda path: path.rpartition("/")[0]):
        part_name, class_name = folder.split("/")
        if part_name not in parts:
            parts[part_name] = Part(root, part_name)
        part = parts[part_name]
        images = part.images(class_name) if class_name in part.classes() else []
        by_path = {f"{folder}/{image.name}": image for image in images}
        for path in paths_in_folder:
            if path not in by_path:
                raise UserError(f"{root} no longer holds {path}.")
            yield by_path[path]
