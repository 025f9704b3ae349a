"""How a job reports: in plain log lines, or to the display of the command that started it."""

import contextlib
import json
import logging
import os
import platform
import time
from pathlib import Path
from typing import Any

from tqdm import tqdm

log = logging.getLogger("learnorder")

# Names the folder that a display reads. Files, unlike a pipe, also reach it from a cluster's nodes.
RELAY = "LEARNORDER_RELAY"
RELAY_SECONDS = 2


def _relay(**message: Any) -> None:
    with Path(os.environ[RELAY], f"{platform.node()}-{os.getpid()}").open("a") as file:
        file.write(json.dumps(message) + "\n")


class _Relayed(logging.StreamHandler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            _relay(text=self.format(record), level=record.levelno)
        except OSError:  # The disk is full, or the display has gone.
            super().emit(record)


def terminal_handler() -> logging.Handler:
    return _Relayed() if os.getenv(RELAY) else logging.StreamHandler()


class Progress:
    """Logs a bar with the time left, at most once in `every` seconds."""

    def __init__(self, what: str, total: int, unit: str, done: int = 0, every: float = 30) -> None:
        self.what, self.total, self.unit, self.initial, self.every = what, total, unit, done, every
        self.started = self.shown = self.relayed = time.monotonic()

    def update(self, done: int) -> None:
        now = time.monotonic()
        if now - self.relayed >= RELAY_SECONDS and os.getenv(RELAY):
            self.relayed = now
            left = (now - self.started) * (self.total - done) / max(done - self.initial, 1)
            with contextlib.suppress(OSError):
                _relay(what=self.what, done=done, total=self.total, left=left)
        if now - self.shown >= self.every:
            self.shown = now
            elapsed = now - self.started
            log.info(
                tqdm.format_meter(
                    done,
                    self.total,
                    elapsed,
                    prefix=self.what,
                    unit=self.unit,
                    initial=self.initial,
                )
            )
