"""Save and load a run's final weights.

They lie beside the run's file, as a safetensors file whose metadata describes the network.

`run.py` saves them, and the target `predict` loads them. A user's code may be edited in between, in
a way that the weights still fit. So the file also holds that network's outputs for a few fixed
images, called its `probe`, and `load` refuses a network that no longer gives them.
"""

from pathlib import Path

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
    tensors = {}
    for name, value in network.state_dict().items():
        if isinstance(value, torch.Tensor):
            tensors[name] = value.detach().cpu().clone(memory_format=torch.contiguous_format)
    with files.atomic(run_file.with_suffix(SUFFIX)) as scratch:
        # Python writes the bytes, so that a full disk raises the same error as for any other file.
        scratch.write_bytes(safetensors.save(tensors, description.metadata()))


def load(path: Path) -> tuple[nn.Module, Description]:
    """Build the network that a file describes, with the file's weights, in evaluation mode."""
    description = Description.of(path)
    side = description.side
    outputs = description.outputs
    network: nn.Module
    if description.network.is_users:
        network = _own.create(description.network, side, outputs, seed=0)
    else:
        network = model.build(description.network, side, outputs, seed=0, pretrained=None)

    changed = UserError(
        f"{description.network.label} is no longer the network that {path} was trained with. "
        "Restore its code, or train again."
    )
    try:
        network.load_state_dict(safetensors.load_file(path))
    except RuntimeError:
        raise changed from None
    if description.probe and not _are_close(_probe(network, side), description.probe):
        raise changed
    return network.eval(), description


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
