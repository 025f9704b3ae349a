"""Turn a batch from anyone's training loop into the record of a step, or say what is wrong.

`Recorder.update` and a sampler's `observe` both pass the user's arguments through `as_step`.
"""

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from learnorder.errors import UserError
from learnorder.orders.protocol import TrainingStep

IGNORED = -100  # The label that torch's cross-entropy leaves out.
SOFT_LABELS = (
    "`labels` must be whole class numbers. Soft labels, as from mixup or label smoothing, "
    "give no one class to follow: pass the original labels, and leave out mixed batches."
)


def as_step(
    index: Tensor | ArrayLike, logits: Tensor, labels: Tensor | ArrayLike, count: int
) -> TrainingStep:
    """Check a batch from a data set of `count` rows, and move it to the device of its logits.

    A binary model's one logit z becomes the two logits 0 and z. Numbers that lie on a device are
    not looked at, since that would make the training wait.
    """
    if not isinstance(logits, Tensor) or logits.ndim not in (1, 2):
        raise UserError(
            "`logits` must be a tensor of shape (batch, classes), or (batch,) for a binary model."
        )
    rows = _numbers(index, "index")
    targets = _numbers(labels, "labels")
    logits = logits.detach().float()

    if logits.ndim == 1 or logits.shape[1] == 1:
        positive = logits.flatten()
        logits = torch.stack([torch.zeros_like(positive), positive], 1)
        targets = _binary_labels(targets)
    # Labels with the shape of the logits are one-hot, or soft.
    if targets.is_floating_point() or targets.shape == logits.shape:
        raise UserError(SOFT_LABELS)
    if rows.is_floating_point() or rows.dtype == torch.bool:
        raise UserError("`index` must hold whole row numbers, such as `Indexed` gives.")

    rows = rows.long()
    targets = targets.long()
    _check("index", rows, len(logits), count)
    _check("labels", targets.where(targets != IGNORED, 0), len(logits), logits.shape[1])
    return TrainingStep(beside(logits, rows), logits, beside(logits, targets))


def beside(other: Tensor, tensor: Tensor) -> Tensor:
    """Return `tensor` on `other`'s device. A copy to the CPU blocks, lest it be read too early."""
    return tensor.to(other.device, non_blocking=not other.is_cpu)


def _numbers(values: Tensor | ArrayLike, name: str) -> Tensor:
    if isinstance(values, Tensor):
        return values.detach()
    array = np.array(values)
    if array.dtype.kind not in "iufb":
        raise UserError(f"`{name}` must be numbers. Number the classes as the logits' columns.")
    return torch.as_tensor(array)


def _binary_labels(labels: Tensor) -> Tensor:
    """Take labels as a binary loss does: 0.0 and 1.0, perhaps in a column."""
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels.flatten()
    if not labels.is_floating_point():
        return labels
    is_whole = labels == labels.round()
    if _is_readable(labels) and not is_whole.all():
        raise UserError(SOFT_LABELS)
    return labels.long().where(is_whole, -1)  # On a device, a soft label counts as out of range.


def _is_readable(numbers: Tensor) -> bool:
    """Return whether this is a plain tensor on the CPU, whose values can be read at no cost."""
    return type(numbers) is Tensor and numbers.is_cpu


def _check(name: str, numbers: Tensor, length: int, limit: int) -> None:
    if numbers.shape != (length,):
        raise UserError(
            f"`{name}` must have shape ({length},), one for each row of `logits`, not "
            f"{tuple(numbers.shape)}."
        )
    if _is_readable(numbers):
        values = numbers.numpy()
        wrong = values[(values < 0) | (values >= limit)]
        if wrong.size:
            raise UserError(f"`{name}` must lie from 0 to {limit - 1}, but holds {wrong[0]}.")
