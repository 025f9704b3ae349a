"""Do packing and training grow in step with the number of images, and does memory stay flat?

Packing turns a folder like ImageNet's into the store of JPEGs from which runs read. Both are timed
on generated photographs. Equal rates at both sizes mean that the time grows in step.
"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch

from learnorder.benchmark import cases
from learnorder.benchmark.serve import memory_field, peak_mb
from learnorder.core import files
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Examples, Network, Objective, Recipe, Run
from learnorder.training import engine, hardware
from learnorder.training.photos.workers import shared_workers
from learnorder.training.run import execute

HOST = torch.device("cpu")


def _workers_mb() -> float:
    """The memory that the decoding processes share with no other. NaN unless on Linux."""
    workers = shared_workers(cases.PHOTOGRAPHS.crop).all
    tables = [Path(f"/proc/{worker.pid}/smaps_rollup") for worker in workers]
    if not all(table.exists() for table in tables):
        return float("nan")
    return sum(memory_field(table, "Private_Dirty") for table in tables)


def _pack(root: Path, device: torch.device) -> dict[str, float]:
    started = time.perf_counter()
    cases.pack_tree(root)
    return {"seconds": time.perf_counter() - started, "peak_mb": peak_mb(HOST)}


def _train(root: Path, device: torch.device) -> dict[str, float]:
    """Time one epoch. The network is narrow, so that reading the store dominates the time."""
    run = Run(
        seed=0,
        network=Network(name="narrow_resnet"),
        objective=Objective(name="classes"),
        recipe=Recipe(optimizer="sgd", lr=0.01, batch_size=32, epochs=1),
        augmentation=cases.PHOTOGRAPHS,
        train=Examples(data=root / "store.npz"),
    )
    started_engine = engine.start_engine(device, Machine(), "auto", True)
    execute(run, root / "run.npz", "benchmark", started_engine)
    seconds = files.load_record(root / "run.npz")["seconds"]
    return {"seconds": seconds, "peak_mb": peak_mb(HOST), "workers_mb": _workers_mb()}


def scaling(folder: Path, device: torch.device, images: int) -> list[dict[str, str | float]]:
    """Pack and train on this many images, and on ten times as many, each in a fresh process."""
    rows = []
    for count in (images, 10 * images):
        root = folder / f"tree{count}"
        cases.write_tree(root, count)
        for name, work in {"imagenet-packing": _pack, "imagenet-epoch": _train}.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                measured = process.submit(work, root, device).result()
            row: dict[str, str | float] = {
                "case": name,
                "device": hardware.device_name(device),
                "loop": f"{count} images",
                "rate": count / measured["seconds"],
                **measured,
            }
            rows.append(row)
    return sorted(rows, key=lambda row: row["case"])
