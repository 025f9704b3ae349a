"""Find the stock loop's best form, then alternate it with ours."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from typing import Any

import torch

from learnorder.benchmark.cases import CLASSES, Case
from learnorder.benchmark.contender import Contender
from learnorder.core.progress import log
from learnorder.settings.spec import Network
from learnorder.training import hardware, model


def matmul_rate(device: torch.device, dtype: torch.dtype) -> float:
    """The best operations a second of a large product: direct, or as a 1 x 1 convolution.

    On a CPU the two go through different libraries, and either can be the faster.
    """
    size = 8192 if device.type == "cuda" else 1024
    matrix = torch.randn(size, size, device=device, dtype=dtype)
    maps, kernel = matrix.view(1, size, 1, size).permute(0, 3, 1, 2), matrix[:, :, None, None]
    best = float("inf")
    for product in [lambda: matrix @ matrix, lambda: torch.conv2d(maps, kernel)] * 20:
        started = time.perf_counter()
        product()[0, 0].sum().item()
        best = min(best, time.perf_counter() - started)
    return 2 * size**3 / best


def _stock_forms(
    case: Case, folder: Path, device: torch.device, seconds: float, stack: ExitStack
) -> dict[str, Contender]:
    def faster(best: tuple[Contender, float] | None, **options: Any) -> tuple[Contender, float]:
        rival = stack.enter_context(closing(Contender("stock", case, folder, device, **options)))
        speed = rival.ask(seconds)
        log.info("  stock with %s: %.0f images/s", options, speed)
        if best and best[1] >= speed:
            rival.close()
            return best
        if best and best[0] not in forms.values():
            best[0].close()
        return rival, speed

    forms: dict[str, Contender] = {}
    cores = torch.get_num_threads()
    best = faster(None, workers=0)
    for workers in sorted({max(cores // 2, 1), cores}):
        best = faster(best, workers=workers)
    forms["stock"] = best[0]
    if case.network:
        helps = {
            "channels_last": True,
            "autocast": device.type == "cuda" or hardware.has_native_bfloat16(device),
            "compile": hardware.can_compile(device),
        }
        for option in filter(helps.get, helps):
            best = faster(best, **best[0].options, **{option: True})
        forms["stock, tuned"] = best[0]
    return forms


def _our_forms(case: Case, device: torch.device) -> dict[str, dict[str, Any]]:
    forms: dict[str, dict[str, Any]] = {"ours": {}}
    if case.network:
        forms["ours, float32, eager"] = {"precision": "float32", "compile": False}
    if device.type == "cuda" and case.network:
        forms["ours, not deterministic"] = {"deterministic": False}
    if device.type == "cuda" and case.augmentation.crop:
        forms |= {f"ours, {where} decodes": {"decode": where} for where in ("cpu", "cuda")}
    return forms


def compare(
    name: str, case: Case, folder: Path, device: torch.device, rounds: int, seconds: float
) -> list[dict[str, Any]]:
    log.info("%s", name)
    rows = []
    with ExitStack() as stack:
        field = _stock_forms(case, folder, device, seconds, stack)
        for form, options in _our_forms(case, device).items():
            field[form] = stack.enter_context(
                closing(Contender("ours", case, folder, device, **options))
            )
        rates = [{form: one.ask(seconds) for form, one in field.items()} for _ in range(rounds)]
        for form, one in field.items():
            own = [round_[form] for round_ in rates]
            log.info("  %s: %.0f images/s", form, median(own))
            rows.append(
                {"case": name, "device": hardware.device_name(device), "loop": form}
                | {"threads": torch.get_num_threads(), "batch_size": case.batch_size[device.type]}
                | {"options": " ".join(f"{key}={value}" for key, value in one.options.items())}
                | {"rate": median(own), "slowest": min(own), "fastest": max(own)}
                | {"startup_seconds": one.startup, "peak_mb": one.ask("peak")}
            )
            if case.network:
                mixed = one.options.get("autocast") or (
                    form[:4] == "ours" and "float32" not in form
                )
                rows[-1]["matmul_share"] = median(own) * _cost(case, device, bool(mixed))
                rows[-1]["convolution_share"] = one.ask("profile")
    return rows


def _cost(case: Case, device: torch.device, mixed: bool) -> float:
    """The seconds that an image would take at the device's matrix-multiply rate."""
    assert case.network
    side = case.augmentation.crop or 32
    network = model.build(Network(name=case.network), side, CLASSES, 0, None)
    half = torch.float16 if device.type == "cuda" else torch.bfloat16
    mixed &= device.type == "cuda" or hardware.has_native_bfloat16(device)
    return model.training_operations(network, side) / matmul_rate(
        device, half if mixed else torch.float32
    )
