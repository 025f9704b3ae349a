"""The processes of a distributed training.

Each process is a *rank*, and trains on its own share of every batch. An order that follows the
training exists once in each. The copies agree only if all observe the same steps, so a sampler has
the ranks' batches `joined` first.
"""

from typing import NamedTuple

import torch
from torch import Tensor, distributed

from learnorder.orders.protocol import TrainingStep


class Place(NamedTuple):
    """A process's rank, and the world size."""

    rank: int
    ranks: int


ALONE = Place(0, 1)


def place() -> Place:
    """Return this process's rank, and the number of ranks that have joined."""
    if distributed.is_available() and distributed.is_initialized():
        return Place(distributed.get_rank(), distributed.get_world_size())
    return ALONE


def joined(step: TrainingStep) -> TrainingStep:
    """Return one step that holds all ranks' batches. Every rank must call it, with equal shapes."""
    step = step._replace(
        rows=_in_turn(step.rows), logits=_in_turn(step.logits), targets=_in_turn(step.targets)
    )
    if step.loss is not None:
        step = step._replace(loss=_in_turn(step.loss.reshape(1)).mean())
    if step.head_inputs is not None:
        step = step._replace(head_inputs=_in_turn(step.head_inputs))
    return step


def _in_turn(local: Tensor) -> Tensor:
    """Gather all ranks' rows, one from each rank in turn, as the samplers deal them.

    If rank 0 has a, c and rank 1 has b, d, both get a, b, c, d.
    """
    parts = [torch.empty_like(local) for _ in range(place().ranks)]
    distributed.all_gather(parts, local.contiguous())
    return torch.stack(parts, 1).flatten(0, 1)
