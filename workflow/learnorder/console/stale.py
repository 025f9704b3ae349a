"""Keep a list, in STALE.txt, of the outdated results that a command has not yet replaced.

Snakemake replaces a table only when its job runs. If a command stops earlier, the table of the old
settings is still there, and looks current. So the workflow's hooks call `mark` before the jobs,
with the outputs that are due, and again after them. Each folder of results has a list of its own.
"""

from collections.abc import Iterable
from pathlib import Path

from learnorder.core.files import write_text
from learnorder.planning.derived import is_result

MARK = "STALE.txt"
HEAD = (
    "These files are out of date: they come from earlier settings, data or code.\n"
    "The command that was to replace them failed, was stopped or is still running.\n\n"
)


def mark(outdated: Iterable[Path], current: Iterable[Path] = ()) -> list[Path]:
    """Add the `outdated` files to the list in their folder, and take the `current` ones off it.

    Returns:
        The lists in those folders that still name a file. An empty list is deleted.
    """
    outdated = [path for path in outdated if is_result(path)]
    current = [path for path in current if is_result(path)]
    marks = []
    for folder in sorted({path.parent for path in [*outdated, *current]}):
        file = folder / MARK
        names = _listed_in(file) - _names_in(folder, current)
        names |= _names_in(folder, outdated)
        lines = [f"{name}\n" for name in sorted(names) if (folder / name).exists()]
        if lines:
            write_text(file, HEAD + "".join(lines))
            marks.append(file)
        else:
            file.unlink(missing_ok=True)
    return marks


def _listed_in(file: Path) -> set[str]:
    if not file.exists():
        return set()
    return set(file.read_text("utf-8").removeprefix(HEAD).splitlines())


def _names_in(folder: Path, paths: list[Path]) -> set[str]:
    return {path.name for path in paths if path.parent == folder}
