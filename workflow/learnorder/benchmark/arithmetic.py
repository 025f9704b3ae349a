"""How near a training loop comes to the device's peak FLOPS."""

import time
from functools import cache

import torch

from learnorder.benchmark.cases import CLASSES, Case
from learnorder.settings.spec import Network
from learnorder.training import hardware, model


@cache
def matmul_rate(device: torch.device, dtype: torch.dtype) -> float:
    """Return the best FLOPS of a large matrix product, done directly or as a 1 x 1 convolution.

    On a CPU the two go through different libraries, and either can be the faster.
    """
    size = 8192 if device.type == "cuda" else 1024
    matrix = torch.randn(size, size, device=device, dtype=dtype)
    maps = matrix.view(1, size, 1, size).permute(0, 3, 1, 2)  # As a channels-last input.
    kernel = matrix[:, :, None, None]
    products = [lambda: matrix @ matrix, lambda: torch.conv2d(maps, kernel)]
    best = float("inf")
    for product in products * 20:
        started = time.perf_counter()
        product()[0, 0].sum().item()  # Reading a value waits for the device.
        best = min(best, time.perf_counter() - started)
    return 2 * size**3 / best


def least_seconds(case: Case, device: torch.device, mixed: bool) -> float:
    """The seconds that an image's convolutions would take at the device's matrix-multiply rate.

    A loop's images a second, times this, is the share of that rate which it reaches. `mixed` says
    whether the loop asks for 16-bit arithmetic, which a CPU has only with native bfloat16.
    """
    assert case.network
    side = case.augmentation.crop or 32
    network = model.build(Network(name=case.network), side, CLASSES, 0, None)
    half = torch.float16 if device.type == "cuda" else torch.bfloat16
    mixed &= device.type == "cuda" or hardware.has_native_bfloat16(device)
    dtype = half if mixed else torch.float32
    return model.training_operations(network, side) / matmul_rate(device, dtype)
