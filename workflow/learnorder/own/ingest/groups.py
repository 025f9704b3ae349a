"""Groups of images, such as patients, which stay on one side of every split.

A layout's reader copies each entry's `group` from the input. layouts.py then passes what it has
`Found` through the two functions here, which clear false groups and add missing ones. Each adds a
note for the summary that a command prints.
"""

import re
from collections import defaultdict

from learnorder.own.ingest.entries import Entry, Found
from learnorder.own.ingest.labels import MISSING, NEGATIVE
from learnorder.reporting.text import naming

# How people, Python, Stata and databases write "not known", in addition to `MISSING`.
NO_GROUP = re.compile(r"none|nil|unknown|missing|n\.a\.?|nat|\\n|\.|[-\u2013\u2014]+|", re.I)
MINUS_ONE = re.compile(r"-1([.,]0+)?")
ROBOFLOW_VERSION = re.compile(r"(?:.*[/#])?(?P<photograph>[^/#]+?)\.rf\.[0-9a-zA-Z]+[^/]*")


def without_blank_groups(found: Found) -> Found:
    """Clear each group such as `NA`, which only says that an image has none."""
    names = {entry.group for entry in found.entries} - {""}
    blanks = {name for name in names if _is_blank(name.strip())}
    negative = set(filter(NEGATIVE.fullmatch, names))
    if all(map(MINUS_ONE.fullmatch, negative)):  # -1 means none, if it is the only negative group.
        blanks |= negative
    entries = [
        entry._replace(group="") if entry.group in blanks else entry for entry in found.entries
    ]
    notes = naming("Values that stand for no group", sorted(blanks))
    return found._replace(entries=entries, notes=[*found.notes, *notes])


def _is_blank(name: str) -> bool:
    return bool(MISSING.fullmatch(name) or NO_GROUP.fullmatch(name))


def with_roboflow_groups(found: Found) -> Found:
    """Group the augmented versions of one photograph, which Roboflow names `NAME.rf.HASH.jpg`.

    Two classes may have photographs of the same name, so the group's name includes the label. If
    the user has given a version a group, it keeps it, and the versions with no group join it.
    """
    versions = defaultdict(list)
    for entry in found.entries:
        if ".rf." not in entry.path:
            continue
        if version := ROBOFLOW_VERSION.fullmatch(entry.path):
            versions[f"{entry.label}/{version['photograph']}"].append(entry)
    groups: dict[Entry, str] = {}
    for photograph, same in versions.items():
        files = {entry.path for entry in same if not entry.fault}
        if len(files) > 1:  # A single version needs no group.
            users_groups = [entry.group for entry in same if entry.group]
            group = min(users_groups, default=photograph)
            groups |= {entry: group for entry in same if not entry.group}
    if not groups:
        return found
    entries = [entry._replace(group=groups.get(entry, entry.group)) for entry in found.entries]
    note = "Roboflow's versions of one photograph, named alike before '.rf.', are one group."
    return found._replace(entries=entries, notes=[*found.notes, note])
