"""A variation's differences from the scale's own settings."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from learnorder.studies.report.comparison import by_seed, differences


def grid(lr, seeds):
    rng = np.random.default_rng(seeds)
    return pd.DataFrame(
        {"setting": f"net-lr{lr}-b{size}", "model": "net", "lr": lr, "batch_size": size}
        | {"fold": fold, "seed": seed, "acc1": rng.random()}
        for size, fold, seed in product((8, 16), (1, 2), range(seeds))
    )


def test_a_new_rate_is_paired_with_the_old_one_over_the_shared_seeds():
    plain, tagged = grid(0.1, 5), grid(0.05, 4)
    first, second = differences(by_seed(plain, "d"), by_seed(tagged, "d"))
    assert second[:3] == ("d", "net-lr0.05-b16 against net-lr0.1-b16", "acc1")
    old, new = (
        side.query("batch_size == 8 and seed < 4").groupby("seed")["acc1"].mean()
        for side in (plain, tagged)
    )
    interval = stats.ttest_rel(new, old).confidence_interval()
    assert first[3:] == pytest.approx((old.mean(), new.mean(), (new - old).mean(), *interval))


def test_one_length_of_pruning_is_compared_with_each_of_the_scales_lengths():
    plain = pd.DataFrame(
        {"steps": steps, "rule": rule, "seed": 0, "acc1": steps / 1000}
        for steps, rule in product((100, 400), ("random", "hardest"))
    )
    tagged = pd.DataFrame([{"rule": "hardest", "seed": 0, "acc1": 0.5}])
    found = differences(by_seed(plain, "d"), by_seed(tagged, "d"))
    assert {row.setting: row.difference for row in found} == pytest.approx(
        {"hardest against steps 100 hardest": 0.4, "hardest against steps 400 hardest": 0.1}
    )
