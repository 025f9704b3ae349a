"""Make a user's network deterministic: its random draws, and its backward pass on CUDA.

The shipped networks need neither, but a user's may have dropout, or a layer that torch refuses to
run deterministically on CUDA. `_own.py` therefore wraps each in `Repeatable`, which the loop then
trains as it does a shipped one.
"""

import random
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from learnorder.core.streams import stream

# Name prefixes of the operations that `torch.use_deterministic_algorithms` refuses on CUDA.
UNREPEATABLE = (
    "adaptive_avg_pool",
    "adaptive_max_pool",
    "avg_pool3d",
    "fractional_max_pool",
    "grid_sample",
    "max_unpool",
)
# It also refuses these modes of `pad` and `interpolate`.
UNREPEATABLE_MODES = ("reflect", "area", "linear", "bicubic", "trilinear")


def seed_all(seed: int, *names: str | int) -> int:
    """Seed Python's and NumPy's global generators, and torch's on the CPU. Return their seed."""
    number = int(stream(seed, *names).integers(2**63))
    random.seed(number)
    np.random.seed(number % 2**32)  # noqa: NPY002
    torch.default_generator.manual_seed(number)
    return number


class OnHostIfUnrepeatable(TorchFunctionMode):
    """Runs on the CPU the operations that have no deterministic backward pass on CUDA."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        name = getattr(func, "__name__", "")
        is_listed = name.startswith(UNREPEATABLE) or kwargs.get("mode") in UNREPEATABLE_MODES
        # torch computes a pool to 1 x 1 as a mean, which is deterministic.
        is_plain_mean = name == "adaptive_avg_pool2d" and args[1] in (1, (1, 1))
        if not is_listed or is_plain_mean:
            return func(*args, **kwargs)

        on_host = [each.cpu() if isinstance(each, Tensor) else each for each in args]
        result = func(*on_host, **kwargs)
        device = args[0].device
        if isinstance(result, Tensor):
            return result.to(device)
        return tuple(part.to(device) for part in result)


class LinearCall(NamedTuple):
    """What went into a linear layer, and what came out."""

    inputs: Tensor
    outputs: Tensor


class Repeatable(nn.Module):
    """Wraps a network, and seeds all generators before each forward pass.

    So dropout depends on the seed and the step alone, and a run repeats and resumes exactly.
    """

    def __init__(self, network: nn.Module, seed: int) -> None:
        super().__init__()
        self.network = network
        self.seed = seed
        self.step = 0  # The forward passes in training mode so far.

    def forward(self, images: Tensor) -> Tensor:
        self.reseed(images.is_cuda)
        strict = images.is_cuda and self.training and torch.are_deterministic_algorithms_enabled()
        with OnHostIfUnrepeatable() if strict else nullcontext():
            return self.network(images.contiguous()).float()

    def with_head_inputs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the outputs, and the inputs of the last linear layer that ran.

        An order such as GraB reads them. If the network does not end in a linear layer, the inputs
        have no columns.
        """
        calls: list[LinearCall] = []

        def note(layer: nn.Module, inputs: tuple[Tensor, ...], outputs: Tensor) -> None:
            calls.append(LinearCall(inputs[0], outputs))

        layers = [layer for layer in self.network.modules() if isinstance(layer, nn.Linear)]
        with ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(layer.register_forward_hook(note))
            outputs = self(images)
        if calls and calls[-1].outputs.shape == outputs.shape:
            return outputs, calls[-1].inputs.detach().float()
        return outputs, outputs.new_zeros(len(outputs), 0)

    @torch.compiler.disable
    def reseed(self, cuda: bool) -> None:
        if self.training:
            self.step += 1
        number = seed_all(self.seed, "dropout", self.step)
        if cuda:
            torch.cuda.manual_seed(number)

    def to(self, *target: Any, memory_format: Any = None, **more: Any) -> Self:
        """Ignore `memory_format`: with channels last, the common `x.view(len(x), -1)` fails."""
        return super().to(*target, **more)

    def get_extra_state(self) -> int:
        """torch puts this into the `state_dict`."""
        return self.step

    def set_extra_state(self, state: int) -> None:
        self.step = state
