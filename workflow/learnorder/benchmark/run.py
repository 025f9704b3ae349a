"""Run the benchmark's cases and write its tables."""

import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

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
ROUNDS, SECONDS = 20, 0.5


def summary(details: pd.DataFrame) -> pd.DataFrame:
    ours, stock = (details[details["loop"] == loop].set_index("case") for loop in ("ours", "stock"))
    wide = stock.assign(ours=ours["rate"], stock=stock["rate"]).reset_index()
    return wide.reindex(columns=["case", "device", "ours", "stock", "ratio", "ci_low", "ci_high"])


def unfinished(table: Path) -> Path:
    """It holds the cases that have ended. No rule declares it, so a stop leaves it in place."""
    return table.with_stem(f"{table.stem}_unfinished")


def _measure(
    names: list[str], device: torch.device, rounds: int, seconds: float, guests: dict[str, Form]
) -> Iterator[list[dict[str, Any]]]:
    """The rows of each case in turn."""
    with tempfile.TemporaryDirectory() as scratch:
        cases.write_thumbnails((folder := Path(scratch)) / "thumbnails.npz", 40_000)
        for name in names:
            if name == SCALING:
                yield scaling(folder, device, 300 if device.type == "cpu" else 10_000)
                continue
            case = (cases.QUICK | cases.FULL)[name]
            if case.augmentation.crop and not (folder / "train").exists():
                cases.write_tree(folder, 1024 if device.type == "cpu" else 20_000)
                cases.pack_tree(folder)
            yield compare(name, case, folder, device, rounds, seconds, guests)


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
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # End the contenders.
    guests, kept = forms.checkouts(beside or []), unfinished(table)
    names = only or ([*cases.FULL, SCALING] if full else list(cases.QUICK))
    with hardware.claimed(Machine(device=device)) as where:
        machine = [hardware.device_name(where), torch.get_num_threads(), hardware.versions()]
        code = [logic("benchmark.run"), logic("benchmark.ours"), logic("benchmark.stock")]
        key = {
            name: f"{name} {digest([machine, code, rounds, seconds, [*guests]])}" for name in names
        }
        rows = read_csv(kept) if kept.exists() else pd.DataFrame({"key": []})
        rows = rows[rows["key"].isin(key.values())]
        waiting = [name for name in key if key[name] not in set(rows["key"])]
        done = len(key) - len(waiting)
        progress = Progress("benchmark", len(key), "case", done, every=0)
        for index, found in enumerate(_measure(waiting, where, rounds, seconds, guests)):
            rows = pd.concat([rows, pd.DataFrame(found).assign(key=key[waiting[index]])])
            write_csv(kept, rows, digits=6)
            progress.update(done + index + 1)
    write_csv(details, rows.drop(columns="key"), digits=6)
    write_csv(table, summary(rows), digits=6)
    kept.unlink()
