"""An order that spends each epoch on the rows that still have something to teach.

From the logits that the training computes anyway, it gives each row a rate of visits:

- A row that the network has learnt comes less often.
- A row whose label looks wrong is mostly skipped, so that the network does not memorise it. The
  share of wrong labels is estimated from the logits too, and on clean data it is next to none.

A *visit* is one appearance of a row in the training. The loop calls `observe` after each step,
and the `Tally` adds up what each visit showed. Before each epoch it calls `order`, which takes in
the tally's means, adds each row's rate to the visits that it is *owed*, and has `quota` hand out
whole visits. The rest carries over, so a row with a rate of 0.2 comes about every fifth epoch.

A *misfit* is a label that the network ranks in the lower half of the classes. Misfits tell how
large a share of the labels to *doubt*. The doubt falls on each class's lowest margins.

Every epoch keeps its length. docs/methods.md says how the constants were chosen.
"""

import math
from typing import Any

import numpy as np

from learnorder.core.streams import stream
from learnorder.orders import quota
from learnorder.orders.pool import Pool
from learnorder.orders.protocol import Order, TrainingStep
from learnorder.orders.tally import Means, Tally

RECENT = 0.5  # The weight of the latest epoch in a running mean.

# A row's lead is its label's probability less that of the best other class.
LEARNING_LEAD = 0.1  # Up to this lead, a row comes at the full rate.
FADING_WIDTH = 0.4  # Beyond it, the rate falls as a bell curve of this width,
LEARNT_RATE = 0.2  # down to this share of the full rate.

# Later, the network may have memorised wrong labels, which hides them from the estimate.
ESTIMATING = 1 / 3  # The share of wrong labels is settled after this share of the epochs.
USUAL_MISFITS = 0.05  # The estimate on clean data is about this share, so it is subtracted.
MOST_DOUBTED = 0.5  # The largest share of the labels that is ever doubted.
DOUBT_EDGE = 0.15  # The width of the step from doubt to trust, as a share of the doubted rows.
DOUBTED_RATE = 0.03  # A doubted row still comes now and then, so that it can regain trust.

# Where labels are doubted, any row that the network clearly gets wrong comes less often too.
FULL_CAUTION = 0.1  # From this doubted share on, the following holds in full.
CAUTION_WIDTH = 0.3  # Below a lead of 0, the rate falls as a bell curve of this width,
CAUTIOUS_RATE = 0.1  # down to this share.

# The attributes that go into a checkpoint.
SAVED = ("epochs_seen", "margin", "lead", "was_clear", "was_misfit", "doubted", "owed")


class Adaptive(Order):
    """Each row comes at a rate that follows from its logits in the earlier epochs."""

    def __init__(self, pool: Pool, seed: int, epochs: int) -> None:
        self.labels = pool.labels
        self.classes = pool.classes()
        self.seed = seed
        self.epochs = epochs
        count = len(pool.labels)
        self.tally = Tally(count)

        self.epochs_seen = np.zeros(count)  # In how many epochs each row came.
        self.margin = np.zeros(count)  # The label's logit minus the best other: the epochs' mean.
        # Running means, over the epochs in which the row came:
        self.lead = np.zeros(count)
        self.was_clear = np.zeros(count)  # Whether the network was sure of some class.
        self.was_misfit = np.zeros(count)  # Whether it was sure, and the label ranked low.
        self.doubted = 0.0  # The share of the labels that are taken to be wrong.
        # The visits that each row is owed. They start at random, so that rare visits do not
        # all fall into the same epoch.
        self.owed = stream(seed, "adaptive").random(count) - 0.5

    def observe(self, step: TrainingStep) -> None:
        logits = step.logits.float()
        labels = step.targets.clamp(min=0)[:, None]  # The tally ignores negative labels.
        label_logit = logits.gather(1, labels)[:, 0]
        rival = logits.scatter(1, labels, -np.inf).amax(1)
        total = logits.logsumexp(1)
        label_chance = (label_logit - total).exp()
        rival_chance = (rival - total).exp()

        # A wrong label is as likely to rank in the lower half of the other classes as in the upper
        # half. So each one that is found there stands for about two.
        other_classes = logits.shape[1] - 1
        lower_half = logits.shape[1] // 2
        is_in_lower_half = (logits > label_logit[:, None]).sum(1) > other_classes - lower_half
        misfits = is_in_lower_half * (other_classes / lower_half)

        lead = label_chance - rival_chance
        confidence = label_chance.maximum(rival_chance)
        self.tally.add(step, lead, label_logit - rival, confidence, misfits)

    def order(self, epoch: int) -> np.ndarray:
        if latest := self.tally.take():
            self._learn(latest)
            if epoch <= math.ceil(ESTIMATING * self.epochs):
                self.doubted = self._doubted_share()
        self.owed += self._rates()
        visits = quota.visits(self.owed)
        # At most one visit carries over, as a credit or as a debt.
        self.owed = (self.owed - visits).clip(-1, 1)
        return quota.spaced(visits, self.labels, stream(self.seed, "adaptive", epoch))

    def _learn(self, latest: Means) -> None:
        """Take in the means of the epoch that has ended."""
        rows = latest.rows
        lead, margin, confidence, misfits = latest.values
        is_clear = confidence >= np.median(confidence)

        self.epochs_seen[rows] += 1
        self.margin[rows] += (margin - self.margin[rows]) / self.epochs_seen[rows]
        weight = np.where(self.epochs_seen[rows] == 1, 1, RECENT)
        self.lead[rows] += weight * (lead - self.lead[rows])
        self.was_clear[rows] += weight * (is_clear - self.was_clear[rows])
        self.was_misfit[rows] += weight * (is_clear * misfits - self.was_misfit[rows])

    def _doubted_share(self) -> float:
        """Estimate the share of wrong labels, from the rows of which the network is surest."""
        if not self.was_clear.any():
            return 0.0
        wrong = self.was_misfit.sum() / self.was_clear.sum()
        return float(np.clip(wrong - USUAL_MISFITS, 0, MOST_DOUBTED))

    def _rates(self) -> np.ndarray:
        """Return the visits that each row should get in an epoch. Their mean is 1."""
        rates = _fading(self.lead - LEARNING_LEAD, FADING_WIDTH, LEARNT_RATE)
        if self.doubted:
            # Doubt only moves visits within a class, so a rare or hard class is never given up.
            for members in self.classes:
                trusted = rates[members] * self._trust(members)
                rates[members] = trusted * rates[members].sum() / trusted.sum()
        return rates / rates.mean()

    def _trust(self, members: np.ndarray) -> np.ndarray:
        """Return a factor on the rate of each row of a class: small if its label looks wrong."""
        caution = min(self.doubted / FULL_CAUTION, 1)
        least = 1 - caution * (1 - CAUTIOUS_RATE)
        trust = _fading(-self.lead[members], CAUTION_WIDTH, least)
        is_seen = self.epochs_seen[members] > 0
        trust[is_seen] *= _without_lowest(self.margin[members][is_seen], self.doubted)
        return trust

    def state_dict(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in SAVED}
        return arrays | {"sums": self.tally.sums}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in SAVED:
            setattr(self, name, state[name])
        self.tally.sums = state["sums"]


def _fading(excess: np.ndarray, width: float, least: float) -> np.ndarray:
    """Return 1 up to an `excess` of 0, and beyond it a bell curve that falls to `least`."""
    distance = excess.clip(0) / width
    return least + (1 - least) * np.exp(-(distance**2))


def _without_lowest(margins: np.ndarray, doubted: float) -> np.ndarray:
    """Return about 1 for each row, but about 0 for the share `doubted` with the lowest margins."""
    rank = margins.argsort(kind="stable").argsort()
    quantile = (rank + 0.5) / len(margins)
    step = (1 + np.tanh((quantile - doubted) / (2 * DOUBT_EDGE * doubted))) / 2
    return DOUBTED_RATE + (1 - DOUBTED_RATE) * step


arrange = Adaptive  # The name by which every shipped kind of order is loaded.
