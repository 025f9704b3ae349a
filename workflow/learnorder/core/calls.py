"""Call a module's `main` with arguments from JSON, and report how it ends."""

import errno
import gc
import importlib
import inspect
import json
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from pydantic import validate_call

from learnorder.core.progress import log, terminal_handler
from learnorder.errors import UserError, cannot_write

UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
# Sweeping torch's objects as they are imported, and again at exit, would cost each job 2 s.
RARE_SWEEPS = 500_000


def run(module: str, arguments_file: str, log_file: str | None) -> NoReturn:
    """Give the rest of this process's life to one job."""
    gc.set_threshold(RARE_SWEEPS)
    with reported(Path(log_file) if log_file else None):
        call(module, json.loads(Path(arguments_file).read_bytes()))
    sys.stdout.flush()
    os._exit(0)


def call(module: str, arguments: Mapping[str, Any]) -> None:
    """Every step is offered the `machine`, and gets it if it asks."""
    main = importlib.import_module(f"learnorder.{module}").main
    asked = inspect.signature(main).parameters
    validate_call(main)(**{k: v for k, v in arguments.items() if k != "machine" or k in asked})


@contextmanager
def reported(log_file: Path | None = None) -> Iterator[None]:
    """Log to the terminal and to `log_file`, and end on a user's fault with one message."""
    logging.raiseExceptions = False  # A full disk is reported once, below.
    terminal = terminal_handler()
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
