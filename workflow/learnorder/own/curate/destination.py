"""Check an export's folder: it must not overlap the input, or hold files that no export made.

`export=FOLDER` writes the curated images there, and replaces an earlier export of the same input.
That deletes files, so each export leaves a *manifest*, which lists its files and names its input.
`check` runs during the planning. The job checks the owner and contents again before it writes.
"""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.curate.identity import HASH_PART
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.paths import EXPORT_MANIFEST
from learnorder.own.ingest.result_folder import ResultFolder, has_most_of
from learnorder.reporting.text import brief, printable

MANIFEST = EXPORT_MANIFEST
PARTIAL = ".learnorder-partial"  # The folder within the export in which a new one is built.
RECEIPT = "exported_to.txt"  # A file in the results folder, which names the last export's folder.
LEFT_BY_VIEWERS = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass
class Manifest:
    """An export's list of its files and its origin. Release 0.2.0 wrote no `place` or `sample`."""

    source: str  # The name of the input's results folder.
    files: list[tuple[str, str]]  # Each path in the export, with the digest of its bytes.
    place: str = ""  # The relative path from the export to the input.
    sample: list[str] = field(default_factory=list)  # Digests of some of the input's images.
    replacing: bool = False  # True while one export replaces another. `files` then lists both.

    def write(self, export: Path) -> None:
        files.write_json(export / MANIFEST, asdict(self))


def read_manifest(export: Path) -> Manifest | None:
    if not (export / MANIFEST).exists():
        return None
    stored = files.read_json(export / MANIFEST)
    return Manifest(
        source=stored["source"],
        files=[(path, digest) for path, digest in stored["files"]],
        place=stored.get("place", ""),
        sample=stored.get("sample", []),
        replacing=stored.get("replacing", False),
    )


def place_of(source: Path, export: Path) -> str:
    """Return the relative path from the export to the input, which survives moving both."""
    return os.path.relpath(source, export.resolve())


def check(export: Path, results: ResultFolder, listing: Listing) -> None:
    """Stop at any fault of the export's folder that can be seen before the jobs run."""
    _check_place(export, results.source, listing)
    manifest = read_manifest(export)
    if manifest is not None and not manifest.place:
        _check_export_of_0_2_0(manifest, export, results, listing)
    check_owner(export, results.name, results.source, listing)
    check_contents(export, read=False)


def _check_place(export: Path, source: Path, listing: Listing) -> None:
    folder = export.resolve()
    if folder.exists() and not folder.is_dir():
        raise UserError(f"export={export} is a file. Name a new or empty folder.")
    # A table may list images anywhere. The export may lie in the table's folder, even if that holds
    # images, but in no other folder of images.
    parents = {entry.path.rpartition("/")[0] for entry in listing.images}
    image_folders = {listing.root / parent for parent in parents} - {listing.root}
    for place in {source, *image_folders}:
        part_of_input = place.resolve()
        if folder.is_relative_to(part_of_input) or part_of_input.is_relative_to(folder):
            raise UserError(
                f"export={export} overlaps the input, which is only read. Name another."
            )
    results = files.RESULTS.resolve()
    if results.is_relative_to(folder) or folder.parent == results / "own":
        raise UserError(f"export={export} would hold the workflow's own files. Name another.")


def _another_input(export: Path) -> UserError:
    return UserError(f"export={export} holds the export of another input. Name another folder.")


def _check_export_of_0_2_0(
    manifest: Manifest, export: Path, results: ResultFolder, listing: Listing
) -> None:
    """Check that an export by release 0.2.0, which did not note its input, is of this input.

    Either the receipt names the export, or the input still has most of the export's images.
    """
    receipt = results.folder / RECEIPT
    if receipt.exists() and receipt.read_text("utf-8") == f"{printable(str(export))}\n":
        return
    # The images lie in folders, and the tables at the top.
    images = {digest[HASH_PART] for path, digest in manifest.files if "/" in path}
    if not has_most_of(sorted(images), listing):
        raise _another_input(export)


def check_owner(export: Path, name: str, source: Path, listing: Listing) -> None:
    """Stop if the folder holds another input's export. An input may have changed, or moved."""
    manifest = read_manifest(export)
    if manifest is None:
        return
    if manifest.source != name:
        raise _another_input(export)
    # Without a `place`, it is of release 0.2.0, and `check` has dealt with it.
    if manifest.place in ("", place_of(source, export)):
        return
    is_gone = not (export / manifest.place).exists()
    has_moved = is_gone and has_most_of(manifest.sample, listing)
    if not has_moved:
        raise _another_input(export)


def check_contents(export: Path, read: bool) -> None:
    """Stop unless the folder holds just the earlier export. With `read`, compare its bytes too."""
    manifest = read_manifest(export) or Manifest("", [])
    made = set(manifest.files)
    names = {name for name, _ in made}
    for path in export.rglob("*"):
        name = str(path.relative_to(export))
        is_ours = name.startswith((MANIFEST, f".{MANIFEST}", PARTIAL))
        is_folder = path.is_dir() and not path.is_symlink()
        if is_ours or is_folder or path.name in LEFT_BY_VIEWERS:
            continue
        if name not in names:
            raise _in_the_way(export, name, "no export made")
        if read and (name, files.file_digest(path)) not in made:
            raise _in_the_way(export, name, "has changed since the export")
    gone = sorted(name for name in names if not (export / name).exists())
    # Deleting some files may be the user's way to drop them. Deleting all just empties the folder.
    if 0 < len(gone) < len(names) and not manifest.replacing:
        raise UserError(
            f"'{brief(gone[0])}' was deleted from export={export}, and would come back. Nothing is "
            "overwritten: drop it on the page, and name a new or empty folder."
        )


def _in_the_way(export: Path, name: str, reason: str) -> UserError:
    return UserError(
        f"export={export} holds '{brief(name)}', which {reason}. Nothing is overwritten: "
        "name a new or empty folder."
    )
