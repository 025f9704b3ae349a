"""Recognise an input's layout, and check each file that it names."""

import json
import shlex
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from learnorder.core import files
from learnorder.core.memo import keep
from learnorder.core.progress import Progress
from learnorder.errors import UserError
from learnorder.own.ingest import annotated
from learnorder.own.ingest.arrays import list_arrays
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.columns import Given, fit
from learnorder.own.ingest.decode import ROW, container, inspect
from learnorder.own.ingest.entries import (
    MAX_PIXELS,
    Entry,
    Found,
    check_readable,
    is_clutter,
    looks_like_image,
)
from learnorder.own.ingest.folder import LAYOUTS, list_folder
from learnorder.own.ingest.labels import one_spelling, without_blanks
from learnorder.own.ingest.listing import Listing
from learnorder.own.ingest.masks import without_masks
from learnorder.own.ingest.nesting import with_classes
from learnorder.own.ingest.opening import Unreadable
from learnorder.own.ingest.paths import with_bytes
from learnorder.own.ingest.result_folder import origin
from learnorder.own.ingest.scale import Span, common_scale, ends
from learnorder.own.ingest.table import list_table, of_table, unescaped

LISTS = (".csv", ".tsv", ".jsonl", ".npz")
ADVICE = {
    ".zip .tar .tgz .gz .bz2 .xz .7z .rar .zst": (
        "is an archive. Unpack it, and give the folder or the table that it holds."
    ),
    ".json": (
        "is a JSON file. In Label Studio, export the project as CSV, put that file in the folder "
        "of the images, and give it. From another tool, write a CSV file of paths and labels."
    ),
    ".xlsx .xls .ods .numbers": "is a workbook. Save its table as 'CSV UTF-8', and give that.",
    ".parquet .arrow .h5 .hdf5 .npy .mat .pkl .pt .tfrecord": (
        "has a format that is not read. Write the images into a folder for each class, or use "
        "numpy.savez(file, images=..., labels=...)."
    ),
}


def survey(
    source: Path, memos: Path, columns: Given | None = None, class_folder: str | None = None
) -> Listing:
    """A file is read again only if its size or its times change."""
    memo = memos / f"{files.digest(['spans', str(source.resolve())])}.json"
    known = files.read_json(memo)["files"] if memo.exists() and not files.is_damaged(memo) else {}
    try:
        found = _recognise(source, columns or {})
        if found.layout in LAYOUTS:
            images = without_masks(found.entries, source)
            found = found._replace(entries=with_classes(images, source, class_folder))
        root, entries = found.root.resolve(), sorted(one_spelling(found.entries), key=_place)
        names = list(dict.fromkeys(entry.path for entry in entries if not entry.fault))
        seen, progress = {}, Progress("checking files", len(names), "file", every=5)
        for number, name in enumerate(names, start=1):
            seen[name] = _examine(root, name, known.get(name))
            progress.update(number)
        scales = _scales([facts[4] for facts in seen.values() if facts[4]])
        entries = [e if e.fault else _examined(e, seen[e.path], scales) for e in entries]
        check_readable(entries)
    except UserError as error:
        raise UserError(f"images={source}: {error}{_hint(source)}") from None
    if seen != known:
        keep(memo, json.dumps({"format": files.FORMAT, "files": seen}))
    depth = [
        "Values that are no plain bytes are scaled from {:g} (black) to {:g} (white).".format(*each)
        for each in map(ends, scales.values())
    ]
    return Listing(root, entries, found.layout, [*found.notes, *depth])


def _recognise(source: Path, given: Given) -> Found:
    if source.is_dir():
        for reader in (annotated.tiny_imagenet, annotated.kaggle_imagenet, annotated.with_tables):
            if found := reader(source, given):
                return found
        unused = ["columns= is not used, since no table is read."] if given else []
        return list_folder(source)._replace(notes=unused)
    if advice := _advice(source):
        raise UserError(f"It {advice}")
    if looks_like_image(source.name):
        raise UserError("It is a single image. Give the folder that holds the class folders.")
    is_array = source.suffix.lower() == ".npz"
    if not is_array and (record := origin(source)):
        return _own_table(source, Path(record["root"]), given)
    found = list_arrays(source) if is_array else list_table(source, given)
    return found._replace(entries=without_blanks(found.entries))


def _own_table(path: Path, root: Path, given: Given) -> Found:
    """Its cells are exact, and its paths become those that the first input had."""
    if not root.is_dir():
        raise UserError(f"Its images were in '{root}', which is gone. Start from their new place.")
    table = unescaped(read_csv(path, partial(fit, given={}), exact=True))
    found = of_table(table, path, root, {k: v for k, v in given.items() if v in table.header})
    entries = [
        e._replace(path=e.path.removeprefix(f"{root}/"), label=with_bytes(e.label))
        for e in found.entries
    ]
    return Found(f"one of learnorder's tables, of the images in '{root}'", root, entries)


def _advice(path: Path) -> str:
    return next(
        (text for kinds, text in ADVICE.items() if path.suffix.lower() in kinds.split()), ""
    )


def _hint(source: Path) -> str:
    """A folder that cannot be read may hold the file that the user should give."""
    inside = sorted(p for p in source.glob("*.*") if p.is_file() and not is_clutter(p.name))
    inside.sort(key=lambda path: "submission" in path.name or "test" in path.name)
    for path in inside:
        if path.suffix.lower() in LISTS and path.name not in annotated.TABLES:
            return f" If '{path.name}' has the labels, give images={shlex.quote(str(path))}."
    return next((f" '{path.name}' {_advice(path)}" for path in inside if _advice(path)), "")


def _place(entry: Entry) -> tuple[list[str], Entry]:
    row = ROW.fullmatch(entry.path)
    return (f"{row[1]}#{row[2]}/{row[3]:0>9}" if row else entry.path).split("/"), entry


def _examine(root: Path, name: str, known: list[Any] | None) -> list[Any]:
    """The file's state on disk, then its fault, digest, side and span."""
    path = root / name
    try:
        stat = container(path).stat()
        state = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    except (OSError, ValueError):
        state = ""
    if state and known and known[0] == state:
        return known
    try:
        return [state, "", *inspect(path)]
    except Unreadable as fault:
        return ["", str(fault), "", 0, None]
    except Image.DecompressionBombError:
        raise UserError(
            f"'{name}' has more than {MAX_PIXELS // 10**6} megapixels, which is the limit. "
            "Shrink it or move it away."
        ) from None


def _scales(spans: list[Span]) -> dict[type, str]:
    """One for all whole numbers, and one for all floats."""
    kinds = {kind: [span for span in spans if type(span[0]) is kind] for kind in (int, float)}
    return {kind: common_scale(same) for kind, same in kinds.items() if same}


def _examined(entry: Entry, facts: list[Any], scales: dict[type, str]) -> Entry:
    _, fault, digest, side, span = facts
    scale = scales[type(span[0])] if span else ""
    return entry._replace(fault=fault, digest=digest + scale, side=side)
