"""Remember what was computed from source files, until their size or time changes."""

import contextlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from learnorder.files import digest, write_text
from learnorder.planning.steps import RESULTS


def remembered(question: str, paths: Sequence[Path], compute: Callable[[], Any]) -> Any:
    stats = [(path, path.stat()) for path in paths]
    state = [(str(path), s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats]
    memo = RESULTS / "data" / "memo" / f"{digest([question, state])}.json"
    with contextlib.suppress(OSError, ValueError):
        return json.loads(memo.read_text(encoding="utf-8"))
    answer = compute()
    write_text(memo, json.dumps(answer))
    return answer
