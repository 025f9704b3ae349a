"""A user's own loss, named as `package.module:function`.

The planning calls `try_out` before any job starts, and each run calls `build`. The network has one
output, as in `Regression`, whose `score` gives it as a flat tensor, after a sigmoid if that is set.
"""

import numpy as np
import torch
from torch import Tensor

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.settings.spec import Objective
from learnorder.training.objectives.regression import Regression
from learnorder.training.task import Task

CONTRACT = (
    "A loss takes the network's outputs and the true scores, two tensors of shape (batch,). "
    "It returns one number, as a tensor that torch can differentiate."
)
TRIAL_BATCH = 64


class UsersLoss(Regression):
    def __init__(self, spec: Objective) -> None:
        super().__init__(spec)
        with plugins.blaming(f"The loss {spec.name} cannot be imported"):
            self.function = plugins.function("objectives", spec.name)

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.function(self.score(outputs), targets.float(), **self.spec.options)


def build(spec: Objective, targets: np.ndarray, classes: int) -> Task:
    return UsersLoss(spec)


def try_out(spec: Objective) -> None:
    """Call the loss on one batch, and refuse it if no network could learn from it."""
    task = UsersLoss(spec)
    # The two leading parameters are the outputs and the scores. Any others are options.
    plugins.check_options(spec.name, task.function, spec.options, leading=2)
    generator = torch.Generator().manual_seed(0)
    outputs = torch.randn(TRIAL_BATCH, 1, generator=generator, requires_grad=True)
    scores = torch.rand(TRIAL_BATCH, generator=generator)
    with plugins.blaming(f"The loss {spec.label} fails on a batch of {TRIAL_BATCH}", CONTRACT):
        loss = task(outputs, scores)

    if not isinstance(loss, Tensor):
        raise UserError(f"The loss {spec.label} gives a {type(loss).__name__}. {CONTRACT}")
    if loss.ndim:
        raise UserError(
            f"The loss {spec.label} gives no scalar, but the shape {tuple(loss.shape)}. Take its "
            f"mean. {CONTRACT}"
        )
    if loss.requires_grad:
        with plugins.blaming(f"The loss {spec.label} cannot be differentiated"):
            loss.backward()
    if outputs.grad is None or not outputs.grad.any():
        raise UserError(
            f"The loss {spec.label} gives the outputs no gradient. Comparisons, sorting, "
            "`detach` and NumPy all lose it."
        )
    if not loss.isfinite() or not outputs.grad.isfinite().all():
        raise UserError(
            f"The loss {spec.label} or its gradient is not finite. An output can be any number, "
            "below 0 too, unless `cscore.sigmoid` is on."
        )
