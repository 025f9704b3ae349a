"""Where an export may go: never into the input, and never over what it did not make."""

from pathlib import Path

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.ingest.listing import Listing
from learnorder.reporting.text import brief

MANIFEST, PARTIAL = ".learnorder-export.json", ".learnorder-partial"
LEFT_BY_VIEWERS = ".DS_Store", "Thumbs.db", "desktop.ini"


def check_place(export: Path, source: Path, listing: Listing) -> None:
    folder, results = export.resolve(), files.RESULTS.resolve()
    homes = {listing.root / name for name in {e.path.rpartition("/")[0] for e in listing.images}}
    homes = {home.resolve() for home in homes - {listing.root}} | {source.resolve()}
    if any(folder.is_relative_to(home) or home.is_relative_to(folder) for home in homes):
        raise UserError(f"export={export} overlaps the input, which is only read. Name another.")
    if results.is_relative_to(folder) or folder.parent == results / "own":
        raise UserError(f"export={export} would hold the workflow's own files. Name another.")


def check_contents(export: Path, source: str, read: bool) -> list[tuple[str, str]]:
    """Return each file of the earlier export with its digest. If `read`, each must still match."""
    if export.exists() and not export.is_dir():
        raise UserError(f"export={export} is a file. Name a new or empty folder.")
    manifest = files.read_json(export / MANIFEST) if (export / MANIFEST).exists() else {}
    if manifest.get("source", source) != source:
        raise UserError(f"export={export} holds the export of another input. Name another folder.")
    made = {(name, digest) for name, digest in manifest.get("files", [])}
    names = {name for name, _ in made}
    for path in export.rglob("*"):
        name = str(path.relative_to(export))
        is_ours = name.startswith((MANIFEST, f".{MANIFEST}", PARTIAL))
        if is_ours or (path.is_dir() and not path.is_symlink()) or path.name in LEFT_BY_VIEWERS:
            continue
        if name not in names or (read and (name, files.file_digest(path)) not in made):
            why = "has changed since the export" if name in names else "no export made"
            raise UserError(
                f"export={export} holds '{brief(name)}', which {why}. Nothing is overwritten: "
                "name a new or empty folder."
            )
    gone = sorted(name for name in names if not (export / name).exists())
    if 0 < len(gone) < len(names) and not manifest.get("replacing"):
        raise UserError(
            f"'{brief(gone[0])}' was deleted from export={export}, and would come back. Nothing is "
            "overwritten: drop it on the page, and name a new or empty folder."
        )
    return sorted(made)
