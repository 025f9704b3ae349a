"""Update an earlier decision to the input as it is now: its path, identity and class names.

To *place* a decision is to find its image in today's input. Its label needs updating too. Say that
the user relabelled a.png to glass, and then swapped the folders glass/ and metal/: the decision now
means metal. To know that, we need the *state* in which it was made, a snapshot of which images each
class had. `ClassLog` keeps the states, and `Record` asks for a `Placer` for each row's state.

A row's `digest` is its image's identity: a hash of the bytes, and a *code*, which is a digest of
the split and class that the image had then. An image's *content* is the start of that hash.
"""

from collections.abc import Collection, Iterable
from functools import cached_property

from learnorder.own.curate.class_log import ClassLog
from learnorder.own.curate.classes import SHORT_HASH, Members, Renaming, renaming
from learnorder.own.curate.decisions import Decision
from learnorder.own.curate.identity import HASH_PART, Finder, Identity, codes_of_class
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.listing import Listing


class Placer:
    """Finds today's images and class names for the decisions made in one state of the classes.

    Args:
        listing: The input today.
        members: The input's classes in that state.
        relabelled: The contents of relabelled images, which are no evidence of a renaming.
    """

    def __init__(self, listing: Listing, members: Members, relabelled: Collection[str]) -> None:
        self.listing = listing
        self.members = members
        self._relabelled = relabelled

    def since(self, members: Members, relabelled: Collection[str] = ()) -> "Placer":
        """Return a placer for another state of the classes. It shares this one's finder."""
        placer = Placer(self.listing, members, {*self._relabelled, *relabelled})
        placer.finder = self.finder
        return placer

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.listing.images)

    @cached_property
    def renaming(self) -> Renaming:
        return renaming(self.members, self.listing.images, self._relabelled)

    def could_have_made(self, row: Decision) -> bool:
        """Whether the row fits this state: its image was in the class that its identity names."""
        by_code = self._labels_by_code.get(Identity.parse(row.digest).code)
        by_content = self._labels_by_content.get(row.digest[SHORT_HASH])
        if by_code is None or by_content is None:  # Nothing speaks against it.
            return True
        return by_code == by_content

    @cached_property
    def _labels_by_content(self) -> dict[str, str]:
        labels = {}
        for label, contents in self.members.items():
            labels.update(dict.fromkeys(contents, label))
        return labels

    def place(self, row: Decision) -> list[Decision]:
        """Return the row once for each image that it means, with today's path and identity."""
        if row.other:
            return self._place_pair(row)
        return [self._place_on(row, entry) for entry in self.finder.find(row.path, row.digest)]

    def _place_on(self, row: Decision, entry: Entry) -> Decision:
        """Return the row for this image, with the label that it confirms or replaces filled in.

        That label shows later whether the input has changed it, which suspends the decision.
        """
        placed = row._replace(path=entry.path, digest=self.finder.identity(entry))
        if row.action == "keep" and not row.label:
            return placed._replace(label=self._label_then(row, entry))
        if row.action == "relabel" and row.label == entry.label:
            return placed._replace(was=entry.label)  # The input has the new label by now.
        if row.action == "relabel" and not row.was:
            return placed._replace(was=self._label_then(row, entry))
        return placed

    def _place_pair(self, row: Decision) -> list[Decision]:
        """Place a decision about a pair. Any file with the same bytes will do for either image."""
        sides = []
        known = row.digest.split() or ["", ""]
        for path, identity in zip((row.path, row.other), known, strict=True):
            same_bytes = self.finder.by_bytes.get(identity[HASH_PART])
            found = self.finder.find(path, identity) or same_bytes
            if not found:
                return []
            sides.append(found[0])
        one, other = sides
        digests = f"{self.finder.identity(one)} {self.finder.identity(other)}"
        return [row._replace(path=one.path, other=other.path, digest=digests)]

    def _label_then(self, row: Decision, entry: Entry) -> str:
        """Return today's name of the class that the image was in when the row was made."""
        if not row.digest or entry in self.finder.in_place(row.digest):
            return entry.label
        label = self._labels_by_code.get(Identity.parse(row.digest).code)
        if label is None:
            return entry.label
        return self.renaming.name_now(label)

    @cached_property
    def _labels_by_code(self) -> dict[str, str]:
        labels = {}
        for label in sorted(self.listing.labels | self.members.keys()):
            labels.update(dict.fromkeys(codes_of_class(label), label))
        return labels


class Placers:
    """A `Placer` for each state of the classes. `recorded` are the rows of record.csv."""

    def __init__(self, listing: Listing, log: ClassLog, recorded: list[Decision]) -> None:
        self._log = log
        members = log.members(log.of_record) if recorded else {}
        self.of_record = Placer(listing, members, relabelled_contents(recorded))
        self.of_today = self.of_record.since({})  # With no earlier classes, no name is changed.
        self._by_state = {log.of_record: self.of_record} if recorded else {}

    def of_state(self, state: str) -> Placer:
        if state not in self._by_state:
            self._by_state[state] = self.of_record.since(self._log.members(state))
        return self._by_state[state]

    def of_row(self, row: Decision, state: str) -> Placer | None:
        """Return the placer for a row of a file, or None if it is unknown which class it means.

        `state` is the row's cell in the column `classes`, which the review page fills in.
        """
        if row.action not in ("keep", "relabel"):  # It names no class.
            return self.of_today
        if state in self._log.stored_states:
            return self.of_state(state)
        if state:  # This results folder has not stored that state.
            is_clear = row.action == "keep" or state == self._log.today
            return self.of_today if is_clear else None
        if row.time:
            return self._of_unnamed_state(row)
        return self.of_today  # The row was typed.

    def _of_unnamed_state(self, row: Decision) -> Placer | None:
        """Return the placer for a row that release 0.2.0's page saved, which names no state.

        Any state that fits the row will do, if all of them agree on what its label means. If they
        do not, return None.
        """
        placers = [self.of_state(state) for state in self._log.stored_states]
        fitting = [placer for placer in placers if placer.could_have_made(row)]
        if row.action == "relabel":
            fitting = [placer for placer in fitting if row.label in placer.members]
        if not fitting:
            return self.of_today
        meanings = {placer.renaming.meaning_of(row.label) for placer in fitting}
        return fitting[0] if len(meanings) == 1 else None


def relabelled_contents(rows: Iterable[Decision]) -> set[str]:
    """Return the contents of the images that these rows relabel."""
    return {row.digest[SHORT_HASH] for row in rows if row.action == "relabel"}
