"""Save and load a run's final weights.

They lie beside the run's file, as a safetensors file whose metadata describes the network.

`run.py` saves them, and the target `predict` loads them. A user's code may be edited in between, in
a way that the weights still fit. So the file also holds that network's outputs for a few fixed
images, called its `probe`, and `load` refuses a network that no longer gives them.
"""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import torch as safetensors
from torch import nn

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.settings.spec import Run
from learnorder.training import model
from learnorder.training.description import SUFFIX, Description
from learnorder.training.networks import _own

# Devices round differently, so a probe's outputs may move by this share of their Euclidean norm.
TOLERANCE = 0.02
# A user's module may have state that is no tensor, as from `get_extra_state`. The format holds only
# tensors, so all of that goes into one tensor of bytes, with this name.
OTHER_STATE = "learnorder.other_state"


def save(run_file: Path, run: Run, network: nn.Module, side: int, outputs: int) -> None:
    """Write the network's weights beside `run_file`.

    A user's network is saved without our wrapper `Repeatable`, so that their own code can load it.
    """
    is_users = run.network.is_users
    if is_users:
        network = network.get_submodule("network")
    description = Description(
        format=files.FORMAT,
        network=run.network,
        objective=run.objective,
        side=side,
        outputs=outputs,
        is_cropped=bool(run.augmentation.crop),
        probe=_probe(network, side) if is_users else None,
    )
    tensors = _as_tensors(network.state_dict())
    with files.atomic(run_file.with_suffix(SUFFIX)) as scratch:
        # Python writes the bytes, so that a full disk raises the same error as for any other file.
        scratch.write_bytes(safetensors.save(tensors, description.metadata()))


def load(path: Path) -> tuple[nn.Module, Description]:
    """Build the network that a file describes, with the file's weights, in evaluation mode."""
    description = Description.of(path)
    side = description.side
    outputs = description.outputs
    state: dict[str, Any] = safetensors.load_file(path)
    network: nn.Module
    if description.network.is_users:
        if OTHER_STATE in state:
            state.update(_other_state(state.pop(OTHER_STATE), path))
        network = _own.create(description.network, side, outputs, seed=0)
    else:
        network = model.build(description.network, side, outputs, seed=0, pretrained=None)

    changed = UserError(
        f"{description.network.label} is no longer the network that {path} was trained with. "
        "Restore its code, or train again."
    )
    try:
        network.load_state_dict(state)
    except RuntimeError:
        raise changed from None
    if description.probe and not _are_close(_probe(network, side), description.probe):
        raise changed
    return network.eval(), description


def _as_tensors(state: dict[str, Any]) -> dict[str, torch.Tensor]:
    tensors = {}
    others = {}
    for name, value in state.items():
        if isinstance(value, torch.Tensor):
            tensors[name] = value.detach().cpu().clone(memory_format=torch.contiguous_format)
        else:
            others[name] = value
    if others:
        buffer = io.BytesIO()
        torch.save(others, buffer)
        tensors[OTHER_STATE] = torch.frombuffer(bytearray(buffer.getvalue()), dtype=torch.uint8)
    return tensors


def _other_state(stored: torch.Tensor, path: Path) -> dict[str, Any]:
    """Read the tensor `OTHER_STATE`. Under `weights_only`, a file cannot run any code."""
    buffer = io.BytesIO(stored.numpy().tobytes())
    try:
        return torch.load(buffer, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise UserError(
            f"The network's state in {path} holds an object that cannot be loaded safely. Let its "
            "`get_extra_state` return only tensors and Python's plain values, and train again."
        ) from None


def _are_close(outputs: list[float], stored: list[float]) -> bool:
    distance = np.linalg.norm(np.subtract(outputs, stored))
    return bool(distance <= TOLERANCE * np.linalg.norm(stored))


@torch.no_grad()
def _probe(network: nn.Module, side: int) -> list[float]:
    """Return the outputs for a few fixed images. They change if the network's code does."""
    images = stream(0, "probe").standard_normal((4, 3, side, side), dtype=np.float32)
    device = next(network.parameters()).device
    network.eval()
    outputs = network(torch.from_numpy(images).to(device))
    return outputs.flatten().tolist()
