"""One side of a comparison, in a separate process, to measure its memory and start-up alone."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Self

import torch

from learnorder.benchmark import serve
from learnorder.benchmark.cases import Case

Options = dict[str, bool | int | str]  # The keyword arguments of a side's `steps`.


@dataclass(frozen=True)
class Form:
    """A training loop with its options, from this checkout or another."""

    side: str  # The module of this package whose `steps` is timed.
    options: Options = field(default_factory=dict)
    library: Path = Path(__file__).parents[2]  # The folder that holds `learnorder`.

    @property
    def is_mixed(self) -> bool:
        """Whether it trains in mixed precision, where the device has that."""
        if self.side == "ours":  # Its only variant with this option asks for float32.
            return "precision" not in self.options
        return bool(self.options.get("autocast"))


class Contender:
    """A process that runs one form of a loop, for as long as a `with` block lasts.

    Between requests it is stopped with its workers, so no side works in another's turn.
    `startup` is the time to the end of the first step: imports, data and compilation.
    """

    def __init__(self, form: Form, case: Case, folder: Path, device: torch.device) -> None:
        self.form = form
        self.started = time.perf_counter()
        # Another checkout has its own classes, so the case is sent as plain values.
        augmentation = case.augmentation.model_dump(exclude_defaults=True)
        plain = vars(case) | {"augmentation": augmentation}
        self.pipe, theirs = Pipe()
        self.pipe.send((form.side, plain, folder, device))
        search = str(form.library)
        if os.getenv("PYTHONPATH"):
            search += os.pathsep + os.environ["PYTHONPATH"]
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-B", "-P", serve.__file__, str(theirs.fileno())],
                env=os.environ | {"PYTHONPATH": search},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # So that a signal reaches its loader's workers too.
            )

    def __enter__(self) -> Self:
        try:
            self.ask("start", self.form.options)
        except BaseException:
            self.__exit__()
            raise
        self.startup = time.perf_counter() - self.started
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.pipe.close()

    def ask(self, request: str, *arguments: Any) -> Any:
        """Call a method of `serve.Server`."""
        os.killpg(self.process.pid, signal.SIGCONT)
        try:
            self.pipe.send((request, arguments))
            answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            raise RuntimeError(f"{self.form} has failed: see its error above.") from None
        os.killpg(self.process.pid, signal.SIGSTOP)
        return answer
