"""The figures of `order_effect` in plain words. They say yes or no only where an interval does."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.stats.intervals import Interval

# Two independent runs differ by less than this many standard deviations, 19 times in 20.
APART = 1.96 * np.sqrt(2)


class Answer(NamedTuple):
    verdict: str
    reason: str
    advice: list[str]


def answer(found: dict[str, Interval], runs: pd.DataFrame, better: str) -> Answer:
    """Does order matter, and what should the user do?"""
    order, floor, ratio = found["order_sd"], found["rounding_sd"], found["order_over_rounding"]
    accuracy, chance = found["accuracy"], found["chance_accuracy"].value
    if np.isnan(order.low):
        advice = ["Lower order_effect.recipe.lr, and run this again."]
        return Answer("These runs cannot tell.", "Too many of them diverged.", advice)
    # A few seeds give a wide interval even where every run has learned.
    if accuracy.low <= chance and 100 * runs["acc1"].min() <= chance + 1e-3:
        return Answer(
            "These runs cannot tell.",
            f"The network ({accuracy.value:.1f}%) is not clearly better than always naming the "
            f"largest class ({chance:.1f}%), so the figures below say little.",
            ["Raise order_effect.recipe.epochs or order_effect.seeds, and run this again."],
        )
    if order.value < 1e-9:
        reason = "Under each seed, every random order gave the same accuracy."
        return Answer("No.", reason, _advice(found, runs, better))
    moves = f"The order alone moves the accuracy by {order.value:.2f} points"
    rounding = f"{moves}, and a rounding error in the initial weights by {floor.value:.2f}"
    advice = _advice(found, runs, better)
    if np.isnan(floor.value):
        advice.append("Set order_effect.nudges to 4 or more, to measure the rounding floor.")
        return Answer("Perhaps.", f"{moves}, but rounding alone might do as much.", advice)
    if ratio.low > 1 or not floor.value:
        return Answer("Yes.", f"{rounding}.", advice)
    if ratio.high > 2:
        reason = f"{rounding}. The order may do no more than rounding, or over twice as much."
        more = [] if _more(runs) in advice else [_more(runs)]
        return Answer("These runs cannot tell.", reason, advice + more)
    return Answer("Not measurably more than rounding does.", f"{rounding}.", advice)


def _more(runs: pd.DataFrame) -> str:
    folds, seeds = 2 * runs[["fold", "seed"]].nunique()
    return (
        "For narrower intervals, repeat your command with this as its last setting after --config: "
        f"'order_effect={{folds: {folds}, seeds: {seeds}}}'. The finished runs are kept."
    )


def _advice(found: dict[str, Interval], runs: pd.DataFrame, better: str) -> list[str]:
    gain, luck = found["better_order_gain"], np.hypot(found["order_sd"][0], found["seed_sd"][0])
    if gain.low > 0:
        advice = [
            f"Train in the order '{better}', which gains {_points(gain)}. "
            f"orders/{better}-1.npz holds one, for learnorder.samplers.ReplaySampler."
        ]
    elif gain.high <= 0:
        advice = [f"Keep shuffling at random: the order '{better}' gains nothing here."]
    else:
        advice = [f"These runs cannot tell whether the order '{better}' helps.", _more(runs)]
    if found["carried_share"].low > 0.5:
        best = runs[runs["order"] == "random"].groupby("fold")["acc1"].mean().idxmax()
        advice.append(
            f"A good order stays good under other seeds. orders/random-{best}.npz did best; "
            "check its lead on images other than these held-out ones."
        )
    if APART * luck >= 0.05:
        advice.append(
            f"Two single runs can differ by {APART * luck:.1f} points through order and seed "
            "alone. Average several runs before you trust a smaller difference."
        )
    return advice


def findings(found: dict[str, Interval], better: str) -> dict[str, str]:
    """Each question's answer."""
    order, seed, gain = found["order_sd"], found["seed_sd"], found["better_order_gain"]
    if np.isnan(order.low):
        return {"order": "Too few runs finished to tell."}
    if not order.value:
        return {
            "order": "Under each seed, every order gave the same accuracy.",
            "seed": _seed(seed, order),
            "better": _better(gain, better),
        }
    return {
        "order": f"Changing nothing but the order moves the accuracy by {_points(order)}.",
        "seed": _seed(seed, order),
        "carried": _carried(found["carried_share"]),
        "better": _better(gain, better),
    }


def _points(found: Interval) -> str:
    return f"{found.value:.2f} points (95% interval: {found.low:.2f} to {found.high:.2f})"


def _seed(seed: Interval, order: Interval) -> str:
    if not seed.high:
        return "No effect of the seed shows, apart from what it does together with the order."
    if seed.low > order.high:
        which = "The seed matters more than the order."
    elif seed.high < order.low:
        which = "The order matters more than the seed."
    else:
        which = "These runs cannot tell whether the order or the seed matters more."
    return f"Averaged over orders, the seed moves it by {_points(seed)}. {which}"


def _carried(share: Interval) -> str:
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


def _better(gain: Interval, better: str) -> str:
    if np.isnan(gain.low):
        return "Too few runs finished to tell."
    if gain.low > 0:
        return f"Yes. Over a random order, '{better}' gains {_points(gain)}."
    if gain.high < 0:
        loss = Interval(-gain.value, -gain.high, -gain.low)
        return f"No, it hurts. Against a random order, '{better}' loses {_points(loss)}."
    if gain.low == gain.high:
        return f"No: '{better}' gave the same accuracy as the random orders."
    return f"These runs cannot tell. '{better}' changes the accuracy by {_points(gain)}."
