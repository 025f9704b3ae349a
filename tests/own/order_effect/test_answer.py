"""The figures of `order_effect`, and the words for them."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import plan
from pictures import write_folder
from snakemake.cli import parse_config

from learnorder.own.order_effect import answer
from learnorder.own.order_effect.effects import Effects, order_effects, with_rounding
from learnorder.stats.intervals import Interval


def planned_runs(**settings):
    wanted = plan(images="images", **settings).own.order_effect
    return {entry.run.path for entry in wanted["runs"] + wanted["nudged"]}


def judged(order, rounding, level=0.8, nudges=5, **given):
    """The answer for accuracies with these standard deviations."""
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        {"order": kind, "fold": fold, "seed": seed, "acc1": rng.normal(level, order)}
        for kind in ("random", "spread")
        for fold in range(10)
        for seed in range(5)
    )
    nudged = pd.DataFrame(
        {"nudge": nudge, "seed": seed, "acc1": rng.normal(level, rounding)}
        for nudge in range(nudges)
        for seed in range(5)
    )
    found = with_rounding(order_effects(runs, "spread"), runs, nudged)
    if nudges > 1:
        within = 100 * nudged.groupby("seed")["acc1"].var().mean() ** 0.5
        assert found.rounding_sd.value == pytest.approx(within, abs=1e-8)
    effects = found._replace(chance_accuracy=Interval(50), **given)
    return answer.answer(effects, runs, "spread", "spread")


@pytest.mark.parametrize(
    ("arguments", "verdict", "advice"),
    [
        ((0.02, 0.004), "Yes.", "Two single runs"),
        ((0.02, 0), "Yes.", "Two single runs"),
        ((0.02, 0.018, 0.8, 2), "These runs cannot tell.", "folds: 20, seeds: 10"),
        ((0.02, 0.02), "Not measurably more than rounding", "Two single runs"),
        ((0, 0), "No.", "Keep shuffling"),
        ((0.02, 0.02, 0.8, 1), "Perhaps.", "order_effect.nudges"),
        ((0.02, 0.004, 0.5), "These runs cannot tell.", "recipe.epochs"),
        ((np.nan, np.nan, 0.8, 1), "These runs cannot tell.", "recipe.lr"),
    ],
)
def test_the_answer_follows_the_floor_and_the_chance_level(arguments, verdict, advice):
    said = judged(*arguments)
    assert said.verdict.startswith(verdict) and advice in " ".join(said.advice)


@pytest.mark.parametrize(
    ("gain", "advice"),
    [
        ((2, 1, 3), "Train in the order"),
        ((3.5, -5.8, 12.9), "These runs cannot tell"),
        ((-3.5, -12.9, 5.8), "These runs cannot tell"),
        ((3.5,), "These runs cannot tell"),
        ((-2, -3, -1), "Keep shuffling"),
        ((0, 0, 0), "Keep shuffling"),
    ],
)
def test_no_order_is_advised_or_dismissed_unless_the_interval_says_so(gain, advice):
    said = judged(0.02, 0.004, better_order_gain=Interval(*gain)).advice
    assert said[0].startswith(advice)
    assert ("repeat your command" in " ".join(said)) == ("cannot tell" in advice)


def test_the_advice_names_a_users_order_as_typed_and_its_file_as_exported():
    effects = Effects(order_sd=Interval(1, 0.8, 1.3), better_order_gain=Interval(2, 1, 3))
    runs = pd.DataFrame({"acc1": [0.8]})
    advice = answer.answer(effects, runs, "mine:order", "mine.order").advice[0]
    assert "the order 'mine:order'" in advice and "orders/mine.order-1.npz" in advice


def test_the_setting_for_more_runs_keeps_the_users_settings_and_runs(workdir):
    write_folder(Path("images"))
    said = judged(0.02, 0.018, nudges=2, better_order_gain=Interval(3.5, -5.8, 12.9)).advice
    (added,) = re.findall("'order_effect=.*'", "\n".join(said))
    typed = ["order_effect={folds: 10, seeds: 5, recipe: {epochs: 7}}"]
    before, after = (
        planned_runs(**parse_config(typed + more)) for more in ([], shlex.split(added))
    )
    assert before < after and len(after) == 10 * (2 * 20 + 4)


@pytest.mark.parametrize(
    ("gain", "carried", "words"),
    [
        ((2, 1, 3), (0.8, 0.6, 0.9), ["Yes.", "mostly stays good"]),
        ((-2, -3, -1), (0.05, 0, 0.2), ["No, it hurts", "says little"]),
        ((1, -1, 3), (0.3, 0, 0.7), ["These runs cannot tell", "do not show"]),
    ],
)
def test_the_words_follow_the_intervals(gain, carried, words):
    effects = Effects(
        order_sd=Interval(1, 0.8, 1.3),
        seed_sd=Interval(0.2, 0.1, 0.5),
        better_order_gain=Interval(*gain),
        carried_share=Interval(*carried),
    )
    said = answer.findings(effects, "spread")
    assert words[0] in said.better and words[1] in said.carried
    assert "The order matters more" in said.seed


def test_no_interval_passes_what_an_accuracy_can_be():
    runs = pd.DataFrame(
        {"order": kind, "fold": fold, "seed": seed, "acc1": low + rise * seed + 0.01 * fold}
        for kind, low, rise in (("random", 0.5, 0.3), ("spread", 0.4, 0))
        for fold in range(3)
        for seed in range(2)
    )
    found = order_effects(runs, "spread")
    assert found.accuracy == pytest.approx((66, 0, 100))
    assert found.better_order_gain == pytest.approx((-25, -100, 100))
    assert found.seed_sd.high == 100
