"""The folder for an input's results, which no other input may take, and its source.json."""

import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from learnorder.core import files
from learnorder.core.files import RESULTS
from learnorder.errors import UserError
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.columns import fit
from learnorder.own.ingest.table import is_ours

RECORD = "source.json"
TABLES = ("difficulty.csv", "curated.csv")
Kept = set[tuple[str, str]]  # The digest and the label of each image that the user has kept.


def check_outside(images: Path, results: Path) -> None:
    if results.resolve().is_relative_to(images.resolve()):
        raise UserError(
            f"The results would be written inside '{images}', which is only read. "
            "Work in a folder outside it."
        )


def _root(source: Path) -> Path:
    return source.parent if source.is_file() else source


def origin(table: Path) -> dict[str, Any] | None:
    """The record beside one of our own tables. Any other input has none."""
    with suppress(OSError, ValueError, TypeError, KeyError, UserError):
        record = json.loads((table.parent / RECORD).read_bytes())
        name, root = table.resolve().parent.name, _root(Path(record["path"]))
        if record["content"] and (
            table.name in TABLES or is_ours(read_csv(table, partial(fit, given={})))
        ):
            return {"name": name, "root": str(root)} | record
    return None


class ResultFolder:
    """One of our own tables stands for the input that it came from, and shares its folder."""

    def __init__(self, images: Path, name: str | None) -> None:
        self.given, self.origin = images.resolve(), origin(images)
        shown = self.given if images.name in ("", "..") else images
        if self.origin:
            self.source, self.root = Path(self.origin["path"]), Path(self.origin["root"])
            self.name = name or self.origin["name"]
        else:
            self.source, self.root = self.given, _root(images).resolve()
            self.name = name or (shown.name if images.is_dir() else shown.stem)
        # Snakemake takes {this} for a wildcard, and <this> for a variable.
        plain = re.sub(r"<([a-z][a-z0-9_]*)>", r"(\1)", self.name)
        plain = re.sub(r"[\x00-\x1f/]|^\.\.?$", "_", plain).replace("{", "(").replace("}", ")")
        self.folder = RESULTS / "own" / plain.encode(errors="replace").decode()

    def _record(self) -> dict[str, Any]:
        return files.read_json(self.folder / RECORD) if (self.folder / RECORD).exists() else {}

    def kept(self) -> Kept:
        records = self._record(), self.origin or {}
        return {(digest, label) for each in records for digest, label in each.get("kept", [])}

    def check(self, content: str) -> None:
        """An input may change in its place, or move with its content."""
        if not (owner := self._record()):
            return
        moved = owner["content"] == content and not Path(owner["path"]).exists()
        if owner["path"] != str(self.source) and not moved:
            raise UserError(
                f"{self.folder} holds the results of another input, '{owner['path']}'. "
                "Add name=ANOTHER to --config, or delete that folder."
            )

    def claim(self, content: str, kept: Kept | None = None) -> None:
        if self.given.name in TABLES and self.given.parent == self.folder.resolve():
            # The user may have edited it, and this command may write it anew.
            copy = self.folder / "given" / f"{files.file_digest(self.given)[:8]}-{self.given.name}"
            with files.atomic(copy) as scratch:
                scratch.write_bytes(self.given.read_bytes())
        record = {"path": str(self.source), "root": str(self.root), "name": self.name}
        record["content"] = self.origin["content"] if self.origin else content
        files.write_json(self.folder / RECORD, record | {"kept": sorted(kept or ())})
