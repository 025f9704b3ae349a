"""Ask NVIDIA's driver about the GPUs, without importing torch, which the Snakefile must not do."""

import ctypes
from dataclasses import dataclass
from functools import cache

# From cuda.h.
STUB_LIBRARY, NO_DEVICE = 34, 100
CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]


@dataclass(frozen=True)
class Driver:
    cuda: int = 0  # The newest major version of CUDA that it runs.
    gpus: tuple[Gpu, ...] = ()  # Those in CUDA_VISIBLE_DEVICES, numbered as torch numbers them.
    error: int = 0  # CUDA's code, if it is installed and does not start.


@cache
def driver() -> Driver:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return Driver()

    def number(function: str, *arguments: int) -> int:
        answer = ctypes.c_int()
        getattr(library, function)(ctypes.byref(answer), *arguments)
        return answer.value

    def gpu(index: int) -> Gpu:
        device, name = number("cuDeviceGet", index), ctypes.create_string_buffer(256)
        library.cuDeviceGetName(name, len(name), device)
        major = number("cuDeviceGetAttribute", CAPABILITY_MAJOR, device)
        minor = number("cuDeviceGetAttribute", CAPABILITY_MINOR, device)
        return Gpu(name.value.decode(errors="replace"), (major, minor))

    if error := library.cuInit(0):
        return Driver(error=0 if error in (STUB_LIBRARY, NO_DEVICE) else error)
    gpus = tuple(map(gpu, range(number("cuDeviceGetCount"))))
    return Driver(number("cuDriverGetVersion") // 1000, gpus)


def visible_gpus() -> int:
    return len(driver().gpus)
