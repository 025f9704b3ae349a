"""List an input, and check each file that it names. This is where reading an input starts.

It runs while a command is planned, before any job. `recognise` works out the layout, and gives an
entry for each file or row. `gather_facts` hashes and measures each image. Both are slow for a large
input, so the last listing is reused while no file has changed (see remembered.py).
"""

from pathlib import Path

from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.ingest import unread
from learnorder.own.ingest.columns import ColumnNames
from learnorder.own.ingest.containers import ROW
from learnorder.own.ingest.entries import Entry, Explained, Found, check_readable, without_eval
from learnorder.own.ingest.facts import Facts, gather_facts
from learnorder.own.ingest.labels import one_spelling
from learnorder.own.ingest.layouts import recognise
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.remembered import ListingMemo
from learnorder.own.ingest.scale import common_scale, ends
from learnorder.own.ingest.unlabelled import find_images
from learnorder.reporting.text import naming


def survey(
    source: Path,
    memo: Memo,
    columns: ColumnNames | None = None,
    class_folder: str | None = None,
    afresh: bool = True,
    setting: str = "images=",
) -> Listing:
    """List every file or row of an input, with its label and digest or the reason to skip it.

    Args:
        source: A folder, a table or a container.
        memo: Keeps what is learnt about the files, for later commands.
        columns: The setting `columns`.
        class_folder: The setting `class_folder`.
        afresh: Check whether any file has changed. A cluster job skips that, and relies on the
            check that the submitting command has just made.
        setting: The text that precedes `source` in an error message.

    Raises:
        UserError: If the layout is unknown or ambiguous, or has too few readable images.
    """
    try:
        return _labelled_listing(source, memo, columns or {}, class_folder, afresh)
    except Explained as error:  # It says what to do. Other errors get a hint at the labels' place.
        raise UserError(f"{setting}{source}: {error}") from None
    except UserError as error:
        raise UserError(f"{setting}{source}: {error}{unread.hint(source)}") from None


def _labelled_listing(
    source: Path, memo: Memo, columns: ColumnNames, class_folder: str | None, afresh: bool
) -> Listing:
    last_listing = ListingMemo(source, memo, columns, class_folder)
    if listing := last_listing.recall(afresh):
        return listing

    found = recognise(source, columns, class_folder, memo)
    entries = without_eval(found.entries)  # The split `eval` becomes test or val.
    entries = one_spelling(entries)  # Labels such as "1" and "1.0" become one.
    found = found._replace(entries=_in_order(entries))
    facts = gather_facts(source, found, memo, afresh)
    listing = _with_facts(found, facts)
    check_readable(listing.entries)

    if afresh and found.can_be_remembered:
        last_listing.remember(listing, facts)
    elif afresh:
        last_listing.forget()
    return listing


def survey_unlabelled(source: Path, memo: Memo, columns: ColumnNames, afresh: bool) -> Listing:
    """Like `survey`, for images that need no labels. Any labels in the input are ignored."""
    try:
        found = find_images(source, columns, memo)
        found = found._replace(entries=_in_order(found.entries))
        listing = _with_facts(found, gather_facts(source, found, memo, afresh))
    except UserError as error:
        raise UserError(f"images={source}: {error}") from None
    if not listing.images:
        message = f"images={source}: No image was found."
        if listing.entries:
            first = listing.entries[0]
            message += f" '{first.path}' is skipped: {first.fault}."
        raise UserError(message)
    return listing


def _in_order(entries: list[Entry]) -> list[Entry]:
    """Sort the entries by their paths, and a container's rows by their numbers."""

    def sort_key(entry: Entry) -> tuple[list[str], Entry]:
        path = entry.path
        row = ROW.fullmatch(path) if "#" in path else None
        if row:
            file, column, number = row.groups()
            path = f"{file}#{column}/{number:0>9}"
        return path.split("/"), entry

    return sorted(entries, key=sort_key)


def _with_facts(found: Found, facts: dict[str, Facts]) -> Listing:
    """Give each entry its file's digest, or the reason why that file cannot be read.

    An image with deep values, such as 16-bit ones, has a `span`: its lowest and highest value. Its
    digest ends with the scale that brings it to 8 bits, as its pixels depend on that (see
    scale.py).
    """
    scales = _scales(facts)
    entries = []
    for entry in found.entries:
        if not entry.fault:
            known = facts[entry.path]
            scale = scales[type(known.span.low)] if known.span else ""
            entry = entry._replace(fault=known.fault, digest=known.digest + scale, side=known.side)
        entries.append(entry)
    notes = [*found.notes, *map(_scale_note, scales.values())]
    with_frames = [image for image, known in facts.items() if known.has_further_frames]
    notes += naming("Warning: files of which only the first frame or page is read", with_frames)
    return Listing(found.root.resolve(), entries, found.layout, notes)


def _scales(facts: dict[str, Facts]) -> dict[type, str]:
    """Return the scales to 8 bits: one for all deep integer images, one for all float images."""
    spans = [each.span for each in facts.values() if each.span]
    scales: dict[type, str] = {}
    for number in (int, float):
        alike = [span for span in spans if type(span.low) is number]
        if alike:
            scales[number] = common_scale(alike)
    return scales


def _scale_note(scale: str) -> str:
    black, white = ends(scale)
    return f"Values that are no plain bytes are scaled from {black:g} (black) to {white:g} (white)."
