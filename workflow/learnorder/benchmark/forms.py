"""The loops that compete in a case: the stock loop, variants of ours, SPDL and other checkouts.

Each function returns `Form`s by the names that the table shows. A form only describes a loop: its
module in this package, and the options of that module's `steps`. `compare` runs them beside ours.
The stock loop is plain PyTorch with a `DataLoader`, and SPDL is a library for fast loading.
"""

import subprocess
from pathlib import Path

import torch

from learnorder.benchmark.cases import CPU_SCALE, Case
from learnorder.benchmark.contender import Contender, Form, Options
from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.training import hardware


def stock(case: Case, folder: Path, device: torch.device, seconds: float) -> dict[str, Form]:
    """The stock loop with its best number of workers, and with every other option that helps.

    One process tries the options in turn, for `seconds` each, and keeps each one that is faster.
    """
    cores = torch.get_num_threads()
    tried: dict[float, Options] = {}  # By their rates.
    with Contender(Form("stock", {"workers": 0}), case, folder, device) as trial:

        def best_after(options: Options) -> Options:
            """Time these options, and return the fastest so far."""
            if tried:  # The first options are those that the process has started with.
                trial.ask("start", options)
            trial.ask("turn", seconds / 3)  # Use up what was fetched during the first step.
            images, taken = trial.ask("turn", seconds)
            log.info("  stock with %s: %.0f images/s", options, images / taken)
            tried[images / taken] = options
            return tried[max(tried)]

        for workers in sorted({0, max(cores // 2, 1), cores}):
            best = best_after({"workers": workers})
        forms = {"stock": Form("stock", best)}
        if case.network:
            is_available = {
                "channels_last": True,
                "autocast": device.type == "cuda" or hardware.has_native_bfloat16(device),
                "compile": hardware.can_compile(device),
            }
            for option, is_possible in is_available.items():
                if is_possible:
                    best = best_after(best | {option: True})
            forms["stock, tuned"] = Form("stock", best)
    return forms


def variations(case: Case, device: torch.device) -> dict[str, Form]:
    """Ours with one thing changed."""
    options: dict[str, Options] = {}
    if case.network and case not in CPU_SCALE.values():
        options["ours, float32, eager"] = {"precision": "float32", "compile": False}
    if device.type == "cuda" and case.network:
        options["ours, not deterministic"] = {"deterministic": False}
    if device.type == "cuda" and case.augmentation.crop:
        options |= {f"ours, {where} decodes": {"decode": where} for where in ("cpu", "cuda")}
    return {name: Form("ours", each) for name, each in options.items()}


def fast_loader(case: Case) -> dict[str, Form]:
    """SPDL's loader, if it is installed and the case is that of loading photographs alone."""
    if case.network or not case.augmentation.crop:
        return {}
    try:
        from spdl.io.utils import get_ffmpeg_versions

        get_ffmpeg_versions()
    except (ImportError, RuntimeError):
        log.info("  With spdl and FFmpeg's libraries installed, a fast loader would take part.")
        return {}
    return {"spdl": Form("fast_loader")}


def checkouts(folders: list[Path]) -> dict[str, Form]:
    """Ours as other checkouts have it, each named by its commit or else by its folder."""
    forms = {}
    for folder in map(Path.resolve, folders):
        if not (folder / "workflow/learnorder/benchmark/ours.py").is_file():
            raise UserError(f"{folder} is not a checkout of learnorder.")
        name = folder.name
        if (folder / ".git").exists():
            describe = ["git", "-C", str(folder), "rev-parse", "--short", "HEAD"]
            name = subprocess.check_output(describe, text=True).strip()
        if f"ours at {name}" in forms:
            raise UserError(f"Two of the other checkouts would both be called {name}.")
        forms[f"ours at {name}"] = Form("ours", library=folder / "workflow")
    return forms
