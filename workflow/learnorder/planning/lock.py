"""The version of each stage: which digests of its logic are known to give the same results.

A stage is a module whose `main` writes a stored file, or a plug-in that such a module loads. Its
*logic* is its code and all that it imports, without comments. If stored files were named by a
digest of that, each refactoring would retrain every run. So they are named by the version, and
tests/relock.py adds a new digest to a version once it has checked that the results are the same.

lock.json lists each stage's versions, oldest first. A version has:

- `digests`: the digests of the stage's logic that all give this version's results.
- `reason`: why its results differ from the previous version's.
- `tokens`: what stands for the version in the names of stored files. For version 1 these are the
  module digests by which files were named before the lock, so those files keep their names.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NotRequired, TypedDict

from learnorder.core.files import digest
from learnorder.core.plugins import users_function
from learnorder.planning.logic import logic

FILE = Path(__file__).with_name("lock.json")


class Version(TypedDict):
    reason: NotRequired[str]  # The first version has none.
    tokens: list[str]
    digests: list[str]


@cache
def stages() -> dict[str, list[Version]]:
    """Return the versions of each stage, oldest first."""
    return json.loads(FILE.read_bytes())["stages"]


@cache
def version(stage: str) -> int | None:
    """Return the number of the version that a stage's present logic counts as, from 1.

    Return None if that logic is not in the lock, as after a researcher's own edit.
    """
    found = None
    for number, each in enumerate(stages().get(stage, []), start=1):
        if logic(stage) in each["digests"]:
            found = number
    return found


def code(*names: str) -> str:
    """Return a digest of these stages' versions, which goes into the name of a stored file.

    Logic that is not locked, such as a user's plug-in, is its own version: any edit changes it.
    """
    tokens: set[str] = set()
    for stage in names:
        number = version(stage)
        if number:
            tokens.update(_entry(stage, number)["tokens"])
        else:
            tokens.add(logic(stage))
    return digest(sorted(tokens))


def changes(names: Iterable[str]) -> list[str]:
    """Return a sentence for each of these stages that may not give what an earlier release gave.

    A command prints them to explain why it trains runs again that were already stored.
    """
    reasons = []
    for stage in sorted(set(names)):
        if users_function(stage):
            reasons.append(f"{stage} may have been edited.")
            continue
        number = version(stage)
        if not number:
            reasons.append(f"{stage} has been edited. If harmlessly, run `python tests/relock.py`.")
        elif number > 1:
            reasons.append(f"{stage} is at version {number}: {_entry(stage, number)['reason']}")
    return reasons


def _entry(stage: str, number: int) -> Version:
    return stages()[stage][number - 1]
