"""Run the benchmark's cases and write its tables.

A case is a network with its input, in which `compare` times our training loop beside its rivals.
`scaling` is a case of another sort, which times ours alone on two numbers of images. The table of
details has a row for each loop in each case, and the main table only ours beside the stock loop.
"""

import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

import pandas as pd
import torch

from learnorder.benchmark import cases, forms
from learnorder.benchmark.compare import compare
from learnorder.benchmark.contender import Form
from learnorder.benchmark.scaling import scaling
from learnorder.core.files import digest
from learnorder.core.progress import Progress
from learnorder.planning.logic import logic
from learnorder.reporting.tables import read_csv, write_csv
from learnorder.settings.machine import Machine
from learnorder.training import hardware

SCALING = "scaling"
ROUNDS = 20
SECONDS = 0.5  # How long each loop runs in each round.


def summary(details: pd.DataFrame) -> pd.DataFrame:
    """One row a case, with our rate beside the stock loop's."""
    ours = details[details["loop"] == "ours"].set_index("case")
    stock = details[details["loop"] == "stock"].set_index("case")
    wide = stock.assign(ours=ours["rate"], stock=stock["rate"]).reset_index()
    return wide.reindex(columns=["case", "device", "ours", "stock", "ratio", "ci_low", "ci_high"])


def unfinished(table: Path) -> Path:
    """The file of the cases measured so far. No rule declares it, so a stop leaves it in place."""
    return table.with_stem(f"{table.stem}_unfinished")


def _measure(
    names: list[str], device: torch.device, rounds: int, seconds: float, guests: dict[str, Form]
) -> Iterator[Sequence[Mapping[str, object]]]:
    """The rows of each case in turn."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases.write_thumbnails(folder / "thumbnails.npz", 40_000)
        for name in names:
            if name == SCALING:
                yield scaling(folder, device, 300 if device.type == "cpu" else 10_000)
                continue
            case = (cases.QUICK | cases.FULL)[name]
            if case.augmentation.crop and not (folder / "train").exists():
                cases.write_tree(folder, 1024 if device.type == "cpu" else 20_000)
                cases.pack_tree(folder)
            yield compare(name, case, folder, device, rounds, seconds, guests)


def _conditions(device: torch.device, rounds: int, seconds: float, guests: list[str]) -> str:
    """A digest of all that must be the same for an earlier measurement to be reused."""
    machine = [hardware.device_name(device), torch.get_num_threads(), hardware.versions()]
    code = [logic("benchmark.run"), logic("benchmark.ours"), logic("benchmark.stock")]
    return digest([machine, code, rounds, seconds, guests])


def main(
    full: bool,
    device: Literal["auto", "cpu", "cuda"],
    table: Path,
    details: Path,
    only: list[str] | None = None,
    rounds: int = ROUNDS,
    seconds: float = SECONDS,
    beside: list[Path] | None = None,
) -> None:
    """Measure the cases and write both tables. A stopped benchmark's finished cases are reused.

    Args:
        full: Run the networks at 224 px and `scaling`, in place of the quick cases.
        only: The names of the cases to run instead.
        beside: Other checkouts of learnorder, whose loops take part as guests.
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # End the contenders.
    guests = forms.checkouts(beside or [])
    kept = unfinished(table)
    all_names = [*cases.FULL, SCALING] if full else list(cases.QUICK)
    with hardware.claimed(Machine(device=device)) as where:
        conditions = _conditions(where, rounds, seconds, list(guests))
        # Each kept row has such a key. A row of other conditions is dropped, and measured again.
        keys = {name: f"{name} {conditions}" for name in only or all_names}
        rows = read_csv(kept) if kept.exists() else pd.DataFrame({"key": []})
        rows = rows[rows["key"].isin(keys.values())]
        waiting = [name for name in keys if keys[name] not in set(rows["key"])]
        done = len(keys) - len(waiting)
        progress = Progress("benchmark", len(keys), "case", done, every=0)
        measured = _measure(waiting, where, rounds, seconds, guests)
        for name, found in zip(waiting, measured, strict=True):
            rows = pd.concat([rows, pd.DataFrame(found).assign(key=keys[name])])
            write_csv(kept, rows, digits=6)
            done += 1
            progress.update(done)
    write_csv(details, rows.drop(columns="key"), digits=6)
    write_csv(table, summary(rows), digits=6)
    kept.unlink()
