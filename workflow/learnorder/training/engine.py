"""The arithmetic of a run: precision, determinism and compilation on one device.

`jobs.py` starts an engine for each run. It comes from the run's `precision` and `deterministic`,
and from `Machine`, the settings that are no part of a run's identity. Among those, `compile` is
true, false or "auto", which compiles only the runs that are long enough to gain by it.
"""

import copy
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from learnorder.core.progress import log
from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Precision
from learnorder.training import hardware

# Above this many floating-point operations in a run, compiling should save more time than it costs.
COMPILE_ABOVE = {"cpu": 2e14, "cuda": 5e15}
# On CUDA the first call warms up, the second captures a graph, and the third replays it.
TRIAL_CALLS = 3


@dataclass(frozen=True)
class Engine:
    """A device, and how to compute on it. `start_engine` makes one."""

    device: torch.device
    dtype: torch.dtype
    deterministic: bool
    machine: Machine

    def autocast(self) -> torch.autocast:
        """Return the context in which a forward pass has the run's precision."""
        mixed = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if mixed else None, enabled=mixed)

    def compiles(self, operations: float) -> bool:
        """Return whether a run of this many floating-point operations is to be compiled.

        If the compiler is missing, that is a warning, or under `compile=true` a `UserError`.
        """
        if self.machine.compile == "auto" and operations <= COMPILE_ABOVE[self.device.type]:
            return False
        problems = hardware.compiler_problems(self.device, self.machine)
        for problem in problems:
            if problem.fatal:
                raise UserError(str(problem))
            log.warning("Warning: %s", problem)
        return bool(self.machine.compile) and not problems

    def compile(self, model: nn.Module, batch: Tensor) -> Callable[..., Any] | None:
        """Return the compiled model, or None if compiling fails.

        The forward and backward passes are tried on `batch`, so that a failure shows now and not
        during training. The weights are restored afterwards.
        """
        state = copy.deepcopy(model.state_dict())
        try:
            with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
                compiled = self._compiled(model.train())
                for _ in range(TRIAL_CALLS):
                    model.zero_grad()
                    with self.autocast():
                        outputs = compiled(batch)
                    outputs.sum().backward()
        except Exception as error:  # Compilers, linkers and drivers share no error class.
            reason = " ".join(str(error).split())[:300]
            log.warning("Warning: the compilation failed, so the run does without: %s", reason)
            return None
        finally:
            model.zero_grad()
            model.load_state_dict(state)
        return compiled

    def _compiled(self, model: nn.Module) -> Callable[..., Any]:
        torch.compiler.reset()
        # By default, the whole backward pass would run under autocast, the last layer's included.
        torch._functorch.config.backward_pass_autocast = "off"
        options: dict[str, Any] = {"compile_threads": torch.get_num_threads()}
        if self.device.type == "cuda":
            # Without `deterministic`, kernels that round differently are chosen by timing them.
            options |= {"triton.cudagraphs": True, "deterministic": self.deterministic}
        return torch.compile(model, dynamic=False, options=options)


def start_engine(
    device: torch.device, machine: Machine, precision: Precision, deterministic: bool
) -> Engine:
    """Choose the precision, and set torch's process-wide options for a run.

    `deterministic` matters only on CUDA. There it allows only kernels that repeat bit for bit.
    """
    cuda = device.type == "cuda"
    if precision == "auto":
        precision = _fastest_precision(device)
    if cuda:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(deterministic)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.backends.cudnn.benchmark = not deterministic
        torch.backends.cudnn.allow_tf32 = precision != "float32"
    else:
        hardware.keep_freed_memory()
    return Engine(device, getattr(torch, precision), deterministic, machine)


def _fastest_precision(device: torch.device) -> Precision:
    if hardware.has_native_bfloat16(device):
        return "bfloat16"
    return "float16" if device.type == "cuda" else "float32"
