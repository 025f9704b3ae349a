"""GraB (Lu, Guo and De Sa, 2022): each epoch's gradients decide the order of the next.

Each example's gradient, less the last epoch's mean, gets the sign that keeps a running sum short.
The next epoch takes the positive examples in order, then the negative ones backwards. Only the
gradient of the last layer is used: for one example it is an outer product, so it is never formed.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.training.examples import Sequencer


class Grab:
    """Listens to a classifier's `head` as it trains, and rewrites the sequencer's order."""

    def __init__(self, head: nn.Linear, sequencer: Sequencer, labels: np.ndarray) -> None:
        self.sequencer, self.labels = sequencer, labels
        sequencer.orders = [sequencer.epoch(0)[0]]
        # The signed sum, the last epoch's mean gradient, and this epoch's so far.
        self.sums = torch.zeros(3, head.out_features, head.in_features + 1).to(head.weight.device)
        self.signs: list[float] = []
        head.register_forward_hook(self._listen)

    def _listen(self, head: nn.Module, inputs: tuple[Tensor], logits: Tensor) -> None:
        if not logits.requires_grad:
            return
        (order,), seen = self.sequencer.orders, len(self.signs)
        labels = torch.from_numpy(self.labels[order[seen : seen + len(logits)]]).to(logits.device)
        errors = logits.detach().softmax(1) - nn.functional.one_hot(labels, logits.shape[1])
        self._balance(errors, nn.functional.pad(inputs[0].detach(), (0, 1), value=1))
        if len(self.signs) == len(order):
            positive = np.array(self.signs) > 0
            self.sequencer.orders = [np.concatenate([order[positive], order[~positive][::-1]])]
            self.sums[1] = self.sums[2] / len(order)
            self.sums[::2], self.signs = 0, []

    def _balance(self, errors: Tensor, features: Tensor) -> None:
        """Example i's gradient is the outer product of `errors[i]` and `features[i]`."""
        running, mean, total = self.sums
        with_sum, with_mean = ((errors @ self.sums[:2]) * features).sum(2)
        products = (errors @ errors.T) * (features @ features.T)
        products += mean.square().sum() - with_mean - with_mean[:, None]
        leaning = (with_sum - (running * mean).sum()).cpu().numpy()
        for example, row in enumerate(products.cpu().numpy()):
            self.signs.append(1.0 if leaning[example] < 0 else -1.0)
            leaning += self.signs[-1] * row
        signs = errors.new_tensor(self.signs[-len(errors) :])
        running += (errors.T * signs) @ features - signs.sum() * mean
        total += errors.T @ features

    def state_dict(self) -> dict[str, Any]:
        order = torch.from_numpy(self.sequencer.orders[0])
        return {"order": order, "sums": self.sums, "signs": self.signs}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.sequencer.orders, self.signs = [state["order"].numpy()], list(state["signs"])
        self.sums.copy_(state["sums"])
