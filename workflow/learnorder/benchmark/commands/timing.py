"""Time a row with the code of one commit.

A `Row` is a command or a public function. The commit is unpacked into a scratch folder and put on
PYTHONPATH, so it runs with the libraries that are installed now. Each row gets a working folder of
its own, and runs there twice: once to do the work, and once to show what a repetition costs.
"""

import compileall
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from learnorder.benchmark.commands.inputs import Inputs
from learnorder.benchmark.commands.rows import Row
from learnorder.core.launch import THREAD_LIMITS
from learnorder.errors import UserError
from learnorder.settings import bundle

HERE = Path(__file__).parent
PYTHON = [sys.executable, "-P"]
LEARNORDER = [*PYTHON, "-c", "from learnorder.cli import main; main()"]
SHOWN_OUTPUT = 2000  # Characters, from the end of a failed command's output.


class RowFailed(Exception):
    """A timed command, or one that it builds on, has failed."""


class Seconds(NamedTuple):
    processor: float
    clock: float


class Timing(NamedTuple):
    first: Seconds
    repeated: Seconds
    figures: float  # How many the first run drew.


NOT_TIMED = Timing(Seconds(math.nan, math.nan), Seconds(math.nan, math.nan), math.nan)


class Commit:
    """A copy of one commit of this repository, and the folders in which it has run each row."""

    def __init__(self, revision: str, scratch: Path) -> None:
        self.name = _git("rev-parse", "--short=7", "--verify", f"{revision}^{{commit}}")
        self.folder = Path(tempfile.mkdtemp(prefix=self.name, dir=scratch))
        self.checkout = self.folder / "checkout"
        self._timings: dict[Path, Timing] = {}  # By the folder in which the row has run.

        archive = self.folder / "checkout.zip"
        _git("archive", "--output", str(archive), self.name)
        shutil.unpack_archive(archive, self.checkout)
        compileall.compile_dir(self.checkout / "workflow", quiet=1)  # As an install would.

    def has(self, row: Row) -> bool:
        """Say whether the row's command or function exists in this commit."""
        return (self.checkout / "workflow/learnorder" / row.module).exists()

    def time(self, row: Row, inputs: Inputs) -> Timing:
        """Run a row twice, after the rows that it builds on. No row is timed a second time.

        Raises:
            RowFailed: With the end of the command's output.
        """
        folder = self._folder_of(row, inputs)
        if folder not in self._timings:
            self._prepare(row, inputs, folder)
            earlier_figures = _count_figures(folder)
            with inputs.one_photograph_swapped() if row.swaps_photograph else nullcontext():
                first, repeated = self._run_twice(row, inputs, folder)
            figures = _count_figures(folder) - earlier_figures
            self._timings[folder] = Timing(first, repeated, figures)
        return self._timings[folder]

    def _folder_of(self, row: Row, inputs: Inputs) -> Path:
        return self.folder / f"{row.name}-x{inputs.factor}"

    def _prepare(self, row: Row, inputs: Inputs, folder: Path) -> None:
        """Make the folder in which a row starts."""
        shutil.rmtree(folder, ignore_errors=True)  # A failed attempt may have left it.
        if row.after:
            self.time(row.after, inputs)
            shutil.copytree(self._folder_of(row.after, inputs), folder)
            return
        folder.mkdir()
        if row.start == "settings":
            (folder / "config.yaml").write_text(inputs.settings(self.checkout), encoding="utf-8")
        elif row.start == "reference":
            shutil.copytree(self.checkout / "results", folder / "results")

    def _run_twice(self, row: Row, inputs: Inputs, folder: Path) -> list[Seconds]:
        words = [word.format(inputs=inputs) for word in row.words.split()]
        if row.program == "function":  # functions.py makes both calls, and times them itself.
            assert row.amount
            name, *arguments = words
            amount = str(row.amount.number * inputs.factor)
            output = folder / "times.json"
            script = str(HERE / "functions.py")
            self._run(row, [*PYTHON, script, name, amount, str(output), *arguments], folder)
            return [Seconds(**call) for call in json.loads(output.read_bytes())]
        if row.program == "train":
            command = [*PYTHON, "-m", "learnorder.train", *words]
        else:
            command = [*LEARNORDER, *words, "--cores", "1"]
        return [self._run(row, command, folder), self._run(row, command, folder)]

    def _run(self, row: Row, command: list[str], folder: Path) -> Seconds:
        variables = dict.fromkeys(THREAD_LIMITS, "1")
        variables["PYTHONPATH"] = str(self.checkout / "workflow")
        log = self.folder / "command.log"
        done = subprocess.run(
            [*PYTHON, str(HERE / "stopwatch.py"), str(log), *command],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        if done.returncode != 0:
            output = log.read_text("utf-8", "replace")[-SHOWN_OUTPUT:]
            raise RowFailed(f"'{row.name}' failed in commit {self.name}:\n{output}")
        return Seconds(**json.loads(done.stdout))


def _count_figures(folder: Path) -> int:
    return len(list(folder.glob("results/**/*.pdf")))


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=bundle.root(), capture_output=True, text=True)
    if done.returncode != 0:
        raise UserError(
            "This benchmark needs a clone that has both commits. "
            f"`git {' '.join(arguments)}` says: {done.stderr.strip()}"
        )
    return done.stdout.strip()
