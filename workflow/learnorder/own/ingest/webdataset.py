"""List WebDataset's samples, packed or not.

The files of a sample share their path up to the first dot of the name. What follows that dot, such
as `jpg` or `seg.png`, is the file's field. So `7.jpg`, `7.seg.png` and `7.cls` are one sample: an
image, its mask, and a text file with its label.

Each sample gives one labelled entry. If it has several images or labels, the setting `columns`
(`column_names`) may choose a field, as in {"path": "input.jpg", "label": "fine.cls"}. archives.py
calls `list_samples` for tar files, and layouts.py calls `unpacked_samples` for a folder.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from learnorder.errors import UserError
from learnorder.own.ingest.columns import ColumnNames
from learnorder.own.ingest.containers import open_bytes
from learnorder.own.ingest.entries import Entry, Explained, Found, labelled, looks_like_image
from learnorder.own.ingest.folder import list_folder
from learnorder.own.ingest.labels import is_renaming, without_blanks
from learnorder.own.ingest.nesting import with_classes
from learnorder.own.ingest.shards import split_of_folders
from learnorder.own.ingest.tree import Tree
from learnorder.reporting.text import brief, naming

LAYOUT = "WebDataset's samples"
FIELD = re.compile(r"(?<=[^./#])\.(?P<field>[^/#]*)$")
LONGEST_LABEL_FILE = 2**20  # Bytes.

Sample = dict[str, str]  # The path of each of a sample's files, by its field.


def unpacked_samples(
    root: Path, tree: Tree, paths: list[str], column_names: ColumnNames, class_folder: str | None
) -> Found | None:
    """List a folder's samples, if at least half of those with an image have a label.

    `paths` are the files of `tree`. Class folders may have .json files beside their images too.
    So with no .cls files, the settings or `_json_has_classes` must decide between the two layouts.
    """
    suffixes = (".cls",) if class_folder and "label" not in column_names else (".cls", ".json")
    label_files = [path for path in paths if path.endswith(suffixes)]
    if not label_files:
        return None
    with_image = {FIELD.sub("", path) for path in paths if looks_like_image(path)}

    def cover_half(files: Iterable[str]) -> bool:
        covered = with_image.intersection(FIELD.sub("", path) for path in files)
        return 2 * len(covered) >= len(with_image)

    if not cover_half(label_files):
        return None
    labels = _read_labels(root, label_files)
    cls_files = [path for path in label_files if path.endswith(".cls")]
    if not cls_files or not cover_half(cls_files):
        if not with_image or not cover_half(labels):
            return None
        if "label" not in column_names and not _json_has_classes(root, tree, labels):
            return None
    of_every_file = dict.fromkeys(paths, "") | labels
    return list_samples(
        root, of_every_file, column_names, lambda path: split_of_folders(PurePosixPath(path))
    )


def _read_labels(root: Path, label_files: list[str]) -> dict[str, str]:
    """Return the label of each file that holds one."""
    labels = {}
    for path in label_files:
        try:
            label = read_label(root / path)
        except OSError:
            if path.endswith(".cls"):
                raise
            continue  # A .json file may have nothing to do with the labels.
        if label:
            labels[path] = label
    return labels


def _json_has_classes(root: Path, tree: Tree, labels: dict[str, str]) -> bool:
    """Whether these labels give the classes, and not the folders. Stop if either could."""
    try:
        entries = with_classes(list_folder(root, tree).entries, root, class_folder=None)
    except UserError:  # The folders do not settle the classes.
        return True
    in_classes = [entry for entry in entries if entry.label]
    folder_classes = {entry.label for entry in in_classes if looks_like_image(entry.path)}
    if len(folder_classes) < 2:
        return True

    # One label for all images, or another for each, makes no classes.
    could_be_classes = 1 < len(set(labels.values())) < len(labels)
    with_both = [entry for entry in in_classes if entry.path in labels]
    pairs = {(labels[entry.path], entry.label) for entry in with_both}
    if not could_be_classes or is_renaming(pairs):
        return False
    example = next(entry for entry in with_both if labels[entry.path] != entry.label)
    field = PurePosixPath(example.path).name.partition(".")[2]
    raise Explained(
        f"The classes could be the folders, such as '{example.label}', or the labels beside the "
        f"images, such as '{brief(labels[example.path])}' in '{example.path}'. For the folders, "
        "add class_folder=outer or class_folder=inner to --config. For the labels, add "
        f"'columns={{label: {field}}}'."
    )


def read_label(path: Path) -> str:
    """Return the label in a .cls or .json file, or "" if it has none."""
    with open_bytes(path) as file:
        text = file.read(LONGEST_LABEL_FILE).decode(errors="replace").strip()
    if path.suffix == ".cls":
        return text
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    if not isinstance(record, dict):
        return ""
    for key in ("cls", "label", "class"):
        if key in record:
            label = record[key]
            return str(label) if isinstance(label, int | str) else ""
    return ""


def list_samples(
    root: Path, labels: dict[str, str], column_names: ColumnNames, split_of: Callable[[str], str]
) -> Found:
    """Make an entry of each sample's image.

    `labels` has every file, with the label that it holds or "". `split_of` gives a file's split.
    """
    samples = _samples(labels)
    images = [_files_where(sample, looks_like_image) for sample in samples]
    image_fields = _chosen_fields(images, "path", column_names)
    label_files = [_label_files(sample, labels, column_names) for sample in samples]
    label_fields = _chosen_fields(label_files, "label", column_names)

    entries = []
    used = []  # The files that go with an image, such as its label's. They are not called skipped.
    unused_fields = set()
    for sample, holders in zip(samples, label_files, strict=True):
        image = next((sample[field] for field in sample if field in image_fields), None)
        if image is None:
            reason = "it is of no sample with an image to score"
            entries += [Entry(path, fault=reason) for path in sample.values()]
            continue
        found = [labels[holders[field]] for field in holders if field in label_fields]
        entries.append(labelled(image, found, split_of(image)))
        for field, path in sample.items():
            if path == image:
                continue
            if looks_like_image(path):
                entries.append(Entry(path, fault="it is a further image of its sample"))
                continue
            used.append(path)
            if field not in label_fields:
                unused_fields.add(field)
    notes = naming("Files of a sample that are not used", sorted(unused_fields))
    return Found(LAYOUT, root, without_blanks(entries), notes, used=used, can_be_remembered=True)


def _samples(paths: Iterable[str]) -> list[Sample]:
    by_key: dict[str, Sample] = defaultdict(dict)
    for path in paths:
        ending = FIELD.search(path)
        field = ending["field"] if ending else ""
        key = FIELD.sub("", path)
        by_key[key][field] = path
    return list(by_key.values())


def _files_where(sample: Sample, test: Callable[[str], object]) -> Sample:
    """Return those of a sample's files whose paths pass the test."""
    return {field: path for field, path in sample.items() if test(path)}


def _label_files(sample: Sample, labels: dict[str, str], column_names: ColumnNames) -> Sample:
    """Return the files that hold a label. A .cls file wins, unless `columns` names the field."""
    holders = _files_where(sample, labels.get)  # Those whose label is not "".
    if "label" in column_names:
        return holders
    return _files_where(holders, lambda path: path.endswith(".cls")) or holders


def _chosen_fields(samples: list[Sample], key: str, column_names: ColumnNames) -> set[str]:
    """Return the fields that hold the image (`key` is "path") or the label (`key` is "label").

    Each of `samples` is cut down to its candidates: its images, or its files with a label. Raise an
    error if a sample has two candidates and `column_names` does not choose.
    """
    fields: set[str] = set().union(*samples)
    if key in column_names:
        if column_names[key] not in fields:
            raise Explained(
                f"columns= names '{column_names[key]}' as the {key}, but the samples have "
                f"{', '.join(sorted(fields)[:20])}."
            )
        return {column_names[key]}
    crowded = [sample for sample in samples if len(sample) > 1]
    if not crowded:
        return fields
    # A plain `jpg` is the sample's own image, and `seg.png` only goes with it.
    plain = {field for field in fields if "." not in field}
    for sample in crowded:
        if len(plain & sample.keys()) > 1 or not plain:
            first, second = sorted(sample)[:2]
            what = "image" if key == "path" else key
            raise Explained(
                f"'{sample[first]}' and '{sample[second]}' could both be their sample's {what}. "
                f"Choose with 'columns={{{key}: {first}}}' or 'columns={{{key}: {second}}}'."
            )
    return plain
