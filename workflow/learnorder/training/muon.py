"""Muon (Jordan et al., 2024) for convolutions' filters, as cifar10-airbench applies it.

`torch.optim.Muon` takes only matrices, and works in bfloat16 even where that is emulated.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

# Jordan's polynomial a x + b x^3 + c x^5. Each application lifts small singular values towards 1.
A = 3.4445
B = -4.7750
C = 2.0315
ITERATIONS = 3
TINY = 1e-7


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values brought near 1, by Newton-Schulz iterations.

    They run on the small Gram matrix, so the full matrix is multiplied only twice. An iteration
    would turn the matrix X into F X, where F is a polynomial of the Gram matrix G = X X^T. That
    turns G into F G F, so the next F needs no X, and the product of all F is applied at the end.
    """
    rows, columns = matrix.shape
    if rows > columns:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + TINY)
    gram = matrix @ matrix.T
    factor = _polynomial(gram)
    product = factor
    for _ in range(ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = _polynomial(gram)
        product = factor @ product
    return product @ matrix


def _polynomial(gram: Tensor) -> Tensor:
    """Return A + B gram + C gram^2. Multiplying the matrix by it is one iteration."""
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
            state = self.state[filters]
            if not state:
                state["velocity"] = torch.zeros_like(filters)
            velocity = state["velocity"].mul_(group["momentum"]).add_(filters.grad)
            nesterov = filters.grad.add(velocity, alpha=group["momentum"])
            # With the channels last, as they are stored, flattening copies nothing.
            channels_last = nesterov.movedim(1, -1)
            matrix = orthogonalised(channels_last.flatten(1))
            update = matrix.reshape(channels_last.shape).movedim(-1, 1)
            filters.mul_(len(filters) ** 0.5 / (filters.norm() + TINY))
            filters.sub_(update, alpha=group["lr"])
