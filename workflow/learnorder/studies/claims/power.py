"""The power of the rules for the ordering paper's claims.

Each rule is applied to many simulated experiments of the same size as ours, in which the true
effect is known: it is *planted*. The table says how often the rule reaches each verdict.

Three rules read a *cube*: the grid's accuracies, with the axes network, rate, batch size, seed and
fold. The fourth reads `BalanceTables`: seeds x folds, with balanced batches and with random ones.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.core.streams import stream
from learnorder.studies.claims import ordering
from learnorder.studies.claims.ordering import BalanceTables
from learnorder.studies.claims.verdicts import Finding, Verdict

SIMULATIONS = 400
VERDICTS: list[Verdict] = ["holds", "fails", "inconclusive"]
CAPTION = (
    f"The share of {SIMULATIONS} simulated experiments, of the size of ours, that ends in each "
    "verdict. 'Planted' is the true value of each quantity that the rule bounds."
)
Shape = tuple[int, ...]


class Simulation(NamedTuple):
    """How to simulate the test of one claim."""

    claim: str
    # Simulates one experiment with a planted value, and applies the rule to it.
    trial: Callable[[np.random.Generator, float], Finding]
    planted: list[float]  # The true effect sizes to simulate. The last makes the claim false.


def _random_cube(
    shape: Shape,
    rng: np.random.Generator,
    carried: float = 0.3,
    shared: float = 0,
    ratio: float = 1,
) -> np.ndarray:
    """Draw a cube of normally distributed accuracies.

    Args:
        shape: The numbers of networks, rates, batch sizes, seeds and folds.
        rng: The source of randomness.
        carried: The share of the order's variance that is the same under every seed.
        shared: The share that is the same in every setting too. It is a part of `carried`.
        ratio: How much larger the effect is at the highest rate, and at the largest batch.
    """
    networks, rates, batches, _seeds, folds = shape
    in_all_settings = rng.normal(0, shared**0.5, folds)
    in_one_run = rng.normal(0, (1 - carried) ** 0.5, shape)
    in_one_setting = rng.normal(0, (carried - shared) ** 0.5, (networks, rates, batches, 1, folds))

    # The three parts together have a variance of 1. They are scaled by `ratio` at the highest rate,
    # and by `ratio` again at the largest batch.
    exponents = np.add.outer(np.linspace(0, 1, rates), np.linspace(0, 1, batches))
    scales = ratio ** exponents[:, :, None, None]
    return (in_all_settings + in_one_run + in_one_setting) * scales


def _random_table(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """Draw one setting's accuracies, as a table of seeds x folds."""
    return _random_cube((1, 1, 1, *shape), rng).reshape(shape)


def _try_order_matters(shape: Shape, rng: np.random.Generator, planted: float) -> Finding:
    return ordering.order_matters(_random_cube(shape, rng, carried=planted))


def _try_stays_good(shape: Shape, rng: np.random.Generator, planted: float) -> Finding:
    return ordering.good_order_stays_good(_random_cube(shape, rng, shared=planted))


def _try_larger(shape: Shape, rng: np.random.Generator, planted: float) -> Finding:
    return ordering.larger_at_high_rate_and_batch(_random_cube(shape, rng, ratio=planted))


def _try_balance(
    measured: dict[str, BalanceTables], rng: np.random.Generator, planted: float
) -> Finding:
    """Try the rule where balanced batches leave the share `planted` of the standard deviation."""
    simulated = {}
    for setting, tables in measured.items():
        balanced = planted * _random_table(tables.balanced.shape, rng)
        random = _random_table(tables.random.shape, rng)
        simulated[setting] = BalanceTables(balanced, random)
    return ordering.balance_removes_it(simulated)


def _simulations(cube: np.ndarray | None, tables: dict[str, BalanceTables]) -> list[Simulation]:
    """Return a simulation for each rule that has measurements."""
    simulations = []
    if cube is not None:
        matters = partial(_try_order_matters, cube.shape)
        stays_good = partial(_try_stays_good, cube.shape)
        larger = partial(_try_larger, cube.shape)
        simulations += [
            Simulation("Order changes the result", matters, [0.3, 0.1, 0]),
            Simulation("A good order stays good", stays_good, [0.3, 0.1, 0]),
            Simulation("The effect is larger", larger, [1.5, 1.2, 1]),
        ]
    if tables:
        balance = partial(_try_balance, tables)
        simulations.append(Simulation("Balanced batches remove it", balance, [0.25, 0.4, 1]))
    return simulations


def simulate(cube: np.ndarray | None, tables: dict[str, BalanceTables]) -> pd.DataFrame:
    """Return the share of each verdict, for each rule and planted value.

    Only the shapes of the measurements count, and not their values.
    """
    rows = []
    for simulation in _simulations(cube, tables):
        for planted in simulation.planted:
            rng = stream(0, simulation.claim)
            counts = Counter(simulation.trial(rng, planted).verdict for _ in range(SIMULATIONS))
            shares = [counts[verdict] / SIMULATIONS for verdict in VERDICTS]
            rows.append([simulation.claim, planted, *shares])
    return pd.DataFrame(rows, columns=["claim", "planted", *VERDICTS])
