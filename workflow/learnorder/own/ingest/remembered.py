"""Cache an input's whole listing, for as long as none of its files changes.

Working out the layout of a million files takes much longer than checking their sizes and times, so
a later command only does that check. If a file was added, removed or changed, or if the settings or
learnorder's code changed, the input is listed again. Even then, only the changed files are read
(see facts.py).

survey.py calls `recall`. If that gives nothing, it lists the input, and calls `remember` or, for a
layout whose listing may not be reused, `forget`. A file's *state* is its size and times. `afresh`
is false only in a cluster job, which relies on the check that its command has just made.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from learnorder.core import files
from learnorder.core.memo import Memo
from learnorder.own.ingest.columns import ColumnNames
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.facts import Facts, ImageFiles, examine, file_state
from learnorder.own.ingest.imagenet import kaggle_tables
from learnorder.own.ingest.listing import Digests, Listing
from learnorder.own.ingest.result_folder import SOURCE
from learnorder.own.ingest.tree import list_files, walk
from learnorder.planning.logic import stamp


class Snapshot(NamedTuple):
    """The state of a folder with all that is in it, or of a single file."""

    digest: str
    files: list[str]  # The paths of a folder's files. It is empty for a single file.


class Record(TypedDict):
    """A stored listing, with everything that must be unchanged for it to be reused."""

    reading: str  # A digest of the settings, the input's path and the state of learnorder's code.
    snapshot: str  # The digest of the input's `Snapshot`.
    outside: dict[str, str]  # The state of each file that a table names outside the snapshot.
    unreadable: dict[str, str]  # The fault of each image that could not be read.
    # The rest is the `Listing` itself.
    root: str
    layout: str
    notes: list[str]
    digests: list[str]
    fields: list[list]  # The entries by column, one list for each field, which loads fastest.


class ListingMemo:
    """The last listing of one input, as it was read under these settings."""

    def __init__(
        self, source: Path, memo: Memo, column_names: ColumnNames, class_folder: str | None
    ) -> None:
        self.source = source
        self.memo = memo
        self.file = memo.file_for(["listing", str(source.resolve())])
        # The unresolved path counts too: a link to a table may have another folder and suffix,
        # and both decide how the table is read.
        self.reading = files.digest([stamp(), str(source.absolute()), column_names, class_folder])

    def recall(self, afresh: bool) -> Listing | None:
        """Return the stored listing, or None if it is stale. Only `afresh` checks the files."""
        record = self._read()
        # Take the snapshot even with no record. `remember` stores it, and it must predate the
        # listing, so that a change during the listing is noticed next time.
        snapshot = self._snapshot.digest if afresh else None
        if record is None:
            return None
        if afresh and (record["snapshot"] != snapshot or _have_other_files_changed(record)):
            return None
        entries = list(map(Entry._make, zip(*record["fields"], strict=True)))
        listing = Listing(Path(record["root"]), entries, record["layout"], record["notes"])
        listing.known_digests = Digests(*record["digests"])
        return listing

    def remember(self, listing: Listing, facts: dict[str, Facts]) -> None:
        """Store a listing that was made after `recall(afresh=True)`, from these `facts`."""
        outside = self._outside_states(listing.root, facts)
        if not all(outside.values()):  # A missing file could turn up under another spelling.
            self.forget()
            return
        listing.known_digests = listing.compute_digests()
        record = Record(
            reading=self.reading,
            snapshot=self._snapshot.digest,
            outside=outside,
            unreadable={image: each.fault for image, each in facts.items() if each.fault},
            root=str(listing.root),
            layout=listing.layout,
            notes=list(listing.notes),
            digests=list(listing.known_digests),
            fields=[list(values) for values in zip(*listing.entries, strict=True)],
        )
        self.memo.keep(self.file, json.dumps({"format": files.FORMAT, **record}))

    def forget(self) -> None:
        """Invalidate any stored listing, which a cluster job would otherwise reuse unchecked."""
        if self.file.exists():
            self.memo.keep(self.file, json.dumps({"format": files.FORMAT, "reading": ""}))

    def _read(self) -> Record | None:
        try:
            record = files.read_json(self.file)
        except files.DamagedFile:
            return None
        return cast(Record, record) if record["reading"] == self.reading else None

    @cached_property
    def _snapshot(self) -> Snapshot:
        source = self.source
        if not source.is_dir():
            # A source.json beside a table can make it one of our own.
            states = [file_state(source), file_state(source.parent / SOURCE)]
            return Snapshot(files.digest([str(source.parent.resolve()), states]), [])
        contents = walk(source)
        paths = list_files(contents.tree)
        prefix = f"{source}/"
        states = [file_state(prefix + path) for path in paths]
        states += map(file_state, kaggle_tables(source))  # Kaggle's labels may lie above it.
        return Snapshot(files.digest([contents, states]), paths)

    def _outside_states(self, root: Path, facts: dict[str, Facts]) -> dict[str, str]:
        """Return the state of each image's file that the snapshot does not cover."""
        covered = set(self._snapshot.files)
        image_files = ImageFiles(root)
        states: dict[str, str] = {}
        for image, known in facts.items():
            file = image_files.file_of(image)
            if file not in covered and file not in states:
                states[file] = known.state or image_files.state(image)
        return states


def _have_other_files_changed(record: Record) -> bool:
    """Whether a file outside the snapshot has changed, or an unreadable image's fault has.

    An image can become readable with no change of state, as for a user with other permissions.
    """
    image_files = ImageFiles(Path(record["root"]))
    for file, state in record["outside"].items():
        if file_state(image_files.path(file)) != state:
            return True
    for image, fault in record["unreadable"].items():
        if examine(image_files, image).fault != fault:
            return True
    return False
