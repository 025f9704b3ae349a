"""Recognise an input's layout, and check each file that it names."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image
from tqdm import tqdm

from learnorder.core import files
from learnorder.core.launch import cores
from learnorder.core.memo import keep
from learnorder.core.progress import in_threads
from learnorder.errors import UserError
from learnorder.own.ingest import annotated, unread
from learnorder.own.ingest.archives import list_archives, unpacked_samples
from learnorder.own.ingest.arrays import list_arrays
from learnorder.own.ingest.cells import read_csv
from learnorder.own.ingest.columns import Given, fit
from learnorder.own.ingest.containers import ARCHIVES, ROW, container
from learnorder.own.ingest.decode import inspect
from learnorder.own.ingest.entries import (
    MAX_PIXELS,
    Entry,
    Found,
    check_readable,
    looks_like_image,
    without_eval,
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
from learnorder.own.ingest.tree import list_files, walk

FEW = 10  # Fewer loose images than this, beside archives, only illustrate the data set.


def survey(
    source: Path,
    memos: Path,
    columns: Given | None = None,
    class_folder: str | None = None,
    afresh: bool = True,
) -> Listing:
    """A file is read again only if its size or its times change.

    A cluster's job does not look `afresh`: it takes the files as the command has just seen them.
    """
    memo = memos / f"{files.digest(['spans', str(source.resolve())])}.json"
    known = files.read_json(memo)["files"] if memo.exists() and not files.is_damaged(memo) else {}
    try:
        found = _recognise(source, columns or {})
        found = _with_classes(found, class_folder) if found.layout in LAYOUTS else found
        root = found.root.resolve()
        entries = sorted(one_spelling(without_eval(found.entries)), key=_place)
        names = list(dict.fromkeys(entry.path for entry in entries if not entry.fault))
        seen = {name: known[name] for name in names if _is_known(root, name, known, afresh)}
        new = [name for name in names if name not in seen]
        examined = in_threads(partial(_examine, root), new, "checking files", min(cores(), 8))
        # No job runs yet, so nothing else shows that this is under way.
        shown = tqdm(examined, "checking files", len(new), leave=False, disable=None, delay=2)
        seen |= zip(new, shown, strict=True)
        scales = _scales([facts[4] for facts in seen.values() if facts[4]])
        entries = [e if e.fault else _examined(e, seen[e.path], scales) for e in entries]
        check_readable(entries)
    except UserError as error:
        hint = "" if "which is the limit" in str(error) else unread.hint(source)
        raise UserError(f"images={source}: {error}{hint}") from None
    if seen != known:
        keep(memo, json.dumps({"format": files.FORMAT, "files": seen}))
    depth = [
        "Values that are no plain bytes are scaled from {:g} (black) to {:g} (white).".format(*each)
        for each in map(ends, scales.values())
    ]
    return Listing(root, entries, found.layout, [*found.notes, *depth])


def _recognise(source: Path, given: Given) -> Found:
    if source.is_dir():
        return _of_folder(source, given)
    if advice := unread.advice(source):
        raise UserError(f"It {advice}")
    if looks_like_image(source.name):
        raise UserError("It is a single image. Give the folder that holds the class folders.")
    if source.suffix.lower() in ARCHIVES:
        return list_archives(source.parent, [source.name])
    is_array = source.suffix.lower() == ".npz"
    if not is_array and (record := origin(source)):
        return _own_table(source, Path(record["root"]), given)
    found = list_arrays(source) if is_array else list_table(source, given)
    return found._replace(entries=without_blanks(found.entries))


def _of_folder(root: Path, given: Given) -> Found:
    if found := annotated.tiny_imagenet(root) or annotated.kaggle_imagenet(root):
        return found
    paths = sorted(list_files(tree := walk(root)))
    if found := annotated.with_tables(root, tree, given) or unpacked_samples(root, paths):
        return found
    loose = [path.rpartition("/")[0] for path in paths if looks_like_image(path)]
    if len(loose) < FEW and len(set(loose)) < 2:
        if shards := [path for path in paths if path.lower().endswith(".parquet")]:
            return annotated.parquet_shards(root, shards, given)
        if archives := [path for path in paths if path.lower().endswith(ARCHIVES)]:
            return list_archives(root, archives)
    unread.refuse(tree)
    unused = ["columns= is not used, since no table is read."] if given else []
    return list_folder(root, tree)._replace(notes=unused)


def _with_classes(found: Found, class_folder: str | None) -> Found:
    def place(path: str) -> str:
        return found.places.get(path, path)

    images = without_masks(found.entries, lambda path: found.root / place(path))
    entries = with_classes(images, found.root, class_folder)
    return found._replace(entries=[entry._replace(path=place(entry.path)) for entry in entries])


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


def _place(entry: Entry) -> tuple[list[str], Entry]:
    row = ROW.fullmatch(entry.path)
    return (f"{row[1]}#{row[2]}/{row[3]:0>9}" if row else entry.path).split("/"), entry


def _state(path: Path) -> str:
    try:
        stat = container(path).stat()
    except (OSError, ValueError):
        return ""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _is_known(root: Path, name: str, known: dict[str, Any], afresh: bool) -> bool:
    state = known.get(name, [""])[0]
    return bool(state) and (not afresh or state == _state(root / name))


def _examine(root: Path, name: str) -> list[Any]:
    """The file's state on disk, then its fault, digest, side and span."""
    try:
        return [_state(root / name), "", *inspect(root / name)]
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
