"""Run one job: `python -m learnorder.job MODULE ARGUMENTS.json [--log FILE]`.

The file holds the arguments of the module's `main`. They are converted to the types it declares.
"""

import argparse
import errno
import gc
import importlib
import json
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import validate_call

from learnorder.errors import UserError, cannot_write
from learnorder.progress import log

UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def call(module: str, arguments: Mapping[str, Any]) -> None:
    validate_call(importlib.import_module(f"learnorder.{module}").main)(**arguments)


@contextmanager
def reported(log_file: Path | None = None) -> Iterator[None]:
    """Log to the terminal and to `log_file`, and end on a user's fault with one message."""
    logging.raiseExceptions = False  # A full disk is reported once, below.
    terminal = logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.propagate, log.handlers = False, [terminal]
    try:
        if log_file:
            log_file.parent.mkdir(parents=True, exist_ok=True)
            log.addHandler(logging.FileHandler(log_file, encoding="utf-8"))
        yield
    except UserError as error:
        if log_file:  # The workflow shows it last, where it is not buried in Snakemake's report.
            log.removeHandler(terminal)
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in UNWRITABLE:
            log.error("Error: %s", cannot_write(error))
        else:
            log.exception("The job failed.")
        sys.exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("arguments", type=Path)
    parser.add_argument("--log", type=Path)
    args = parser.parse_args()
    # Sweeping torch's objects as they are imported, and again at exit, would cost each job 2 s.
    gc.set_threshold(500_000)
    with reported(args.log):
        call(args.module, json.loads(args.arguments.read_bytes()))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
