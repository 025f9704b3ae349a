"""Recognise the layouts and formats that cannot be read, and say how to convert each.

- `advice` is about one file, such as a .tar.gz archive.
- The `refuse` functions stop an input that would otherwise be misread without any error.
- `hint` guesses where a folder's labels are, once reading it has failed. survey.py adds the guess
  to the error, unless that is of the class `Explained`.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from learnorder.errors import UserError
from learnorder.own.ingest.entries import SPLITS, Explained, is_clutter, looks_like_image
from learnorder.own.ingest.tree import Tree, folders, list_files, walk

# The tables of labels that lie among the images, and the tool that writes each. annotated.py reads
# them, but not inside an archive.
TABLES = {
    "metadata.jsonl": "Hugging Face",
    "metadata.csv": "Hugging Face",
    "metadata.parquet": "Hugging Face",
    "_classes.csv": "Roboflow",
}
TABLE_SUFFIXES = ".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".npz"
LFS_POINTER_START = b"version https://git-lfs"
MAX_LFS_POINTER_BYTES = 200
# Archives that cannot be read in place: compressed ones, unfinished downloads, multi-part ones.
OTHER_ARCHIVE = re.compile(
    r"\.(tgz|tbz2?|txz|7z|rar|(tar|zip)\.(gz|bz2|xz|zst|part\w*|\d+))$", re.I
)
CONTAINER = re.compile(r"\.(zip|tar|parquet|npz|arrow|h5|hdf5|tfrecords?)$", re.I)
WRITE_A_CSV = "write a CSV file with the columns path and label, and perhaps split, and give that."
FORMATS = {
    ".tgz .gz .bz2 .xz .zst": (
        "is compressed as a whole, so it cannot be read in place. Decompress it, as with gunzip, "
        "and give the .tar file or its folder."
    ),
    ".7z .rar": "is an archive of a kind that is not read. Unpack it, and give the folder.",
    ".json": (
        "is a JSON file. In Label Studio, export the project as CSV, put that file in the folder "
        "of the images, and give it. From another tool, write a CSV file of paths and labels."
    ),
    ".xls .ods .numbers": "is a workbook of a kind that is not read. Save it as .xlsx or CSV.",
    ".arrow": "is Arrow's format. Load it with `datasets`, and save each split with `to_parquet`.",
    ".h5 .hdf5 .npy .mat .pkl .pt .tfrecord": (
        "has a format that is not read. Write the images into a folder for each class, or use "
        "numpy.savez(file, images=..., labels=...)."
    ),
}


def advice(path: Path) -> str:
    """Return why a file cannot be read and what to do, or "". The text follows the file's name."""
    is_small = path.is_file() and path.stat().st_size < MAX_LFS_POINTER_BYTES
    if is_small and path.read_bytes().startswith(LFS_POINTER_START):
        return "only stands in for a file of Git LFS. In its clone, `git lfs pull` fetches it."
    for suffixes, text in FORMATS.items():
        if path.suffix.lower() in suffixes.split():
            return text
    return ""


def unpacked_name(path: str) -> str | None:
    """Return a container's path without its suffixes, or None for any other file."""
    suffix = OTHER_ARCHIVE.search(path) or CONTAINER.search(path)
    return path[: suffix.start()] if suffix else None


def refuse_compressed(paths: list[str]) -> None:
    """Refuse a compressed archive among readable ones, unless its decompressed twin is there."""
    readable = {unpacked_name(path) for path in paths if CONTAINER.search(path)}
    for path in filter(OTHER_ARCHIVE.search, paths):
        if unpacked_name(path) not in readable:
            raise Explained(
                f"'{path}' cannot be read in place, as the archives beside it are. Make it a "
                "plain .tar or .zip file, as with gunzip. If it holds no images, move it away."
            )


def refuse(tree: Tree) -> None:
    """Refuse the layouts that would pass for class folders, with the wrong classes."""
    if {"images.txt", "image_class_labels.txt"} <= tree.keys():
        raise UserError(
            "This is CUB-200's layout, whose lists are joined by an id. Give its folder 'images' "
            f"to do without the splits. Or join the lists: {WRITE_A_CSV}"
        )
    splits = [inner for name, inner in folders(tree).items() if name.lower() in SPLITS]
    for part in [tree, *splits]:
        if layout := _detection_layout(part):
            raise UserError(
                f"This is a detection set, in {layout}'s layout: it labels boxes, not whole "
                "images. Crop each box into a folder for its class, and give those."
            )


def _detection_layout(tree: Tree) -> str:
    """Return the name of the object detection layout that the folder has, or ""."""
    inner = folders(tree)
    has_box_files = any(path.endswith(".txt") for path in list_files(inner.get("labels", {})))
    if "images" in inner and has_box_files:
        return "YOLO"
    if {"JPEGImages", "Annotations"} <= inner.keys():
        return "Pascal VOC"
    has_instances = any(name.startswith("instances_") for name in inner.get("annotations", {}))
    if has_instances or "_annotations.coco.json" in tree:
        return "COCO"
    return ""


def refuse_packed_tables(members: Iterable[str]) -> None:
    """Refuse an archive whose labels are in a table inside it."""
    tables = TABLES.keys() & {PurePosixPath(member).name for member in members}
    if tables:
        raise UserError(f"Its labels are in {min(tables)}, which is not read inside an archive.")


def hint(source: Path) -> str:
    """Return a sentence on where a folder's labels may be, to append to an error, or ""."""
    if not source.is_dir():
        return ""
    at_top = [path for path in source.glob("*.*") if path.is_file() and not is_clutter(path.name)]
    at_top.sort(key=lambda path: (_seems_unlabelled(path), path))
    for path in at_top:
        is_list = path.suffix.lower() in TABLE_SUFFIXES or re.fullmatch(
            r"(labels?|list)\.txt", path.name
        )
        if is_list and path.name not in TABLES and not advice(path):
            return f" If '{path.name}' has the labels, give images={shlex.quote(str(path))}."
    paths = [source / path for path in list_files(walk(source).tree)]
    starts = _labels_in_names([path for path in paths if looks_like_image(path.name)])
    if len(starts) == 2:
        return (
            f" The labels may be in the file names, as '{starts[0]}' and '{starts[1]}', which is "
            f"not read. Move each image into a folder for its class. Or {WRITE_A_CSV}"
        )
    # `advice` looks at the file on disk, so ask it about only one file of each kind.
    one_for_each_suffix = {path.suffix: path for path in at_top + paths}
    for path in one_for_each_suffix.values():
        if text := advice(path):
            return f" '{path.name}' {text}"
    return ""


def _seems_unlabelled(table: Path) -> bool:
    """Whether it is named like a competition's test.csv or sample_submission.csv."""
    return "submission" in table.name or "test" in table.name


def _labels_in_names(images: list[Path]) -> list[str]:
    """Return the two commonest prefixes, like `cat` in `cat.7.jpg`, in the fullest folder."""
    if not images:
        return []
    sizes = Counter(path.parent for path in images)
    fullest = max(sizes, key=lambda folder: sizes[folder])
    starts = Counter[str]()
    for path in images:
        numbered = re.fullmatch(r"(?P<start>\D+)[._-]\d+", path.stem)
        if numbered and path.parent == fullest:
            starts[numbered["start"]] += 1
    return [start for start, count in starts.most_common(2) if count > 1]
