"""Progress as plain log lines, which stay readable when several jobs share a terminal."""

import logging
import time

from tqdm import tqdm

log = logging.getLogger("learnorder")


class Progress:
    """Logs a bar with the time left, at most once in `every` seconds."""

    def __init__(self, what: str, total: int, unit: str, done: int = 0, every: float = 30) -> None:
        self.what, self.total, self.unit, self.initial, self.every = what, total, unit, done, every
        self.started = self.shown = time.monotonic()

    def update(self, done: int) -> None:
        now = time.monotonic()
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
