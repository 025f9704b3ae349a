"""List Tiny ImageNet and Kaggle's ImageNet, whose flat `val/` is labelled by a table.

In both, `train/` has class folders, but the validation images all lie in one folder. layouts.py
tries these two layouts first on every folder, and gets None if they do not fit. Kaggle's is:

    LOC_val_solution.csv
    ILSVRC/Data/CLS-LOC/train/CLASS/IMAGE
    ILSVRC/Data/CLS-LOC/val/IMAGE

An entry with a `fault` is skipped. `can_be_remembered` lets a later command reuse the listing while
no file changes. For that, remembered.py watches the `kaggle_tables` as well as the folder.
"""

from collections import defaultdict
from pathlib import Path, PurePosixPath

from learnorder.own.ingest.cells import read_csv, read_lines
from learnorder.own.ingest.entries import (
    HIDDEN,
    LOOSE,
    NO_FILE,
    UNLABELLED,
    Entry,
    Found,
    is_clutter,
    labelled,
    looks_like_image,
)
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.tree import walk

TINY_TABLE = "val/val_annotations.txt"
KAGGLE_TABLE = "LOC_val_solution.csv"
KAGGLE_FOLDERS = ("ILSVRC", "Data", "CLS-LOC")
WORDS_PER_BOX = 5  # A label and four coordinates.

Labels = dict[str, set[str]]  # Each image's labels, by its file name without the extension.


def tiny_imagenet(root: Path) -> Found | None:
    """List the folder if it has Tiny ImageNet's layout."""
    if not (root / TINY_TABLE).is_file():
        return None
    labels: Labels = defaultdict(set)
    for line in read_lines(root / TINY_TABLE):
        if line.strip():
            file_name, *label_and_box = line.split()
            labels[PurePosixPath(file_name).stem].update(label_and_box[:1])  # It may be missing.
    entries = [entry for entry in _with_flat_val(root, labels) if entry.path != TINY_TABLE]
    return Found("Tiny ImageNet", root, entries, can_be_remembered=True)


def kaggle_tables(root: Path) -> list[Path]:
    """Return where Kaggle's table could lie: in `root`, or in one of the three folders above.

    A path's index in the list is its *height* above `root`.
    """
    folders = [root.resolve(), *root.resolve().parents]
    return [folder / KAGGLE_TABLE for folder in folders[: len(KAGGLE_FOLDERS) + 1]]


def kaggle_imagenet(root: Path) -> Found | None:
    """List Kaggle's download, given its top folder or any folder down to ILSVRC/Data/CLS-LOC."""
    for height, table in enumerate(kaggle_tables(root)):
        # For the root ILSVRC/, the height is 1 and the way down is Data/CLS-LOC.
        way_to_root = KAGGLE_FOLDERS[:height]
        way_down = KAGGLE_FOLDERS[height:]
        is_in_download = table.parent.joinpath(*way_to_root) == root.resolve()
        splits_folder = root.joinpath(*way_down)
        if table.is_file() and is_in_download and (splits_folder / "val").is_dir():
            inside = _with_flat_val(splits_folder, _kaggle_labels(table))
            entries = [entry._replace(path="/".join([*way_down, entry.path])) for entry in inside]
            entries += _skipped_siblings(root, way_down)
            return Found("Kaggle's ImageNet", root, entries, can_be_remembered=True)
    return None


def _kaggle_labels(file: Path) -> Labels:
    """Read rows such as `val_1,n01 0 0 9 9 n01 1 1 5 5`: an image's name, and then its boxes."""
    table = read_csv(file, fit=lambda names: "predictionstring" in names)
    labels: Labels = defaultdict(set)
    for name, boxes, *_ in table.rows.values():
        labels[name].update(boxes.split()[::WORDS_PER_BOX])
    return labels


def _skipped_siblings(root: Path, way_down: tuple[str, ...]) -> list[Entry]:
    """List as skipped the siblings of each folder in `way_down`. A folder counts as one entry."""
    entries = []
    for depth, onward in enumerate(way_down):
        for path in root.joinpath(*way_down[:depth]).iterdir():
            if path.name not in (onward, KAGGLE_TABLE) and not is_clutter(path.name):
                reason = "it lies outside the folders of the images"
                entries.append(Entry(str(path.relative_to(root)), fault=reason))
    return entries


def _with_flat_val(folder: Path, labels: Labels) -> list[Entry]:
    """List a folder of splits, and give the images that lie loose in `val/` their `labels`.

    The order of the entries does not matter, since survey.py sorts them.
    """
    contents = walk(folder)
    entries = [Entry(path, fault=HIDDEN) for path in contents.hidden]
    absent = set(labels)  # The names in the table for which no file has turned up.
    for entry in list_folder(folder, contents.tree).entries:
        if entry.path.startswith("val/") and looks_like_image(entry.path):
            name = PurePosixPath(entry.path).stem
            absent.discard(name)
            if entry.fault in (LOOSE, UNLABELLED):  # It lies in val/, or in val/images/.
                entry = labelled(entry.path, sorted(labels.get(name, ())), "val")
        elif entry.path.endswith(".txt"):
            entry = Entry(entry.path, fault="it is no image, and gives no labels")
        entries.append(entry)
    return entries + [Entry(f"val/{name}", split="val", fault=NO_FILE) for name in absent]
