"""Find labels that are one class in two spellings, and labels that stand for no class.

`one_spelling` is applied to every layout, but `without_blanks` not to class folders, where a folder
`NA` is always a class. An entry is skipped by giving it a `fault`. The split "" means no split.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection

from learnorder.errors import UserError
from learnorder.own.ingest.entries import Entry

NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?")
NEGATIVE = re.compile(r"-\d.*")
WHOLE_NUMBER = re.compile(r"\+?(?P<digits>-?\d+)([.,]0+)?")
SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]+)?[eE]\+0[0-9]")  # As `numpy.savetxt` writes a number.
# How R, pandas, databases and spreadsheets write a missing value.
MISSING = re.compile(r"#?n/?a|<na>|nan|null|\?|#[a-z/0]+[!?]", re.IGNORECASE)


def _canonical(name: str) -> str:
    """Return the canonical spelling of a label or group.

    macOS stores an accent apart from its letter, and 1 may be written as 1.0 or 1.0e+00.
    """
    number = unicodedata.normalize("NFKC", name).replace("\N{MINUS SIGN}", "-")
    if SCIENTIFIC.fullmatch(number):
        return str(float(number)).removesuffix(".0")
    if whole := WHOLE_NUMBER.fullmatch(number):
        return whole["digits"]
    return unicodedata.normalize("NFC", name)


def one_spelling(entries: list[Entry]) -> list[Entry]:
    """Give one spelling to each label or group that occurs in several. Drop repeated entries."""
    labels = _respellings({entry.label for entry in entries})
    groups = _respellings({entry.group for entry in entries})
    respelt = []
    for entry in entries:
        if entry.label in labels:
            entry = entry._replace(label=labels[entry.label])
        if entry.group in groups:
            entry = entry._replace(group=groups[entry.group])
        respelt.append(entry)
    return list(dict.fromkeys(respelt))


def _respellings(names: set[str]) -> dict[str, str]:
    """Return the canonical spelling of each name that also occurs in another spelling.

    So "1.0" becomes "1" beside "1", and stays as the user wrote it otherwise.
    """
    spellings = defaultdict(list)
    for name in names:
        spellings[_canonical(name)].append(name)
    respellings: dict[str, str] = {}
    for canonical, same in spellings.items():
        if len(same) > 1:
            respellings |= dict.fromkeys(same, canonical)
    return respellings


def is_renaming(pairs: Collection[tuple[str, str]]) -> bool:
    """Whether these distinct (old, new) pairs of labels form a one-to-one mapping."""
    old_names = {old for old, _ in pairs}
    new_names = {new for _, new in pairs}
    return len(old_names) == len(new_names) == len(pairs)


def without_blanks(entries: list[Entry]) -> list[Entry]:
    """Skip the rows of a table or an array whose label, such as -1 or NA, stands for no label."""
    with_label = [entry for entry in entries if entry.label]
    canonical = {label: _canonical(label) for label in {entry.label for entry in with_label}}

    # A held-out split in which every label is -1 is one whose labels are withheld.
    labelled_splits = {"", "train"}
    labelled_splits |= {entry.split for entry in with_label if canonical[entry.label] != "-1"}
    labels = {canonical[entry.label] for entry in with_label if entry.split in labelled_splits}
    blanks = _blank_labels(labels)

    checked = []
    for entry in entries:
        if entry.label and (entry.split not in labelled_splits or canonical[entry.label] in blanks):
            fault = f"its label, {entry.label}, stands for no label"
            entry = Entry(entry.path, split=entry.split, fault=fault)
        checked.append(entry)
    return checked


def _blank_labels(labels: set[str]) -> set[str]:
    """Return those of a data set's labels that stand for no label.

    "NA" does beside "0" and "1", but not beside "cat" and "dog". "-1" does beside "1" and "2", but
    not beside "1" alone. The result may hold "-1" even if `labels` does not.
    """
    missing = set(filter(MISSING.fullmatch, labels))
    classes = labels - missing - {"-1"}
    if "-1" in labels and classes == {"0", "1"}:
        raise UserError(
            "The labels are -1, 0 and 1, so -1 could be a class or mean 'no label'. Give that "
            "class another name, or leave those labels empty (NaN in an array)."
        )
    blanks = set()
    if all(map(NUMBER.fullmatch, classes)):  # Among words, NA could be a class.
        blanks |= missing
    # Beside a single other class, or beside other negative numbers, -1 is a class.
    if len(classes) > 1 and not any(map(NEGATIVE.match, classes)):
        blanks.add("-1")
    return blanks
