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

from learnorder.own.ingest.columns import ColumnNames
from learnorder.own.ingest.containers import open_bytes
from learnorder.own.ingest.entries import Entry, Explained, Found, labelled, looks_like_image
from learnorder.own.ingest.labels import without_blanks
from learnorder.own.ingest.shards import split_of_folders
from learnorder.reporting.text import naming

LAYOUT = "WebDataset's samples"
FIELD = re.compile(r"(?<=[^./#])\.(?P<field>[^/#]*)$")
LONGEST_LABEL_FILE = 2**20  # Bytes.

Sample = dict[str, str]  # The path of each of a sample's files, by its field.


def unpacked_samples(root: Path, paths: list[str], column_names: ColumnNames) -> Found | None:
    """List the samples in a folder, if at least half of those with an image have a .cls file."""
    label_files = [path for path in paths if path.endswith(".cls")]
    if not label_files:
        return None
    with_image = {FIELD.sub("", path) for path in paths if looks_like_image(path)}
    with_label = {FIELD.sub("", path) for path in label_files}
    if len(with_image & with_label) < len(with_image) / 2:
        return None
    labels = dict.fromkeys(paths, "") | {path: read_label(root / path) for path in label_files}
    return list_samples(
        root, labels, column_names, lambda path: split_of_folders(PurePosixPath(path))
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
