"""Export the curated images as `<split>/<class>/<file>`, into a self-contained folder.

This is the job of `curate` with `export=FOLDER`. Beside the images go images.csv, changes.csv, the
record, and a *manifest*: a list of the export's files, by which the next export knows that it may
replace them.
"""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from learnorder.core import files
from learnorder.core.progress import in_threads, log
from learnorder.errors import UserError
from learnorder.own.curate import destination
from learnorder.own.curate.destination import MANIFEST, PARTIAL, Manifest
from learnorder.own.curate.exported_files import (
    Notice,
    class_folders,
    content_of,
    safe_names,
    stem_of,
)
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.curate.record import FILE
from learnorder.own.curate.table import curated
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.result_folder import sample_of
from learnorder.own.ingest.rows import write_rows
from learnorder.own.ingest.summary import one_line
from learnorder.reporting.text import brief, printable


class Exported(NamedTuple):
    entry: Entry
    path: str  # Relative to the export's folder.
    notices: list[Notice]


def main(
    curation: Curation,
    changes: Path,
    export: Path,
    name: str,
    source: Path,
    output: Path,
    pruned: Path | None = None,
) -> None:
    """Write the new export beside the earlier one, which stays until the new one is complete.

    Args:
        curation: The first input and the decisions.
        changes: The changes.csv of this round. The record lies beside it.
        export: The folder to export to.
        name: The name of the input's results folder. With `source`, it says whose export this is.
        source: The path of the first input.
        output: A file that gets the export's path, as a receipt.
        pruned: The stored rows that pruning removes, if any.
    """
    outcome = Outcome(curation)
    listing = outcome.joined.listing
    destination.check_owner(export, name, source, listing)
    destination.check_contents(export, read=True)
    entries = list(curated(outcome, pruned).images)
    partial = export / PARTIAL
    new = partial / "new"
    try:
        shutil.rmtree(partial, ignore_errors=True)
        images = _write_images(listing, entries, new)
        _write_tables(images, changes, new)
        place = destination.place_of(source, export)
        manifest = Manifest(name, _digests(new), place, sample_of(listing))
        destination.check_contents(export, read=False)  # A file may have been added meanwhile.
        _replace(export, new, partial / "old", manifest)
    except OSError as error:
        raise UserError(f"export={export} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    files.write_text(output, f"{printable(str(export))}\n")
    log.warning("Exported %s images to %s.", f"{len(images):,}", printable(str(export)))
    for line in [*_notices(images), *_gaps(entries)]:
        log.warning("%s", one_line(line))


def _split_folder(entry: Entry) -> str:
    return entry.split or "train"


def _write_images(listing: Listing, entries: list[Entry], folder: Path) -> list[Exported]:
    classes = class_folders(entry.label for entry in entries)
    stems = safe_names(stem_of(listing, entry) for entry in entries)

    def write(number: int) -> Exported:
        entry = entries[number]
        content = content_of(listing, entry)
        path = f"{_split_folder(entry)}/{classes[entry.label]}/{stems[number]}{content.suffix}"
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.data)
        return Exported(entry, path, content.notices)

    return list(in_threads(write, range(len(entries)), "exporting"))


def _write_tables(images: list[Exported], changes: Path, folder: Path) -> None:
    rows = []
    for image in images:
        entry = image.entry
        rows.append((image.path, entry.label, entry.split, entry.group, entry.path))
    write_rows(folder / "images.csv", ["path", "label", "split", "group", "source"], rows)
    for table in (changes, changes.with_name(FILE)):
        if table.exists():
            shutil.copyfile(table, folder / table.name)


def _digests(folder: Path) -> list[tuple[str, str]]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(str(path.relative_to(folder)), files.file_digest(path)) for path in paths]


def _replace(export: Path, new: Path, old: Path, manifest: Manifest) -> None:
    """Move the earlier export to `old`, and the `new` one into its place. Nothing is deleted.

    Each split moves in one rename, and all old ones leave before any new one arrives. So an
    interruption never leaves half a split, or a mix of two exports.
    """
    earlier = destination.read_manifest(export)
    leaving = [path for path in export.iterdir() if path.name not in (PARTIAL, MANIFEST)]
    moves = [(path, old / path.name) for path in leaving]
    moves += [(path, export / path.name) for path in new.iterdir()]
    old.mkdir()
    # If this process is killed, the next command must recognise the files of both exports.
    both = [*(earlier.files if earlier else []), *manifest.files]
    replace(manifest, files=both, replacing=True).write(export)
    try:
        for start, end in moves:
            start.rename(end)
    except BaseException:
        for start, end in reversed(moves):
            if end.exists() and not start.exists():
                end.rename(start)
        if earlier:
            earlier.write(export)
        raise
    manifest.write(export)


def _notices(images: list[Exported]) -> list[str]:
    """Return a line for each kind of notice, with a count and an example."""
    paths = defaultdict(list)
    for image in images:
        for notice in image.notices:
            paths[notice].append(image.path)
    lines = []
    for notice, concerned in paths.items():
        which = f"{len(concerned):,}, such as '{brief(concerned[0])}'"
        lines.append(notice.value.format(which))
    return lines


def _gaps(entries: list[Entry]) -> list[str]:
    """Return a warning if some split lacks a class."""
    present = {(_split_folder(entry), entry.label) for entry in entries}
    labels = sorted({label for _, label in present})
    for split in sorted({split for split, _ in present}):
        for label in labels:
            if (split, label) not in present:
                warning = (
                    f"Warning: {split} has no image of '{brief(label)}'. ImageFolder numbers each "
                    "split's classes by itself, so compare labels by name."
                )
                return [warning]
    return []
