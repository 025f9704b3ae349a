"""Checkpoints, and the signal that asks for one."""

import hashlib
import io
import signal
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import torch

from learnorder.core.files import FORMAT, atomic
from learnorder.core.progress import log
from learnorder.errors import UserError


class Checkpoint:
    """The file is a SHA-256 followed by a `torch.save` of the format, the owner and the state."""

    def __init__(self, path: Path, owner: str, minutes: float) -> None:
        self.path, self.owner, self.interval = path, owner, 60 * minutes
        self.saved = self.ticked = time.monotonic()
        self.terminated = False

    def __enter__(self) -> "Checkpoint":
        self.previous = signal.signal(signal.SIGTERM, self._terminate)
        return self

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGTERM, self.previous)

    def _terminate(self, number: int, frame: FrameType | None) -> None:
        self.terminated = True

    def tick(self, state: Callable[[], dict[str, Any]]) -> None:
        """Call between steps. Saves if one more would overrun the interval, or after SIGTERM."""
        now = time.monotonic()
        due = now + (now - self.ticked) - self.saved >= self.interval
        if due or self.terminated:
            self.save(state())
            self.saved = now = time.monotonic()
        self.ticked = now
        if self.terminated:
            log.warning("Stopped by SIGTERM. %s will resume at this step.", self.path.parent.name)
            raise SystemExit(128 + signal.SIGTERM)

    def save(self, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        torch.save({"format": FORMAT, "owner": self.owner, "state": state}, buffer)
        with atomic(self.path) as scratch:
            scratch.write_bytes(hashlib.sha256(buffer.getbuffer()).digest() + buffer.getvalue())

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        content = self.path.read_bytes()
        if hashlib.sha256(content[32:]).digest() != content[:32]:
            self._reject("is damaged")
            return None
        stored = torch.load(io.BytesIO(content[32:]), map_location="cpu", weights_only=True)
        if stored["format"] > FORMAT:
            raise UserError(f"{self.path} is from a newer learnorder. Upgrade, or delete it.")
        if stored["owner"] != self.owner:
            self._reject("belongs to other settings or data")
            return None
        return stored["state"]

    def _reject(self, reason: str) -> None:
        aside = self.path.replace(self.path.with_suffix(".rejected"))
        log.warning("Warning: the checkpoint %s, so the run starts afresh: %s", reason, aside)

    def remove(self) -> None:
        for path in [self.path, *self.path.parent.glob(f".{self.path.name}.*.part")]:
            path.unlink(missing_ok=True)
