"""Remember which rows of decisions were applied, so that giving an old file again is safe.

Say that decisions.csv drops a.png, and the user later undoes that. Giving decisions.csv again must
not drop a.png again. `Record` asks here which rows to skip, and `history` stores the intake in the
results folder's source.json.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from learnorder.core.files import digest
from learnorder.own.curate.decisions import Decision


def _key(row: Decision) -> str:
    """Return a digest of what the row decides."""
    return digest([row.subject(), row.action, row.label])


def _name(file: Path) -> str:
    """Return the path relative to the working folder, which survives moving the whole project."""
    return os.path.relpath(file)


@dataclass
class Intake:
    """The rows of decisions that were applied already.

    A row from the review page is recognised by its time. A typed row has no time, and is recognised
    by the file that held it.
    """

    timed: set[str] = field(default_factory=set)  # A time, a space and a key.
    typed: dict[str, list[str]] = field(default_factory=dict)  # The keys that each file last held.

    def repeated(self, rows: list[Decision], file: Path) -> set[Decision]:
        """Return those of the file's rows that were applied already."""
        if _name(file) in self.typed:
            typed = set(self.typed[_name(file)])
        else:  # Release 0.2.0 gave each typed row a time, and did not note its file.
            typed = {each.split()[1] for each in self.timed}  # The keys, without their times.
        found = set()
        for row in rows:
            has_counted = self.is_from_page(row) if row.time else _key(row) in typed
            if has_counted:
                found.add(row)
        return found

    def times(self) -> list[str]:
        """Return the times of the applied rows that came from the page."""
        return sorted({each.split()[0] for each in self.timed})

    def is_from_page(self, row: Decision) -> bool:
        """Whether exactly this row came from the page, and was applied."""
        return f"{row.time} {_key(row)}" in self.timed

    def is_from(self, row: Decision, file: Path) -> bool:
        """Whether the file held this typed row when it was last given."""
        return _key(row) in self.typed.get(_name(file), [])

    def after(self, rows: list[Decision], file: Path) -> "Intake":
        """Return a new intake, in which the file's rows count as applied.

        A typed row that has left its file is forgotten, so typing it there again applies it again.
        """
        timed = self.timed | {f"{row.time} {_key(row)}" for row in rows if row.time}
        typed = {name: keys for name, keys in self.typed.items() if name != _name(file)}
        if keys := sorted({_key(row) for row in rows if not row.time}):
            typed[_name(file)] = keys
        return Intake(timed, typed)
