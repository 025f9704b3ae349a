"""Each rule on planted data: where its claim is true, where it is false, and with too little."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from learnorder.studies.claims import ordering


def grid(carried=0.0, spread=lambda lr, size: 0.01, seeds=5, folds=10):
    """Simulate a grid. `carried` is the SD of the folds' effects, `spread` of the rest."""
    rng = np.random.default_rng(0)
    effects = carried * rng.normal(size=folds)
    batch_factors = {"a": 1, "b": 3}  # Each network has batch sizes of its own.
    rows = []
    for run in product(batch_factors, [0.1, 0.01], [8, 16], range(seeds), range(folds)):
        model, lr, size, seed, fold = run
        accuracy = 0.02 * seed + effects[fold] + spread(lr, size) * rng.normal()
        batch_size = size * batch_factors[model]
        rows.append((f"{model}{lr}{size}", model, lr, batch_size, fold, seed, accuracy))
    columns = ["setting", "model", "lr", "batch_size", "fold", "seed", "acc1"]
    return pd.DataFrame(rows, columns=columns)


@pytest.mark.parametrize("rule", [ordering.order_matters, ordering.good_order_stays_good])
@pytest.mark.parametrize(
    ("metrics", "verdict"),
    [(grid(0.01), "holds"), (grid(folds=40), "fails"), (grid(0.002, folds=4), "inconclusive")],
)
def test_what_a_fold_keeps(rule, metrics, verdict):
    assert rule(ordering.as_cube(metrics)).verdict == verdict


def test_the_pooled_share_is_the_mean_correlation_of_two_seeds():
    metrics = grid(0.007)
    tables = [
        runs.pivot(index="fold", columns="seed", values="acc1")
        for _, runs in metrics.groupby("setting")
    ]
    expected = np.mean([table.corr().to_numpy()[np.triu_indices(5, 1)] for table in tables])
    assert ordering.carried_share(metrics).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spread", "verdict"),
    [
        (lambda lr, size: lr * size / 100, "holds"),
        (lambda lr, size: lr / size, "fails"),
        (lambda lr, size: size / lr / 1e5, "fails"),
        (lambda lr, size: 0.01, "inconclusive"),
    ],
)
def test_the_effect_is_larger_at_the_higher_rate_and_batch(spread, verdict):
    assert (
        ordering.larger_at_high_rate_and_batch(ordering.as_cube(grid(spread=spread))).verdict
        == verdict
    )


@pytest.mark.parametrize(
    ("ratio", "seeds", "verdict"), [(0.1, 5, "holds"), (1, 5, "fails"), (1, 1, "inconclusive")]
)
def test_balance_removes_the_effect(ratio, seeds, verdict):
    arms = grid(spread=lambda lr, size: 0.01 * (ratio if size == 8 else 1), seeds=seeds).query(
        "model == 'a' and lr == 0.1"
    )
    arms = arms.assign(source=np.where(arms["batch_size"] == 8, "balanced", "order"), setting="a")
    assert ordering.balance_removes_it(ordering.balance_tables(arms)).verdict == verdict


def test_runs_that_all_collapse_to_chance_do_not_pass_for_a_perfect_correlation():
    collapsed = grid().assign(acc1=0.01)  # The mean of ten of these is not quite 0.01.
    assert np.isnan(ordering.carried_share(collapsed).value)
