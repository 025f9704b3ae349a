"""The ZIP file of `learnorder.measure`, and the temporary folder in which it is put together.

Each part writes into the folder, and then calls `pack`. The file is also the command's memory: a
later command unpacks it, and leaves out the work whose results it finds there.
"""

import re
from pathlib import Path

from learnorder.core import files
from learnorder.studies.report import parcel


class Output:
    """Starts from what `file` holds already. Each `pack` replaces the file with a whole one."""

    def __init__(self, file: Path, folder: Path) -> None:
        self.file = file
        self.folder = folder
        if file.exists():
            parcel.unpack(file, folder)
        self.pack()  # An unwritable path then fails now, and not after the first run.

    def pack(self) -> None:
        parcel.pack(self.folder, self.file)

    def keep_log(self, name: str, text: str) -> None:
        """Pack what a command printed, as `logs/<name>.txt`."""
        files.write_text(self._log(name), text)
        self.pack()

    def kept_log(self, name: str) -> str:
        """Return what was packed under that name, if anything."""
        log = self._log(name)
        return log.read_text(encoding="utf-8") if log.exists() else ""

    def _log(self, name: str) -> Path:
        return self.folder / "logs" / f"{file_name(name)}.txt"


def file_name(text: str) -> str:
    """Return the text with a hyphen for whatever does not belong in a file's name."""
    return re.sub(r"[^\w.]+", "-", text).strip("-")
