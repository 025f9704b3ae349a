"""The files that planning writes: cached answers, and small inputs for the jobs.

Planning code never writes them directly, but passes them to its plan's `Memo`. A plain `Memo`
writes at once. The workflow uses a `DeferredMemo`, since a dry run must write nothing.

Every command plans anew, before any job. `remembered` spares it the slow parts of that, such as
hashing a large data file that has not changed since the last command.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from learnorder.core.files import RESULTS, digest, update_text


class Memo:
    """Remembers answers as files in `folder`, so that a later command need not compute them."""

    def __init__(self, folder: Path = RESULTS / "data" / "memo") -> None:
        self.folder = folder

    def keep(self, path: Path, text: str) -> None:
        """Make the file at `path` hold this text."""
        update_text(path, text)

    def file_for(self, key: object) -> Path:
        """Return the path of the cache file for `key`, which must be JSON-serialisable."""
        return self.folder / f"{digest(key)}.json"

    def remembered(
        self, question: str, paths: Sequence[Path], compute: Callable[[], Any], afresh: bool = False
    ) -> Any:
        """Return `compute()`, or its earlier result if no file has changed since.

        Args:
            question: A name for what is computed. With the files' states, it is the cache key.
            paths: The files that the answer depends on. Their sizes and times are compared.
            compute: Gives the answer. It is stored as JSON, so a tuple comes back as a list.
            afresh: Compute the answer even if it is remembered.
        """
        states = []
        for path in paths:
            stat = path.stat()
            states.append([str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns])
        file = self.file_for([question, states])
        if not afresh:
            with suppress(OSError, ValueError):  # It is not there, or it is damaged.
                return json.loads(file.read_text(encoding="utf-8"))
        answer = compute()
        self.keep(file, json.dumps(answer))
        return answer


class DeferredMemo(Memo):
    """Holds its files in memory, and writes none until `write` is called."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[Path, str] = {}

    def keep(self, path: Path, text: str) -> None:
        self._waiting[path] = text

    def write(self) -> None:
        """Write the files that have been handed over since the last call."""
        for path, text in self._waiting.items():
            update_text(path, text)
        self._waiting.clear()
