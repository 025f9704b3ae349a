"""Call a module's `main` with arguments from JSON, and report how it ends.

Every job of the workflow is such a call, as of `data.split` or `training.jobs`. Its arguments come
from a command line or a JSON file, so pydantic turns them into the paths and records that `main`
declares. Callers may offer any job `machine`, the settings for the device and for checkpoints.
"""

import errno
import importlib
import inspect
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import validate_call

from learnorder.core.progress import DISPLAY, LogFormat, log
from learnorder.errors import UserError, cannot_write

UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
# A threshold for the garbage collector. At the default, it sweeps torch's objects as they are
# imported and again at exit, which costs each job 2 s.
RARE_SWEEPS = 500_000
# Other processes learn why a job failed from its log alone, by looking for these markers.
CRASHED = "The job failed."  # The line above a traceback.
REFUSED = "Error: "  # The start of the message of a `UserError`.


def call(module: str, arguments: Mapping[str, Any]) -> None:
    """Call `main` of a module of learnorder, with each argument converted to its annotated type.

    The argument `machine` is dropped if `main` has no such parameter. If it has one and none is
    given, it gets the default `Machine` settings.
    """
    main = importlib.import_module(f"learnorder.{module}").main
    arguments = dict(arguments)
    if "machine" in inspect.signature(main).parameters:
        arguments.setdefault("machine", {})
    else:
        arguments.pop("machine", None)
    validate_call(main)(**arguments)


@contextmanager
def reported(log_file: Path | None = None) -> Iterator[None]:
    """Log to the terminal and to `log_file`. On an error, log it and exit with status 1.

    A `UserError` and a full disk get one message. Any other error gets its traceback.
    """
    logging.raiseExceptions = False  # A full disk is reported once, below.
    terminal = logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.propagate = False
    log.handlers = [terminal]
    try:
        if log_file:
            log.handlers = [_file_handler(log_file)]
            if not os.getenv(DISPLAY):  # Otherwise the progress display has the terminal.
                log.addHandler(terminal)
        yield
    except UserError as error:
        if log_file:  # The workflow prints it from the log at the end, below Snakemake's report.
            log.removeHandler(terminal)
        log.error("%s%s", REFUSED, error)
        sys.exit(1)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in UNWRITABLE:
            log.addHandler(terminal)  # The log file may be on that same disk.
            log.error("%s%s", REFUSED, cannot_write(error))
        else:
            log.exception(CRASHED)
        sys.exit(1)


def _file_handler(log_file: Path) -> logging.Handler:
    log_file.parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(log_file, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(LogFormat())
    return handler
