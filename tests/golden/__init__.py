"""Golden checks: what each stage gives on tiny, fixed inputs. `python tests/relock.py` uses them.

A check takes an empty folder and returns arrays. Whole numbers and text must stay equal. Other
numbers are kept as a few random projections, which may move by rounding and no further.
"""

import importlib
import json
import pkgutil
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from learnorder.core import calls, files

FILE = Path(__file__).with_name("recorded.json")
TOLERANCE = 2e-3  # Of an array's length. Processors differ by far less: see docs/development.md.
CHECKS = {}


def check(name, *stages):
    """Register a check, with the stages that it runs."""

    def register(function):
        CHECKS[name] = stages, function
        return function

    return register


def checks():
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"golden.{module.name}")
    return CHECKS


def made(folder, module, /, **arguments):
    """Run a stage as the workflow would, and return the path of its file."""
    output = folder / f"{module}-{len(list(folder.iterdir()))}.npz"
    calls.call(module, arguments | {"output": output})
    return output


def stored(folder, name, record=None, **arrays):
    files.save(path := folder / f"{name}.npz", arrays, record)
    return path


def sketch(array):
    array = np.asarray(array)
    if array.dtype.kind != "f":
        return files.fingerprint(array)[:12]
    values = np.nan_to_num(array.astype(np.float64).ravel(), nan=-7)
    signs = np.random.RandomState(0).choice([-1, 1], (3, len(values)))
    return [float(f"{x:.6g}") for x in (np.linalg.norm(values), *signs @ values)]


def measure(name):
    """In float32, as on a processor without bfloat16."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(torch.cpu, "_is_avx512_bf16_supported", bool),
        mock.patch.object(torch.cpu, "_is_amx_tile_supported", bool),
    ):
        return {key: sketch(value) for key, value in checks()[name][1](Path(folder)).items()}


def distance(now, before):
    if isinstance(now, list) and isinstance(before, list):
        return np.abs(np.subtract(now, before)).max() / max(before[0], 1e-6)
    return 0 if now == before else np.inf


def differences(now, before):
    """The recorded arrays that have changed or gone. One more array breaks no stored file."""
    return [key for key in before if distance(now.get(key), before[key]) > TOLERANCE]


def recorded():
    return json.loads(FILE.read_text()) if FILE.exists() else {}
