"""The arithmetic of a run: precision, determinism and compilation on one device."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware

# Floating-point operations above which a run is expected to repay its compilation.
COMPILE_ABOVE = {"cpu": 2e14, "cuda": 5e15}


@dataclass(frozen=True)
class Engine:
    device: torch.device
    dtype: torch.dtype
    deterministic: bool
    machine: Machine

    def autocast(self) -> torch.autocast:
        mixed = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if mixed else None, enabled=mixed)

    def compiles(self, operations: float) -> bool:
        if self.machine.compile == "auto":
            return operations > COMPILE_ABOVE[self.device.type] and hardware.can_compile(
                self.device
            )
        if self.machine.compile and not hardware.can_compile(self.device):
            raise UserError("compile is true, but there is no C++ compiler, or the GPU is too old.")
        return self.machine.compile

    def compile(self, model: nn.Module) -> Callable[..., Any]:
        torch.compiler.reset()
        options: dict[str, Any] = {"compile_threads": torch.get_num_threads()}
        if self.device.type == "cuda":
            # Without `deterministic`, kernels that round differently are chosen by timing them.
            options |= {"triton.cudagraphs": True, "deterministic": self.deterministic}
        return torch.compile(model, dynamic=False, options=options)


def start_engine(
    device: torch.device, machine: Machine, precision: Precision, deterministic: bool
) -> Engine:
    """Set the process up for a run."""
    cuda = device.type == "cuda"
    if precision == "auto":
        fallback: Precision = "float16" if cuda else "float32"
        precision = "bfloat16" if hardware.has_native_bfloat16(device) else fallback
    if cuda:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(deterministic)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.backends.cudnn.benchmark = not deterministic
        torch.backends.cudnn.allow_tf32 = precision != "float32"
    else:
        hardware.keep_freed_memory()
    return Engine(device, getattr(torch, precision), deterministic, machine)
