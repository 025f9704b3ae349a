"""Muon (Jordan et al., 2024) for convolutions' filters, as cifar10-airbench applies it.

`torch.optim.Muon` takes only matrices, and works in bfloat16 even where that is emulated.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

# Jordan's polynomial a x + b x^3 + c x^5. Each application lifts small singular values towards 1.
A, B, C = 3.4445, -4.7750, 2.0315
ITERATIONS = 3
TINY = 1e-7


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1, by Newton-Schulz iterations.

    They run on the small Gram matrix, so the wide one is multiplied only twice.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + TINY)
    gram = matrix @ matrix.T
    product = factor = _polynomial(gram)
    for _ in range(ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = _polynomial(gram)
        product = factor @ product
    return product @ matrix


def _polynomial(gram: Tensor) -> Tensor:
    factor = gram.addmm(gram, gram, beta=B, alpha=C)
    factor.diagonal().add_(A)
    return factor


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised Nesterov momentum.

    In place of weight decay, a layer's filters are scaled to a mean square length of 1 before
    each step. That suits layers which a batch norm follows.
    """

    def __init__(self, filters: Iterable[Tensor], lr: float, momentum: float) -> None:
        super().__init__([{"params": list(filters)}], {"lr": lr, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for filters in group["params"]:
            if filters.grad is None:
                continue
            if not (state := self.state[filters]):
                state["velocity"] = torch.zeros_like(filters)
            velocity = state["velocity"].mul_(group["momentum"]).add_(filters.grad)
            # With the channels last, as they are stored, flattening copies nothing.
            ahead = filters.grad.add(velocity, alpha=group["momentum"]).movedim(1, -1)
            update = orthogonalised(ahead.flatten(1)).reshape(ahead.shape).movedim(-1, 1)
            filters.mul_(len(filters) ** 0.5 / (filters.norm() + TINY))
            filters.sub_(update, alpha=group["lr"])
