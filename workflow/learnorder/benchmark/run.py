"""Run the benchmark's cases and write its tables."""

import tempfile
from pathlib import Path
from typing import Literal

import pandas as pd

from learnorder.benchmark import cases, forms
from learnorder.benchmark.compare import compare
from learnorder.benchmark.scaling import scaling
from learnorder.reporting.tables import write_csv
from learnorder.settings.machine import Machine
from learnorder.training import hardware

SCALING = "scaling"
ROUNDS, SECONDS = 20, 0.5


def summary(details: pd.DataFrame) -> pd.DataFrame:
    ours, stock = (details[details["loop"] == loop].set_index("case") for loop in ("ours", "stock"))
    wide = stock.assign(ours=ours["rate"], stock=stock["rate"]).reset_index()
    return wide.reindex(columns=["case", "device", "ours", "stock", "ratio", "ci_low", "ci_high"])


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
    guests = forms.checkouts(beside or [])
    names = only or ([*cases.FULL, SCALING] if full else list(cases.QUICK))
    chosen = {name: case for name, case in (cases.QUICK | cases.FULL).items() if name in names}
    with hardware.claimed(Machine(device=device)) as where, tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        cases.write_thumbnails(folder / "thumbnails.npz", 40_000)
        if any(case.augmentation.crop for case in chosen.values()):
            cases.write_tree(folder, 1024 if where.type == "cpu" else 20_000)
            cases.pack_tree(folder)
        for case in chosen:
            rows += compare(case, chosen[case], folder, where, rounds, seconds, guests)
        if SCALING in names:
            rows += scaling(folder, where, 300 if where.type == "cpu" else 10_000)
    write_csv(details, pd.DataFrame(rows), digits=6)
    write_csv(table, summary(pd.DataFrame(rows)), digits=6)
