"""Read what `images=` names and, if that is one of our own tables, the first input behind it.

With `images=results/own/pets/curated.csv`, the first input is the folder pets/. The source.json
beside the table, here called its `origin`, says where that is and how it was read. Both listings
are needed: `difficulty` scores the table's rows, but decisions are about the first input.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.curate.edits import Version
from learnorder.own.curate.from_table import InputPaths
from learnorder.own.curate.identity import HASH_PART
from learnorder.own.ingest.containers import ROW
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.result_folder import Owner, ResultFolder
from learnorder.own.ingest.survey import survey
from learnorder.settings.own import OwnSettings


class Inputs(NamedTuple):
    given: Listing  # What `images=` names.
    first: Listing  # The first input (see `history`). It is `given`, unless that is our table.
    # How the first input is read.
    columns: dict[str, str]
    class_folder: str | None


def read_inputs(
    results: ResultFolder, images: Path, settings: OwnSettings, memo: Memo, afresh: bool
) -> Inputs:
    """List both inputs. With `afresh`, look whether a file has changed since the last command."""
    columns = settings.columns.model_dump(exclude_none=True)
    given = survey(images, memo, columns, settings.class_folder, afresh)
    if results.origin is None:
        return Inputs(given, given, columns, settings.class_folder)

    columns = results.origin.get("columns", columns)
    class_folder = results.origin.get("class_folder", settings.class_folder)
    try:
        first = _read_first(results.origin, columns, class_folder, memo)
    except UserError as error:
        raise UserError(
            f"{results.given} stands for '{results.source}', which must be read too. {error} "
            "Run curate once with that input as images=. Your decisions are kept."
        ) from None
    # Spell the table's paths as the first input does, so that the two can be matched by path.
    paths = InputPaths(first)
    entries = []
    for entry in given.entries:
        whole_path = str(given.root / entry.path)
        entries.append(entry._replace(path=paths.as_listed(whole_path)))
    given = replace(given, root=first.root, entries=entries)
    return Inputs(given, _overlaid(first, given), columns, class_folder)


def _read_first(
    origin: Owner, columns: dict[str, str], class_folder: str | None, memo: Memo
) -> Listing:
    source = Path(origin["path"])
    if not source.exists():
        raise UserError("It is gone.")
    first = survey(source, memo, columns, class_folder)
    # Release 0.1.0 did not store the columns, so only the content shows that they are right.
    may_be_misread = "columns" not in origin and source.is_file()
    if may_be_misread and first.content() != origin["content"]:
        raise UserError("It has changed, or needs its columns=.")
    return first


def _overlaid(first: Listing, table: Listing) -> Listing:
    """Return the first input with the splits, groups and further rows that the table gives it.

    These hold while the table is the input, since no decision can express them.
    """
    places = {(entry.path, entry.split, entry.group) for entry in first.images}
    changed = {}  # The table's rows that are new, or have another split or group. By path.
    for entry in table.images:
        if (entry.path, entry.split, entry.group) not in places:
            changed[entry.path] = entry
    readable = {entry.path for entry in first.images}
    entries = []
    for entry in first.entries:
        if entry.path not in changed:
            entries.append(entry)
        elif entry.path in readable:
            row = changed[entry.path]
            entries.append(entry._replace(split=row.split, group=row.group))
    entries += [entry for path, entry in changed.items() if path not in readable]
    # Two rows with one path may have become equal, and then count once.
    return replace(first, entries=list(dict.fromkeys(entries)))


def check_rows(table: Path, version: Version, listing: Listing) -> None:
    """Stop if the table names an array's rows by numbers that now belong to other images.

    A path such as `images.npz#x/17` means another image once an earlier row has been deleted.
    """
    numbered = [row for row in version.rows if ROW.fullmatch(row.path)]
    if not numbered:
        return
    paths = InputPaths(listing)
    digests = {entry.path: entry.digest for entry in listing.images}
    for row in numbered:
        digest_today = digests.get(paths.as_listed(row.path), "")
        if not digest_today.startswith(row.identity[HASH_PART]):
            raise UserError(
                f"{table} is out of date, since '{row.path}' is no longer the same image. Run "
                "curate with the first input as images=. Your decisions follow their images."
            )
