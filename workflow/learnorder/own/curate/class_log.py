"""Remember which images each class had, so that old decisions survive a renaming of classes.

A *state* is a snapshot of which images are in which class. A results folder keeps each state that a
command has seen, as `.classes/<state>.json`. The review page saves the name of its state with each
decision, and `.classes/record.json` names the state whose class names record.csv uses.
"""

import json
import re
from functools import cached_property
from pathlib import Path

from learnorder.core import files
from learnorder.own.curate.classes import Members, members_of
from learnorder.own.ingest.listing import Listing

FOLDER = ".classes"
RECORD_NOTE = "record.json"
STATE_FORM = re.compile(r"c[0-9a-f]{12}")  # With the letter, no spreadsheet takes it for a number.


class ClassLog:
    """The states that a results folder keeps, and the current state of the input's `listing`."""

    def __init__(self, folder: Path, listing: Listing) -> None:
        self._folder = folder
        self._listing = listing
        self._members: dict[str, Members] = {}
        # The state whose class names record.csv uses, or "" if no command has noted one.
        self.of_record = ""
        # A relabel is *stranded* if its new class has since been deleted or split up. It keeps the
        # old class name, so this notes for each the earlier state in which that name was used.
        self.of_stranded: dict[str, str] = {}
        note = folder / FOLDER / RECORD_NOTE
        if note.exists():
            stored = files.read_json(note)
            self.of_record = stored["state"]
            self.of_stranded = stored["stranded"]

    @cached_property
    def today(self) -> str:
        """The name of today's state. Asking for it also makes its classes known to `members`."""
        members = members_of(self._listing.images)
        state = f"c{files.digest(members)}"
        self._members[state] = members
        return state

    @cached_property
    def stored_states(self) -> list[str]:
        names = sorted(file.stem for file in (self._folder / FOLDER).glob("*.json"))
        return [name for name in names if STATE_FORM.fullmatch(name)]

    def members(self, state: str) -> Members:
        """Return the classes of a state, or no classes if the state is unknown."""
        if state not in self._members:
            file = _file(self._folder, state)
            self._members[state] = files.read_json(file)["members"] if file.exists() else {}
        return self._members[state]

    def save_states(self, folder: Path) -> None:
        """Store today's state and all earlier ones in `folder`, which may be a new one."""
        for state in [*self.stored_states, self.today]:
            file = _file(folder, state)
            if not file.exists():
                content = {"format": files.FORMAT, "members": self.members(state)}
                files.write_text(file, json.dumps(content))

    def save_record_state(self, folder: Path, stranded: dict[str, str]) -> None:
        """Note that the record in `folder` uses today's class names, except in `stranded` rows."""
        files.write_json(folder / FOLDER / RECORD_NOTE, {"state": self.today, "stranded": stranded})


def _file(folder: Path, state: str) -> Path:
    return folder / FOLDER / f"{state}.json"
