"""Take the splits of class folders from lists such as `train.txt` that lie beside them.

layouts.py calls this after folder.py has labelled the images by their folders. Those labels stay.
`lists` gives each list's split by its file name, as in {"val_list.txt": "val"}, and `rows` are the
entries that the lists hold. An entry with a `fault` is skipped, for that reason.
"""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from learnorder.errors import UserError
from learnorder.own.ingest.cells import plain, read_lines
from learnorder.own.ingest.columns import header_score
from learnorder.own.ingest.entries import NO_FILE, SPLITS, Entry, Explained, Found, PastLimit
from learnorder.own.ingest.labels import is_renaming
from learnorder.own.ingest.paths import inside, located
from learnorder.own.ingest.table import list_table
from learnorder.own.ingest.tree import Tree

LIST = re.compile(rf"(?P<split>{'|'.join(SPLITS)})([_-]?(list|files|images|set))?\.(txt|csv|tsv)")


def find_lists(tree: Tree) -> dict[str, str]:
    """Return the split of each top-level file with a name such as `train.txt` or `val_list.txt`."""
    found = {}
    for name, inner in tree.items():
        named = LIST.fullmatch(name.lower())
        is_readable_file = inner == ""  # A tree maps a folder to a tree, and a file to "".
        if named and is_readable_file:
            found[name] = SPLITS[named["split"]]
    return found


def with_listed_splits(found: Found, lists: dict[str, str]) -> Found:
    """Give each image of the class folders the split of the list that names it.

    If any list names none of the images, all lists are ignored, and the summary warns of them. An
    empty list of a held-out split is allowed. An image in no list is skipped if there is a list for
    train, and is a training image otherwise.
    """
    images = {entry.path: entry for entry in found.entries if not entry.fault}
    rows = {name: _read_list(found.root, name) for name in lists}
    needed = [rows[name] for name, split in lists.items() if rows[name] or split == "train"]
    if not needed or not all(_names_any(listed, images) for listed in needed):
        return found
    _check_labels(rows, images)

    entries = [entry for entry in found.entries if entry.fault and entry.path not in lists]
    skipped = {entry.path for entry in entries}
    for name, split in lists.items():
        for row in rows[name]:
            if row.path in images:
                image = images[row.path]
                entries.append(image._replace(split=row.split or split, group=row.group))
            elif row.path not in skipped:
                entries.append(Entry(row.path, split=split, fault=row.fault or NO_FILE))
    named = {entry.path for entry in entries}
    rest = [entry for path, entry in images.items() if path not in named]
    if "train" in lists.values():
        entries += [Entry(entry.path, fault="no list of a split names it") for entry in rest]
    else:
        entries += [entry._replace(split="train") for entry in rest]
    layout = f"{found.layout}, with the splits in {', '.join(lists)}"
    return found._replace(layout=layout, entries=entries, used=list(lists))


def _names_any(rows: list[Entry], images: dict[str, Entry]) -> bool:
    return any(row.path in images for row in rows)


def _read_list(root: Path, name: str) -> list[Entry]:
    """Read a table of paths and labels, or else one path or id on each line."""
    try:
        rows = list_table(root / name, {}, is_part=True).entries
    except PastLimit:  # Any other `UserError` only shows that the file is no table.
        raise
    except UserError:
        rows = [Entry(line.strip()) for line in read_lines(root / name) if line.strip()]
        if rows and header_score({plain(rows[0].path)}, {}):  # A header, such as `filename`.
            del rows[0]
        with suppress(UserError):  # An id fits two files, so the list names none and is not used.
            rows = located(rows, root, name)
    return [row._replace(path=inside(root, row.path)) for row in rows]


def _check_labels(rows: dict[str, list[Entry]], images: dict[str, Entry]) -> None:
    """Make sure that the lists sort the images into classes as the folders do, under any names."""
    for name, listed in rows.items():
        examples = defaultdict(list)  # The paths, by the list's label and the folder's.
        for row in listed:
            if row.label and row.path in images:
                examples[row.label, images[row.path].label].append(row.path)
        listed_labels = {label for label, _ in examples}
        if len(listed_labels) > 1 and not is_renaming(examples):
            # The rarest pair of labels is the likeliest to be the mistake.
            label, folder = min(examples, key=lambda pair: len(examples[pair]))
            example = examples[label, folder][0]
            raise Explained(
                f"'{name}' and the class folders disagree, as about '{example}', "
                f"which it labels '{label}'. For the folders' labels, leave only the paths in "
                "the lists. For the lists' labels, give one table with a path, a label and a split."
            )
