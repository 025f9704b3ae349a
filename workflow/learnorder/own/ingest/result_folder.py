"""The folder for an input's results, which no other input may take."""

import re
from pathlib import Path

from learnorder.core import files
from learnorder.core.files import RESULTS
from learnorder.errors import UserError

RECORD = "source.json"


def check_outside(images: Path, results: Path) -> None:
    if results.resolve().is_relative_to(images.resolve()):
        raise UserError(
            f"The results would be written inside '{images}', which is only read. "
            "Work in a folder outside it."
        )


class ResultFolder:
    def __init__(self, images: Path, name: str | None) -> None:
        self.source = images.resolve()
        shown = self.source if images.name in ("", "..") else images
        self.name = name or (shown.name if images.is_dir() else shown.stem)
        # Snakemake takes braces for wildcards.
        plain = re.sub(r"[\x00-\x1f]", "_", self.name).replace("{", "(").replace("}", ")")
        self.folder = RESULTS / "own" / plain.encode(errors="replace").decode()

    def check(self, content: str) -> None:
        """An input may change in its place, or move with its content."""
        if not (self.folder / RECORD).exists():
            return
        owner = files.read_json(self.folder / RECORD)
        moved = owner["content"] == content and not Path(owner["path"]).exists()
        if owner["path"] != str(self.source) and not moved:
            raise UserError(
                f"{self.folder} holds the results of another input, '{owner['path']}'. "
                "Add name=ANOTHER to --config, or delete that folder."
            )

    def claim(self, content: str) -> None:
        files.write_json(self.folder / RECORD, {"path": str(self.source), "content": content})
