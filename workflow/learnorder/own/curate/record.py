"""The record: the latest decision about each image and pair, from all rounds.

`history` loads it from record.csv, adds the file that `decisions=` names, and saves it. The input
may have changed since a decision was made, so each row is updated on its way in. The words:

- A row's *subject* is its image or pair. The record has one row for each subject.
- A *typed* row was written by hand, and has no `time` or `digest` until it is recorded.
- To *place* a row is to find its image today. A row whose image is gone stays, in case it returns.
- A *state* is a snapshot of which images each class had. A `Placer` for the state in which a row
  was made knows what the row's classes are called today.
- A `keep` or `relabel` *lapses* when the input gives its image another label.
- A `relabel` is *stranded* when its new class has since been deleted, split up or renamed in part.
  `curate` then stops, as it cannot know which class is meant.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.curate.class_log import ClassLog
from learnorder.own.curate.classes import Members
from learnorder.own.curate.decisions import Decision, DecisionFile, as_time, read_decisions
from learnorder.own.curate.intake import Intake
from learnorder.own.curate.placing import Placer, Placers, relabelled_contents
from learnorder.own.ingest.listing import Listing
from learnorder.reporting.text import brief, first_few, naming

FILE = "record.csv"
ABSENT = "Warning: Decisions for images that the input does not have"
SKIPPED = "Warning: Decisions for files that are skipped, and stay out"
NEW = "Warning: Labels that start a new class"
IGNORED = "Warning: Rows whose label is ignored, as they say keep and not relabel"
OUTDATED = "Warning: Rows that are left out, as you have decided otherwise since"
LAPSED = (
    "Warning: Images whose label in the input has changed since you decided, and are open again"
)
UNCLEAR = "Warning: Classes that you relabelled images to, and that are gone or split up since"
RENAMED = "Classes whose decisions follow them to a new name"
REPLACED = "Decisions that replace an earlier one"
FOLLOWED = "Decisions that follow their digest, since their path now holds another image"
UNKNOWN_NAMES = (
    "The input has changed since, and this results folder cannot tell what its classes were then. "
    "If those labels are today's class names, empty their cells under 'classes' and 'time'. If "
    "not, take those relabels out of it. Then"
)
AGAIN = (
    "decide on those images again, under today's class names: on a new page, or in a new file "
    "with the columns path,action,label, which you give as decisions=."
)

# Returns the placer for the state whose class names a row uses, or None if that state is unknown.
PlacerOfRow = Callable[[Decision], Placer | None]


class Record:
    """The stored decisions, updated to today's input, and any new ones. It writes no file.

    Args:
        listing: The first input today.
        file: Its record.csv, which need not exist. Deleting it starts over, so `intake` is reset.
        intake: The rows that earlier commands applied, which are not applied again.
        log: The earlier states of the classes.
    """

    def __init__(self, listing: Listing, file: Path, intake: Intake, log: ClassLog) -> None:
        self.listing = listing
        self.log = log
        self.intake = intake if file.exists() else Intake()
        self.stored = _read(file, listing) if file.exists() else []
        self._placers = Placers(listing, log, self.stored)
        self.placer = self._placers.of_record
        self.has_news = False  # Whether anything was given that has yet to be saved.
        self._rows: dict[str, Decision] = {}  # By subject.
        self._unknown: list[str] = []  # Given paths that fit no image, and cannot be recorded.
        # For each subject of a stranded relabel, the state whose class name the relabel uses.
        self._stranded: dict[str, str] = {}
        self._notes: dict[str, list[str]] = defaultdict(list)  # By message, what it names.
        for row in _oldest_first(self.stored):
            self._load(row)

    def _load(self, stored: Decision) -> None:
        """Take a row of record.csv, with today's path and class names."""
        if not stored.digest:  # It was typed into the record since that was last saved.
            for row in self._place(stored, self.placer) or [stored]:
                self._put(row)
            return
        # A stranded row was saved with its old class name, so it has an older state than the rest.
        was_stranded = _stranded_key(stored) in self.log.of_stranded
        state = self.log.of_stranded.get(_stranded_key(stored), self.log.of_record)
        renaming = self._placers.of_state(state).renaming
        row = stored._replace(
            label=renaming.name_now(stored.label), was=self.placer.renaming.name_now(stored.was)
        )
        if row.label != stored.label:
            self._notes[RENAMED].append(f"{stored.label} -> {row.label}")
        # Once the input itself has the new label, `was` equals it, and the relabel changes nothing.
        changes_label = row.action == "relabel" and (was_stranded or stored.was != stored.label)
        is_unclear = changes_label and stored.label in renaming.unclear
        for each in self._place(row, self.placer) or [row]:
            self._put(each)
            if is_unclear:
                self._stranded[each.subject()] = state

    def _applies(self, row: Decision) -> bool:
        """Whether the input has the row's image, and the row has not lapsed."""
        return bool(self.placer.finder.find(row.path, row.digest)) and not self._has_lapsed(row)

    def _has_lapsed(self, row: Decision) -> bool:
        if row.action not in ("keep", "relabel"):
            return False
        images = self.placer.finder.find(row.path, row.digest)
        return not all(row.holds_for(entry) for entry in images)

    def _place(self, row: Decision, placer: Placer) -> list[Decision]:
        """Place the row, and note if its old path now holds another image."""
        placed = placer.place(row)
        has_moved = bool(placed) and placed[0].path != row.path
        if has_moved and row.path in self.placer.finder.by_path:
            self._notes[FOLLOWED].append(row.path)
        return placed

    def _put(self, row: Decision) -> None:
        self._rows.pop(row.subject(), None)  # So that the new row comes last.
        self._rows[row.subject()] = row
        self._stranded.pop(row.subject(), None)

    def add_file(self, content: DecisionFile, file: Path, given: Listing) -> None:
        """Add the rows of the file that `decisions=` names.

        `given` is what `images=` names, which may be a later round's table.
        """
        rows = self._prepared(content.rows, given)
        repeated = self.intake.repeated(rows, file)
        # The user is told to settle a stranded relabel by typing it again, so that is no repeat.
        repeated -= {row for row in repeated if self._settles_doubt(row, file)}
        self._note_intake(rows, file)
        self._add(rows, repeated, lambda row: self._placers.of_row(row, content.state_of(row)))

    def add_edits(
        self, edits: list[Decision], file: Path, given: Listing, members: Members
    ) -> list[Decision]:
        """Add the edits to the table that `decisions=` names, and return those that count.

        `members` are the input's classes as they were when the table was written.
        """
        rows = self._prepared(edits, given)
        repeated = self.intake.repeated(rows, file)
        self._note_intake(rows, file)
        placer = self.placer.since(members, relabelled_contents(rows))
        return self._add(rows, repeated, lambda row: placer)

    def add(self, rows: list[Decision]) -> None:
        """Add rows that come from no file, and use today's class names."""
        self._add(rows, set(), lambda row: self._placers.of_today)

    def _prepared(self, rows: list[Decision], given: Listing) -> list[Decision]:
        """Return a file's rows as they are meant, oldest first, without those of unknown images."""
        labels = {entry.path: entry.label for entry in given.images}
        meant = [self._as_meant(row, labels) for row in _oldest_first(rows)]
        return self._recordable(meant)

    def _note_intake(self, rows: list[Decision], file: Path) -> None:
        intake = self.intake.after(rows, file)
        if intake != self.intake:
            self.has_news = True
        self.intake = intake

    def _settles_doubt(self, row: Decision, file: Path) -> bool:
        """Whether the row is newly typed, and is about an image whose relabel is stranded."""
        if row.time or not self._stranded or self.intake.is_from(row, file):
            return False
        return any(each.subject() in self._stranded for each in self.placer.place(row))

    def _as_meant(self, row: Decision, labels: dict[str, str]) -> Decision:
        """Return a `keep` without its label, or the `relabel` that it amounts to.

        A typed `keep` confirms the label that the user saw, which `labels` holds by path. If an
        earlier round set that label, then for the first input it is a `relabel`.
        """
        if row.action != "keep":
            return row
        first_labels = {entry.label for entry in self.placer.finder.find(row.path, row.digest)}
        seen = "" if row.digest else labels.get(row.path, "")
        if first_labels and row.label not in ("", seen, *first_labels):
            self._notes[IGNORED].append(row.path)
        if seen and seen not in first_labels:
            return row._replace(action="relabel", label=seen)
        return row._replace(label="")

    def _recordable(self, rows: list[Decision]) -> list[Decision]:
        """Leave out the typed rows that name no image.

        A row with a digest stays, since its image may come back.
        """
        skipped = {entry.path for entry in self.listing.entries if entry.fault}
        found = []
        for row in rows:
            if row.digest:
                found.append(row)
                continue
            paths = [row.path, row.other] if row.other else [row.path]
            lost = [path for path in paths if path not in self.placer.finder.by_path]
            self._notes[SKIPPED] += [path for path in lost if path in skipped]
            self._unknown += [path for path in lost if path not in skipped]
            if not lost:
                found.append(row)
        return found

    def _add(
        self, rows: list[Decision], repeated: Collection[Decision], placer_of: PlacerOfRow
    ) -> list[Decision]:
        """Add each row that is neither `repeated` nor older than the record's, and return those.

        Stop at a relabel if it is unknown or unclear which of today's classes it means.
        """
        now = as_time(datetime.now(UTC))
        added = []
        to_unclear_classes = []
        under_unknown_names = []
        for given in rows:
            placer_then = placer_of(given)
            placer = placer_then or self._placers.of_today
            renaming = placer.renaming
            meant = given._replace(
                label=renaming.name_now(given.label), was=renaming.name_now(given.was)
            )
            for row in self._place(meant, placer) or [meant]:
                if given in repeated or self._is_older(row):
                    self._note_if_outdated(row)
                    continue
                if meant.label != given.label:
                    self._notes[RENAMED].append(f"{given.label} -> {meant.label}")
                if row.action == "relabel" and self._applies(row):
                    if placer_then is None:
                        under_unknown_names.append(row)
                    elif given.label in renaming.unclear:
                        to_unclear_classes.append(row)
                added.append(self._take(row, now))

        if under_unknown_names:
            raise UserError(f"It {_relabels(under_unknown_names)} {UNKNOWN_NAMES} {AGAIN}")
        if to_unclear_classes:
            fault = unclear_relabels(to_unclear_classes)
            raise UserError(f"It {fault} Take those relabels out of it. Then {AGAIN}")
        if added:
            self.has_news = True
        return added

    def _is_older(self, row: Decision) -> bool:
        """Whether the record has a later decision on this subject. A typed row is never older."""
        old = self._rows.get(row.subject())
        return old is not None and row.time != "" and row.time < old.time

    def _note_if_outdated(self, row: Decision) -> None:
        old = self._rows.get(row.subject())
        if old is None or not old.agrees_with(row):
            self._notes[OUTDATED].append(row.path)

    def _take(self, row: Decision, now: str) -> Decision:
        """Record a row in place of any old one, noting if it overrules that or starts a class."""
        old = self._rows.get(row.subject())
        if old and old.action != "undo" and not old.agrees_with(row):
            self._notes[REPLACED].append(row.path)
        if row.action == "relabel" and row.label not in self.listing.labels:
            self._notes[NEW].append(row.label)
        if not row.time:
            # The old row's time came from a browser, whose clock may be ahead of ours.
            row = row._replace(time=max(now, old.time) if old else now)
        self._put(row)
        return row

    def would_change(self, row: Decision) -> bool:
        """Whether a `drop` or a `relabel` would change what the record says of its image."""
        for entry in self.placer.finder.find(row.path, row.digest):
            old = self._rows.get(self.placer.finder.identity(entry))
            if old is None or not old.holds_for(entry):
                old = Decision(entry.path, "keep", entry.label)
            if old.label != row.label:  # A drop has no label.
                return True
        return False

    def _recorded(self, row: Decision) -> list[Decision]:
        """Return the record's rows about the images that this one means."""
        subjects = [each.subject() for each in self.placer.place(row)]
        return [self._rows[subject] for subject in subjects if subject in self._rows]

    def has_from_page(self, row: Decision) -> bool:
        """Whether the user has decided the same on the review page."""
        recorded = self._recorded(row)
        return any(old.agrees_with(row) and self.intake.is_from_page(old) for old in recorded)

    def takes_back_own_edit(self, row: Decision, file: Path) -> bool:
        """Whether the row restores a label that an edit to this very file had changed."""
        recorded = [old for old in self._recorded(row) if old.was == row.label]
        return any(self.intake.is_from(old, file) for old in recorded)

    def decisions(self) -> list[Decision]:
        return _oldest_first(self._rows.values())

    def stranded(self) -> list[Decision]:
        """Return the relabels in force to a class that the input has neither kept nor renamed."""
        rows = [self._rows[subject] for subject in self._stranded]
        return [row for row in rows if self._applies(row)]

    def stranded_states(self) -> dict[str, str]:
        """Return the state that each stranded relabel was made in, to store with the record."""
        return {_stranded_key(self._rows[each]): state for each, state in self._stranded.items()}

    def absent(self) -> list[str]:
        """Return the paths of the decisions whose image the input does not have."""
        rows = [row for row in self._rows.values() if row.action != "undo"]
        paths = [row.path for row in rows if not self.placer.place(row)]
        return list(dict.fromkeys(paths + self._unknown))

    def summary(self) -> list[str]:
        """Return the lines about the record that a command prints."""
        count = sum(row.action != "undo" for row in self._rows.values())
        lines = [f"Your decisions, in {FILE}: {count:,}"] if count else []
        notes = {
            ABSENT: self.absent(),
            LAPSED: [row.path for row in self._rows.values() if self._has_lapsed(row)],
            UNCLEAR: [row.label for row in self.stranded()],
            **self._notes,
        }
        for text, names in notes.items():
            lines += naming(text, dict.fromkeys(names))
        return lines


def _relabels(rows: list[Decision]) -> str:
    listed = first_few([f"'{brief(row.path)}' to '{brief(row.label)}'" for row in rows])
    return f"relabels {listed}."


def unclear_relabels(rows: list[Decision]) -> str:
    """Explain relabels to unclear classes, in words that follow the name of their file."""
    labels = first_few([f"'{brief(label)}'" for label in sorted({row.label for row in rows})])
    return (
        f"{_relabels(rows)} Since then, the images of {labels} were deleted, split up or "
        "renamed only in part, so it is unclear which class is meant."
    )


def _read(file: Path, listing: Listing) -> list[Decision]:
    try:
        return read_decisions(file, listing)
    except UserError as error:
        raise UserError(f"{file}: {error}") from None


def _stranded_key(row: Decision) -> str:
    return f"{row.digest} {row.label}"


def _oldest_first(rows: Iterable[Decision]) -> list[Decision]:
    """Sort by time. Typed rows, which have none, come last."""
    return sorted(rows, key=lambda row: (not row.time, row.time))
