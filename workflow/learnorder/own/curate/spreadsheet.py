"""Read decisions from a difficulty.csv or curated.csv that the user has edited.

`history` calls this when `decisions=` names such a table. A changed label becomes a `relabel`, and
a missing row a `drop`. The difficulty is to know what the table was before the edit: each round of
cleaning writes a new *version* of it, and the user may have edited any of them.

Say that version 1 labels a.png as cat, the user relabels it on the review page, and so version 2
has dog. If the edited table says

- eel, it differs from both versions. That is a *sure* edit, and is taken.
- cat, it is *doubtful*: the user may have changed version 2 back, or edited other rows of
  version 1. It is taken only with evidence (see `_changed_back`), and otherwise gets a warning.

A doubtful missing row is never dropped, as pruning or a leak may have removed it.
"""

from collections import defaultdict
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.curate import edits
from learnorder.own.curate.classes import SHORT_HASH, Members
from learnorder.own.curate.decisions import Decision
from learnorder.own.curate.from_table import (
    InputPaths,
    differences_from,
    edits_in,
    labels_in,
    path_cell,
)
from learnorder.own.curate.identity import Identity, codes_of_class
from learnorder.own.curate.record import Record
from learnorder.own.ingest.cells import Table
from learnorder.own.ingest.listing import Listing
from learnorder.reporting.text import brief, counted, first_few, naming

ADVICE = "List your decisions in a file with the columns path,action,label."
OLD_LABELS = (
    "Warning: Labels that are not taken, as they may be left from an earlier round. If you "
    "changed them back, relabel them on the page or in a typed file"
)
OLD_GAPS = (
    "Missing rows that are not dropped, as a table that learnorder wrote lacks them too. If you "
    "deleted them, drop them on the page or in a typed file"
)


class Spreadsheet:
    """An edited table that `decisions=` names.

    Args:
        file: Its path.
        table: Its cells.
        folder: The results folder, whose notes hold the versions that we wrote.
        record: The decisions so far, to which the edits are added.
        given: The listing of what `images=` names.
    """

    def __init__(
        self, file: Path, table: Table, folder: Path, record: Record, given: Listing
    ) -> None:
        self._file = file
        self._folder = folder
        self._record = record
        self._given = given
        self._paths = InputPaths(record.listing)
        self._versions = edits.possible_sources(file, folder)
        if file.resolve().parent != folder.resolve():  # It may lie in another results folder.
            self._versions += edits.possible_sources(file, file.parent)
        self._labels = labels_in(table, record.listing)
        self._edits = edits_in(self._labels, self._versions, record.listing)
        if not self._edits.sources:
            raise UserError(f"It has no row of a table in {folder}. {ADVICE}")
        self._closest = self._edits.sources[0]  # The version with the fewest differences.

    def add_to_record(self, is_input: bool) -> list[str]:
        """Add the edits, and return the lines that say what was taken and what was not.

        `is_input` says whether `images=` names this table too.
        """
        self._check_paths(is_input)
        self._edits.check_none_doubled()
        self._check_not_filtered()
        changed_back = self._changed_back()
        rows = [*self._edits.sure, *changed_back]
        added = self._record.add_edits(rows, self._file, self._given, self._classes_then())
        return _taken(self._file, added) + self._not_taken()

    def _check_paths(self, is_input: bool) -> None:
        """Stop at a path that we did not write, since its old row would look deleted."""
        # A row with neither a path nor a label, such as a total, does no harm.
        if pathless := self._labels.get("", set()) - {""}:
            raise UserError(
                f"It has a row with the label '{brief(min(pathless))}' and no path. Restore its "
                "path, or remove the row."
            )
        written = {path_cell(row.path) for version in self._versions for row in version.rows}
        unknown = [path for path in self._labels if path and path not in written]
        if is_input:  # An input may have further images.
            images = {entry.path for entry in self._given.images}
            unknown = [path for path in unknown if self._paths.as_listed(path) not in images]
        if unknown:
            example = brief(self._paths.as_listed(unknown[0]))
            raise UserError(
                f"It has {counted(len(unknown), 'path')} that learnorder did not write, such as "
                f"'{example}'. Replace All may have changed them along with the labels. Restore "
                "the column 'path', and remove any row that you added."
            )

    def _check_not_filtered(self) -> None:
        """Stop if the table lacks most rows, a whole split or a whole class."""
        drops = [row for row in self._edits.sure if row.action == "drop"]
        if len(drops) > len(self._labels):
            lack = f"has {counted(len(self._labels), 'row')} and lacks {len(drops):,}"
        elif parts := self._missing_parts(drops):
            lack = f"lacks all of {first_few(parts)}"
        else:
            return
        raise UserError(
            f"It {lack}, so it may be filtered. Each row that it lacks would be dropped. "
            "Give the whole table, or list your decisions in a file with the columns "
            "path,action,label."
        )

    def _missing_parts(self, drops: list[Decision]) -> list[str]:
        """Name the splits and classes that have no row left, and that the drops would remove."""
        # Dropping what the record has dropped already removes nothing.
        dropped = {row.digest for row in drops if self._record.would_change(row)}
        if not dropped:
            return []
        present = set()
        losing = set()
        for row in self._closest.rows:
            images = self._record.placer.finder.find(self._paths.as_listed(row.path), row.identity)
            parts = {f"the split '{entry.split}'" for entry in images if entry.split}
            parts.add(f"the class '{brief(row.label)}'")
            if path_cell(row.path) in self._labels:
                present |= parts
            elif row.identity in dropped:
                losing |= parts
        return sorted(losing - present)

    def _differences(self, version: edits.Version) -> list[Decision]:
        return differences_from(version, self._labels, self._record.listing)

    def _changed_back(self) -> list[Decision]:
        """Return the doubtful relabels that the user did make, by restoring an earlier label.

        One counts if it differs from the version that the table is known to stem from, or if it
        undoes an earlier edit to this same file.
        """
        doubtful = [row for row in self._edits.doubtful if row.action == "relabel"]
        if not doubtful:
            return []
        source = self._known_source()
        known_edits = set(self._differences(source)) if source else set()
        found = {}  # By path and label, since several versions can give the same relabel.
        for row in doubtful:
            if row in known_edits or self._record.takes_back_own_edit(row, self._file):
                found[row.path, row.label] = row
        return list(found.values())

    def _known_source(self) -> edits.Version | None:
        """Return the version that the user edited, or None if that cannot be told.

        A table that was edited in place stems from the version that it replaced. Any other stems
        from the closest version, unless another version could account for one of its edits.
        """
        replaced = edits.replaced_version(self._file, self._folder)
        if replaced and not self._is_stale_save(replaced):
            return replaced
        edited = {row.subject() for row in self._differences(self._closest)}
        if any(self._could_account_for(rival, edited) for rival in self._edits.sources[1:]):
            return None
        return self._closest

    def _could_account_for(self, rival: edits.Version, edited: set[str]) -> bool:
        """Whether the table may stem from `rival`, and one of the `edited` images be no edit then.

        `edited` are the images in which the table differs from the closest version.
        """
        differences = self._differences(rival)
        explains_an_edit = not edited <= {row.subject() for row in differences}
        # If the table shows a decision from the review page that the rival lacks, we wrote it after
        # the rival. Other decisions prove nothing: they may have come from this very table.
        further = [row for row in differences if row.subject() not in edited]
        is_ruled_out = any(self._record.has_from_page(row) for row in further)
        return explains_an_edit and not is_ruled_out

    def _is_stale_save(self, replaced: edits.Version) -> bool:
        """Whether a spreadsheet that was left open has saved an older version over `replaced`."""
        has_other_rows = not self._labels.keys() <= {path_cell(row.path) for row in replaced.rows}
        if has_other_rows:
            return True
        doubtful = set(self._edits.doubtful).intersection(self._differences(replaced))
        old_labels = [row for row in doubtful if row.action == "relabel"]
        # Taking back a round's only relabel gives the very cells of the older version. So a single
        # old label counts as meant, and the command prints it. Several count as an accident.
        return replaced != self._closest and len(old_labels) > 1

    def _classes_then(self) -> Members:
        """Return the input's classes as they were when the table was written.

        They show whether a class has been renamed since. A row that was already relabelled then is
        left out, as the input had its image in another class. Its identity gives it away: that
        ends in a code, which is a digest of the image's split and class in the input.
        """
        identities_of_label = defaultdict(list)
        for row in self._closest.rows:
            identities_of_label[row.label].append(Identity.parse(row.identity))
        members = {}
        for label, identities in identities_of_label.items():
            codes = codes_of_class(label)
            in_class = [identity for identity in identities if identity.code in codes]
            if in_class:
                members[label] = [identity.content[SHORT_HASH] for identity in in_class]
        return members

    def _not_taken(self) -> list[str]:
        """Return notes on the doubtful differences, which were not applied.

        A missing row is not named if the last curated.csv lacks it too.
        """
        rows = [row for row in self._edits.doubtful if self._record.would_change(row)]
        labels = [row for row in rows if row.action == "relabel"]
        # Where a class has a new name since, each of its rows differs from the later versions.
        placer = self._record.placer.since(self._classes_then())
        former_names = placer.renaming.new_names.keys()
        labels = [row for row in labels if row.label not in former_names]
        gaps = [row.path for row in rows if row.action == "drop"]
        curated = edits.last_version(self._folder / "curated.csv") if gaps else None
        if curated:
            remaining = {self._paths.as_listed(row.path) for row in curated.rows}
            gaps = [path for path in gaps if path in remaining]
        notes = naming(OLD_LABELS, dict.fromkeys(row.path for row in labels))
        return notes + naming(OLD_GAPS, dict.fromkeys(gaps))


def _taken(file: Path, rows: list[Decision]) -> list[str]:
    """Return the lines that say which decisions were taken from the file."""
    relabelled = [f"{row.path} -> {row.label}" for row in rows if row.action == "relabel"]
    dropped = [row.path for row in rows if row.action == "drop"]
    head = (
        f"Taken from {file}: {counted(len(relabelled), 'changed label')} and "
        f"{counted(len(dropped), 'removed row')}. Its other columns decide nothing."
    )
    return [head, *naming("Relabelled", relabelled), *naming("Dropped", dropped)]
