"""One line of progress, with the warnings and errors of all jobs above it."""

import contextlib
import json
import logging
import os
import shutil
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from learnorder.console.pace import Job, duration, seconds_left
from learnorder.core.progress import RELAY

BAR = 12
ERASE = "\r\033[K"
LOG_SECONDS = 30, 600  # A log file's lines come this often at first, and in the end.
OTHER_BARS = "TQDM_DISABLE", "HF_HUB_DISABLE_PROGRESS_BARS"


class Display:
    def __init__(self, stream: TextIO, scratch: Path) -> None:
        self.stream, self.relay = stream, scratch.absolute() / uuid.uuid4().hex
        self.is_terminal = stream.isatty() and os.getenv("TERM") != "dumb"
        self.jobs: Mapping[int, Job] = {}
        self.read: dict[Path, int] = {}
        self.said: set[str] = set()
        self.detail, self.at_once, self.is_drawn = "", 1, False
        self.began = self.logged = time.monotonic()
        self.lock, self.closing = threading.RLock(), threading.Event()
        self.ticker = threading.Thread(target=self._tick, daemon=True)

    def open(self, jobs: Mapping[int, Job]) -> None:
        """From now on, the processes that this one starts report here."""
        if not jobs:
            return
        self.relay.mkdir(parents=True)
        self.jobs = jobs
        os.environ.update({RELAY: str(self.relay)} | dict.fromkeys(OTHER_BARS, "1"))
        self.ticker.start()

    def close(self) -> None:
        if self.jobs:
            self.closing.set()
            self.ticker.join()
            self.listen()
            self._erase()
            del os.environ[RELAY]
            shutil.rmtree(self.relay, ignore_errors=True)

    def start(self, number: int) -> None:
        with self.lock:
            if job := self.jobs.get(number):
                job.started, job.share, self.detail = time.monotonic(), 0, job.kind
                self.at_once = max(self.at_once, sum(j.is_running() for j in self.jobs.values()))

    def end(self, number: int, failed: bool = False) -> None:
        with self.lock:
            self.listen()
            if job := self.jobs.get(number):
                job.started, job.ended = (None, None) if failed else (job.started, time.monotonic())

    def say(self, text: str) -> None:
        """What many jobs say is shown once."""
        with self.lock:
            if text not in self.said:
                self.said.add(text)
                self._erase()
                print(text, file=self.stream, flush=True)

    def listen(self) -> None:
        with self.lock:
            running = [job for job in self.jobs.values() if job.is_running()]
            for message in self._messages():
                if "what" in message:
                    self._advance(running, **message)
                elif message["level"] >= logging.WARNING:
                    self.say(message["text"])
                else:
                    self.detail = message["text"]
            for job in running:
                job.look_for_runs()

    def line(self, now: float) -> str:
        jobs = self.jobs.values()
        stored, runs = sum(job.stored for job in jobs), sum(len(job.runs) for job in jobs)
        parts = [f"{stored:,}/{runs:,} runs"] if runs else []
        ended = sum(job.ended is not None for job in jobs)
        parts.append(f"{ended:,}/{len(jobs):,} jobs")
        spent, left = now - self.began, seconds_left(jobs, now, self.at_once)
        parts.append(f"{duration(spent)} so far")
        parts += [] if left is None else [f"about {duration(left)} left"]
        filled = int(BAR * (spent / (spent + left) if left else ended / (len(jobs) or 1)))
        detail = "".join(filter(str.isprintable, self.detail))
        return f"[{'#' * filled:-<{BAR}}] {', '.join(parts)}  {detail}".rstrip()

    def draw(self, now: float) -> None:
        with self.lock:
            if self.is_terminal:
                width = os.get_terminal_size(self.stream.fileno()).columns or 80
                self.stream.write(ERASE + self.line(now)[: width - 1])
                self.is_drawn = True
            elif now - self.logged >= sorted([*LOG_SECONDS, (now - self.began) / 4])[1]:
                self.logged = now
                self.stream.write(self.line(now) + "\n")
            self.stream.flush()

    def _advance(self, jobs: list[Job], what: str, done: int, total: int, left: float) -> None:
        self.detail = f"{what}: {done:,}/{total:,}, {duration(left)} left"
        for job in jobs:
            if what in [run.parent.name for run in job.runs[job.stored :][:1]]:
                job.share, self.detail = done / total, what

    def _tick(self) -> None:
        while not self.closing.wait(1):
            self.listen()
            self.draw(time.monotonic())

    def _erase(self) -> None:
        if self.is_drawn:
            self.stream.write(ERASE)
            self.is_drawn = False

    def _messages(self) -> Iterator[dict[str, Any]]:
        for path in self.relay.glob("*"):
            if path.stat().st_size > self.read.setdefault(path, 0):
                with path.open("rb") as file:
                    file.seek(self.read[path])
                    whole = file.read().rpartition(b"\n")
                self.read[path] += len(whole[0] + whole[1])
                for line in whole[0].splitlines():
                    with contextlib.suppress(ValueError):  # A full disk cut the line short.
                        yield json.loads(line)
