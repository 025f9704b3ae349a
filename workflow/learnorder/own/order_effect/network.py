"""Try a user's own network before the long work starts."""

from pathlib import Path

import torch

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.training.networks._own import CONTRACT, create


def main(name: str, source: str, side: int, classes: int, output: Path) -> None:
    network = create(name, side, classes, seed=0)
    # Some networks, such as GoogLeNet, return more than their logits while they train.
    if not isinstance(logits := network.train()(torch.zeros(2, 3, side, side)), torch.Tensor):
        raise UserError(f"In training mode, {name} gives a {type(logits).__name__}. {CONTRACT}")
    parameters = sum(parameter.numel() for parameter in network.parameters())
    files.write_json(output, {"name": name, "source": source, "parameters": parameters})
