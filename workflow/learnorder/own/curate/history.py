"""Gather all decisions about an input before any job runs, and save them as the jobs start.

`images=` may name one of our own tables, such as curated.csv. The *first input* is then the one
that the table was made from. Decisions are always about the first input.

Every command on a user's labelled images makes a `History` while it plans. It reads record.csv,
adds the rows of `decisions=`, and holds the result in memory, so that a dry run changes nothing.
The rules ask `check_clear` and `is_due`, and `claim` writes just before the first job starts.
"""

import shlex
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from learnorder.core import files
from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.curate import edits
from learnorder.own.curate.class_log import ClassLog
from learnorder.own.curate.decisions import Decision, decisions_in, in_force, read_table
from learnorder.own.curate.from_table import Edits, edits_in, is_table_of_labels, labels_in
from learnorder.own.curate.inputs import check_rows, read_inputs
from learnorder.own.curate.intake import Intake
from learnorder.own.curate.migrate import Migration
from learnorder.own.curate.record import AGAIN, FILE, Record, unclear_relabels
from learnorder.own.curate.spreadsheet import Spreadsheet
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.result_folder import TABLES, ResultFolder, owner_of
from learnorder.own.ingest.rows import write_rows
from learnorder.planning.derived import written_tables
from learnorder.reporting.text import brief, naming
from learnorder.settings.own import OwnSettings


class History:
    """An input with its decisions. Nothing is written before `claim`.

    Attributes:
        given: The listing of what `images=` names.
        first: The listing of the first input.
        record: The stored decisions, with those that `decisions=` adds.
        keep: The share of the training images that pruning is to leave.
        results: The folder for the results, which also knows the paths of both inputs.
    """

    def __init__(
        self,
        results: ResultFolder,
        images: Path,
        settings: OwnSettings,
        memo: Memo,
        afresh: bool = True,
    ) -> None:
        self.results = results
        self._inputs = read_inputs(results, images, settings, memo, afresh)
        self._decisions_file = settings.decisions
        self._notes: list[str] = []
        self.first = self._inputs.first
        # The folder with the decisions so far. It is `results.folder`, unless that is new and takes
        # them over: after the input was renamed, or with a new `name=`.
        self._earlier_folder = results.earlier(self.first)
        self._earlier_owner = owner_of(self._earlier_folder)  # Its source.json, or None.
        self.record = self._stored_record()
        if settings.decisions:
            self._add_file(settings.decisions)
        self.given = self._with_kept(self._inputs.given)

        # If `images=` is one of our tables, it brings along the `keep` that it was written with.
        self._given_edits = Edits([], [], [])
        self.keep = settings.keep or 1
        is_our_table = results.origin is not None
        if is_our_table:
            self._given_edits = self._edits(results.given)
        if self._given_edits.sources:
            closest = self._given_edits.sources[0]
            check_rows(results.given, closest, self.first)
            self.keep = settings.keep or closest.keep

    def _stored_record(self) -> Record:
        """Read record.csv, or else infer the decisions of release 0.1.0, which had none."""
        file = self._earlier_folder / FILE
        owner = self._earlier_owner
        class_log = ClassLog(self._earlier_folder, self.first)
        if owner is None:
            return Record(self.first, file, Intake(), class_log)
        intake = Intake(set(owner.get("taken", [])), owner.get("typed", {}))
        record = Record(self.first, file, intake, class_log)
        is_of_first_release = "taken" not in owner and not file.exists()
        if is_of_first_release:
            migration = Migration(self._earlier_folder, owner, self.first)
            record.add(migration.decisions())
            self._notes += migration.summary()
        return record

    def _add_file(self, file: Path) -> None:
        """Add what `decisions=` names: an edited table of ours, or a list of decisions."""
        try:
            table = read_table(file)
            if is_table_of_labels(table):
                given = self._inputs.given
                sheet = Spreadsheet(file, table, self._earlier_folder, self.record, given)
                self._notes += sheet.add_to_record(self._gives_decisions(self.results.given))
            else:
                self.record.add_file(decisions_in(table, self.first), file, self._inputs.given)
        except UserError as error:
            raise UserError(f"decisions={file}: {error}") from None

    def _edits(self, file: Path) -> Edits:
        """Find how the table that `images=` names differs from what we wrote."""
        if version := edits.as_written(file):
            return Edits([version], [], [])
        table = read_table(file)
        if not is_table_of_labels(table):
            return Edits([], [], [])
        # As in any input, a row without a label is skipped.
        labels = {path: found - {""} for path, found in labels_in(table, self.first).items()}
        return edits_in(labels, edits.possible_sources(file, file.parent), self.first)

    def _with_kept(self, given: Listing) -> Listing:
        """Mark the images whose label the user has checked, so that no other is suggested."""
        decided = in_force(self.record.decisions(), self.first.images)
        checked = {(entry.path, row.label) for entry, row in decided.items()}
        if not checked and not any(entry.kept for entry in given.entries):
            return given  # Unchanged, it keeps the digests that it has cached. A copy would not.
        entries = []
        for entry in given.entries:
            is_checked = (entry.path, entry.label) in checked
            if entry.kept != is_checked:
                entry = entry._replace(kept=is_checked)
            entries.append(entry)
        return replace(given, entries=entries)

    def _gives_decisions(self, table: Path) -> bool:
        """Whether `decisions=` names this table."""
        return self._decisions_file is not None and self._decisions_file.samefile(table)

    def check_clear(self) -> None:
        """Stop if a relabel is stranded, or if the input table has edits that are not recorded."""
        if stranded := self.record.stranded():
            raise UserError(
                f"{self._earlier_folder / FILE} {unclear_relabels(stranded)} Finish the renaming, "
                f"or delete those rows, or {AGAIN}"
            )
        table = self.results.given
        if self._gives_decisions(table):
            return
        try:
            self._given_edits.check_none_doubled()
        except UserError as error:
            raise UserError(f"{table}: {error}") from None
        pending = [row for row in self._given_edits.sure if self.record.would_change(row)]
        if pending:
            raise UserError(
                f"{table} has changed labels or removed rows that are not in the record: "
                f"{len(pending):,}, such as '{brief(pending[0].path)}'. To apply them, add "
                f"decisions={shlex.quote(str(table))}. To go without them, give "
                f"images={shlex.quote(str(self.results.source))}."
            )

    @cached_property
    def _written(self) -> dict[str, str]:
        """The digest of each table as its job left it, by its path."""
        return written_tables()

    def _may_be_edited(self, table: Path) -> bool:
        """Whether the table exists, and neither its job's digest nor our notes vouch for it."""
        if not table.is_file():
            return False
        if str(table) in self._written:
            return self._written[str(table)] != files.file_digest(table)
        return not edits.is_noted(table)

    def is_due(self, *tables: str) -> bool:
        """Whether the job that writes these tables must run, even if its arguments are unchanged.

        It must if there are new decisions, since the record is only saved when a job starts. It
        also must if the user has edited one of the tables, which is then no longer the job's
        result.
        """
        edited = (self._may_be_edited(self.results.folder / name) for name in tables)
        return self.record.has_news or any(edited)

    def claim(self, outputs: Collection[Path] = ()) -> None:
        """Save the decisions and any edited tables, before the jobs overwrite `outputs`."""
        folder = self.results.folder
        is_curating = folder / "curated.csv" in outputs
        is_inherited = self._earlier_folder != folder
        # The log says which images each class had, by which renamed classes are found.
        class_log = self.record.log
        class_log.save_states(folder)
        # A command that only looks, such as `difficulty` without `decisions=`, leaves record.csv.
        if self.record.has_news or is_inherited or is_curating:
            self._save_record()
            class_log.save_record_state(folder, self.record.stranded_states())
        elif not class_log.of_record:  # The record, if there is one, is of an earlier release.
            class_log.save_record_state(folder, stranded={})
        self._move_aside([file for file in outputs if file.parent == folder])
        is_input_our_table = self.results.origin and self.results.given.parent == folder.resolve()
        if is_input_our_table:
            edits.note_edit(self.results.given)
        # source.json comes last, as it marks the new rows as applied. If the command stops before
        # that, the user can give them again.
        owner = self.results.owner(self.first, self._earlier_folder)
        owner["columns"] = self._inputs.columns
        owner["class_folder"] = self._inputs.class_folder
        owner["taken"] = sorted(self.record.intake.timed)
        owner["typed"] = self.record.intake.typed
        self.results.claim(owner)

    def _save_record(self) -> None:
        file = self.results.folder / FILE
        rows = self.record.decisions()
        if not file.exists():
            if rows:
                write_rows(file, Decision._fields, rows)
        elif rows != self.record.stored:
            edits.keep_copy(file)
            write_rows(file, Decision._fields, rows)

    def _move_aside(self, outputs: list[Path]) -> None:
        """Keep a copy of each table among the outputs that is not as its job left it."""
        unknown = []
        for table in outputs:
            if table.suffix != ".csv" or not self._may_be_edited(table):
                continue
            copy = edits.keep_copy(table)
            has_labels = table.name in TABLES
            if has_labels:
                edits.note_edit(table)
            if str(table) in self._written or (has_labels and edits.has_notes(table)):
                can_be_given = has_labels and not self._gives_decisions(table)
                self._notes.append(edits.moved_message(table, copy, can_be_given))
            else:  # As with the tables of an earlier release.
                unknown.append(table.name)
        place = self.results.folder / edits.COPIES
        self._notes += naming(f"Copied to {place}, in case you have edited them", unknown)

    def summary(self) -> list[str]:
        """Return the lines about the decisions that a command prints as it starts."""
        return [*self.record.summary(), *self._notes]
