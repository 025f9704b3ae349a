"""Count GPUs without importing torch, which the Snakefile must not do."""

import ctypes
from functools import cache


@cache
def visible_gpus() -> int:
    """Ask NVIDIA's driver, which respects CUDA_VISIBLE_DEVICES."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value
