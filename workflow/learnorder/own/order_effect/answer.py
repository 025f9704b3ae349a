"""Put the figures of `order_effect` into words, which say yes or no only if an interval does.

One network was trained in several random orders (*folds*), each under several seeds, and likewise
in a kind of order that may be *better*, such as `spread`. Any disturbance moves the accuracy a
little, so the yardstick is the *rounding floor*: how far it moves when the initial weights are
*nudged* by a rounding error. Order matters if it moves the accuracy by more than that.

The `Effects` are in points, with 95% intervals, and NaN where they could not be estimated. `runs`
has a row for each training, with its `order`, `fold`, `seed` and accuracy `acc1`, from 0 to 1.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.own.order_effect.effects import Effects
from learnorder.stats.intervals import Interval

# 95% of the time, two independent runs differ by less than this many standard deviations.
APART = 1.96 * np.sqrt(2)
CANNOT_TELL = "These runs cannot tell."


class Answer(NamedTuple):
    """Whether order matters, why we say so, and what the user should do."""

    verdict: str
    reason: str
    advice: list[str]


class Findings(NamedTuple):
    """The answers to the page's further questions. One that cannot be given is empty."""

    order: str
    seed: str = ""
    carried: str = ""  # Whether a good order stays good under another seed.
    better: str = ""  # Whether the better order helps.


def answer(effects: Effects, runs: pd.DataFrame, better_order: str, better_file: str) -> Answer:
    """Return whether order matters.

    `better_order` names the kind that was tried beside random, such as `mine:order`. The names of
    its exported files begin with `better_file`, such as `mine.order`.
    """
    order = effects.order_sd
    floor = effects.rounding_sd
    ratio = effects.order_over_rounding
    if np.isnan(order.low):
        advice = ["Lower order_effect.recipe.lr, and run this again."]
        return Answer(CANNOT_TELL, "Too many of them diverged.", advice)
    if _may_be_at_chance(effects, runs):
        reason = (
            f"The network ({effects.accuracy.value:.1f}%) is not clearly better than always naming "
            f"the largest class ({effects.chance_accuracy.value:.1f}%), so the figures below say "
            "little."
        )
        advice = ["Raise order_effect.recipe.epochs or order_effect.seeds, and run this again."]
        return Answer(CANNOT_TELL, reason, advice)

    advice = _advice(effects, runs, better_order, better_file)
    if order.value < 1e-9:
        return Answer("No.", "Under each seed, every random order gave the same accuracy.", advice)
    by_order = f"The order alone moves the accuracy by {order.value:.2f} points"
    if np.isnan(floor.value):
        advice.append("Set order_effect.nudges to 4 or more, to measure the rounding floor.")
        return Answer("Perhaps.", f"{by_order}, but rounding alone might do as much.", advice)

    reason = f"{by_order}, and a rounding error in the initial weights by {floor.value:.2f}."
    if ratio.low > 1 or floor.value == 0:
        return Answer("Yes.", reason, advice)
    if ratio.high > 2:  # An interval from below 1 to above 2 is too wide to say no.
        reason += " The order may do no more than rounding, or over twice as much."
        if _more_runs(runs) not in advice:
            advice.append(_more_runs(runs))
        return Answer(CANNOT_TELL, reason, advice)
    return Answer("Not measurably more than rounding does.", reason, advice)


def _may_be_at_chance(effects: Effects, runs: pd.DataFrame) -> bool:
    """Whether the network may have learnt nothing.

    Few seeds give a wide interval even if every run has learnt, so the worst run must be at chance
    level too.
    """
    chance = effects.chance_accuracy.value
    worst = 100 * runs["acc1"].min()
    return effects.accuracy.low <= chance and worst <= chance + 1e-3


def _more_runs(runs: pd.DataFrame) -> str:
    """Return the advice to double the numbers of orders (`folds`) and of seeds."""
    folds = 2 * runs["fold"].nunique()
    seeds = 2 * runs["seed"].nunique()
    return (
        "For narrower intervals, repeat your command with this as its last setting after --config: "
        f"'order_effect={{folds: {folds}, seeds: {seeds}}}'. The finished runs are kept."
    )


def _advice(effects: Effects, runs: pd.DataFrame, better_order: str, better_file: str) -> list[str]:
    gain = effects.better_order_gain
    if gain.low > 0:
        advice = [
            f"Train in the order '{better_order}', which gains {_points(gain)}. "
            f"orders/{better_file}-1.npz holds one, for learnorder.samplers.ReplaySampler."
        ]
    elif gain.high <= 0:
        advice = [f"Keep shuffling at random: the order '{better_order}' gains nothing here."]
    else:
        advice = [
            f"These runs cannot tell whether the order '{better_order}' helps.",
            _more_runs(runs),
        ]

    if effects.carried_share.low > 0.5:  # Most of an order's effect is the same under every seed.
        random_runs = runs[runs["order"] == "random"]
        best_fold = random_runs.groupby("fold")["acc1"].mean().idxmax()
        advice.append(
            f"A good order stays good under other seeds. orders/random-{best_fold}.npz did best; "
            "check its lead on images other than these held-out ones."
        )
    gap = APART * np.hypot(effects.order_sd.value, effects.seed_sd.value)
    if gap >= 0.05:  # A smaller one would be printed as 0.0.
        advice.append(
            f"Two single runs can differ by {gap:.1f} points through order and seed "
            "alone. Average several runs before you trust a smaller difference."
        )
    return advice


def findings(effects: Effects, better_order: str) -> Findings:
    order = effects.order_sd
    if np.isnan(order.low):
        return Findings(order="Too few runs finished to tell.")
    if order.value == 0:
        of_order = "Under each seed, every order gave the same accuracy."
        of_carrying = ""
    else:
        of_order = f"Changing nothing but the order moves the accuracy by {_points(order)}."
        of_carrying = _carried_finding(effects.carried_share)
    return Findings(
        order=of_order,
        seed=_seed_finding(effects.seed_sd, order),
        carried=of_carrying,
        better=_better_finding(effects.better_order_gain, better_order),
    )


def _points(found: Interval) -> str:
    return f"{found.value:.2f} points (95% interval: {found.low:.2f} to {found.high:.2f})"


def _seed_finding(seed: Interval, order: Interval) -> str:
    if seed.high == 0:
        return "No effect of the seed shows, apart from what it does together with the order."
    if seed.low > order.high:
        which = "The seed matters more than the order."
    elif seed.high < order.low:
        which = "The order matters more than the seed."
    else:
        which = "These runs cannot tell whether the order or the seed matters more."
    return f"Averaged over orders, the seed moves it by {_points(seed)}. {which}"


def _carried_finding(share: Interval) -> str:
    if np.isnan(share.value):
        return "All of it: the orders differ in exactly the same way under every seed."
    if share.low > 0.5:
        meaning = "A good order mostly stays good under another seed, so it is worth keeping."
    elif share.low > 0:
        meaning = "A good order keeps some of its lead under another seed."
    elif share.high < 0.25:
        meaning = "An order that is good for one seed says little about the next."
    else:
        meaning = "These runs do not show that a good order stays good under another seed."
    size = f"{share.value:.0%} of the variance from order ({share.low:.0%} to {share.high:.0%})"
    return f"{size} carries across seeds. {meaning}"


def _better_finding(gain: Interval, better_order: str) -> str:
    if np.isnan(gain.low):
        return "Too few runs finished to tell."
    if gain.low > 0:
        return f"Yes. Over a random order, '{better_order}' gains {_points(gain)}."
    if gain.high < 0:
        loss = Interval(-gain.value, -gain.high, -gain.low)
        return f"No, it hurts. Against a random order, '{better_order}' loses {_points(loss)}."
    if gain.low == gain.high:
        return f"No: '{better_order}' gave the same accuracy as the random orders."
    return f"These runs cannot tell. '{better_order}' changes the accuracy by {_points(gain)}."
