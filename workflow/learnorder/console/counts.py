"""One sentence on each table about a user's own images, for the end of a command.

`console.result` prints them. The tables are those under results/own/. A row of duplicates.csv is an
image, with the number of its `set` of copies. A row of near_duplicates.csv is a pair of images.
"""

import csv
from collections.abc import Callable
from pathlib import Path

Row = dict[str, str]


def summary(table: Path) -> str:
    """Return a sentence with the table's main counts, or "" if this file has none."""
    describe = _BY_FILE_NAME.get(table.name)
    if not describe:
        return ""
    with table.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        return describe(list(csv.DictReader(file)))


def _distinct(rows: list[Row], column: str) -> int:
    return len({row[column] for row in rows})


def _scored(rows: list[Row]) -> str:
    doubted = sum(bool(row["suggested_label"]) for row in rows)
    return (
        f"Scored: {len(rows):,} images in {_distinct(rows, 'label'):,} classes, "
        f"{doubted:,} with another label suggested."
    )


def _exact_copies(rows: list[Row]) -> str:
    members = f", with {len(rows):,} images" if rows else ""
    return f"Sets of exact copies: {_distinct(rows, 'set'):,}{members}."


def _near_copies(rows: list[Row]) -> str:
    only_similar = sum(row["kind"] == "similar" for row in rows)
    across_splits = sum(row["same_split"] == "false" for row in rows)
    across_labels = sum(row["same_label"] == "false" for row in rows)
    return (
        f"Pairs of near-duplicates: {len(rows):,}, of which {only_similar:,} only look alike, "
        f"{across_splits:,} lie across splits and {across_labels:,} differ in label."
    )


def _curated(rows: list[Row]) -> str:
    return f"Curated: {len(rows):,} images in {_distinct(rows, 'label'):,} classes."


def _skipped(rows: list[Row]) -> str:
    return f"Skipped files: {len(rows):,}." if rows else ""


_BY_FILE_NAME: dict[str, Callable[[list[Row]], str]] = {
    "difficulty.csv": _scored,
    "duplicates.csv": _exact_copies,
    "near_duplicates.csv": _near_copies,
    "curated.csv": _curated,
    "skipped.csv": _skipped,
}
