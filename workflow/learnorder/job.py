"""Run one job: `python -m learnorder.job MODULE JSON [JSON ...] [--log FILE]`.

The JSON objects, merged, are the arguments of the module's `main`. They are converted to the types
that it declares.
"""

import argparse
import errno
import importlib
import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import validate_call

from learnorder.errors import UserError
from learnorder.progress import log


def call(module: str, arguments: Mapping[str, Any]) -> None:
    validate_call(importlib.import_module(f"learnorder.{module}").main)(**arguments)


@contextmanager
def reported(log_file: Path | None = None) -> Iterator[None]:
    """Log to the terminal and to `log_file`, and end on a user's fault with one message."""
    logging.raiseExceptions = False  # A full disk is reported once, below.
    log.setLevel(logging.INFO)
    log.propagate = False
    log.handlers = [logging.StreamHandler()]
    try:
        if log_file:
            log_file.parent.mkdir(parents=True, exist_ok=True)
            log.addHandler(logging.FileHandler(log_file, encoding="utf-8"))
        yield
    except UserError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            log.error(
                "Error: the disk is full. Finished runs and checkpoints are intact. "
                "Free some space, then give the same command again."
            )
        else:
            log.exception("The job failed.")
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("arguments", nargs="+", type=json.loads)
    parser.add_argument("--log", type=Path)
    args = parser.parse_args()
    with reported(args.log):
        call(args.module, {key: value for part in args.arguments for key, value in part.items()})


if __name__ == "__main__":
    main()
