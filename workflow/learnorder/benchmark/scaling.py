"""Do packing and training grow in step with the number of images, and does memory stay flat?"""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch

from learnorder.benchmark import cases
from learnorder.benchmark.contender import peak_mb
from learnorder.core import files
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Examples, Network, Objective, Recipe, Run
from learnorder.training import engine, hardware
from learnorder.training.run import execute

HOST = torch.device("cpu")


def _pack(root: Path, device: torch.device) -> tuple[float, float]:
    started = time.perf_counter()
    cases.pack_tree(root)
    return time.perf_counter() - started, peak_mb(HOST)


def _train(root: Path, device: torch.device) -> tuple[float, float]:
    """A narrow network, so that the store and not the arithmetic decides."""
    run = Run(
        seed=0,
        network=Network(name="narrow_resnet"),
        objective=Objective(name="classes"),
        recipe=Recipe(optimizer="sgd", lr=0.01, batch_size=32, epochs=1),
        augmentation=cases.PHOTOGRAPHS,
        train=Examples(data=root / "store.npz"),
    )
    execute(
        run, root / "run.npz", "benchmark", engine.start_engine(device, Machine(), "auto", True)
    )
    return files.load_record(root / "run.npz")["seconds"], peak_mb(HOST)


def scaling(folder: Path, device: torch.device, images: int) -> list[dict[str, Any]]:
    rows = []
    for count in (images, 10 * images):
        cases.write_tree(root := folder / f"tree{count}", count)
        for name, work in {"imagenet-packing": _pack, "imagenet-epoch": _train}.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                seconds, peak = process.submit(work, root, device).result()
            rows.append(
                {"case": name, "device": hardware.device_name(device), "loop": f"{count} images"}
                | {"rate": count / seconds, "seconds": seconds, "peak_mb": peak}
            )
    return sorted(rows, key=lambda row: row["case"])
