import numpy as np
import pandas as pd
import pytest
import torch
from golden import made, stored
from helpers import plan
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from learnorder.difficulty import herding
from learnorder.errors import UserError
from learnorder.orders.file import read_order
from learnorder.orders.pruning import kept
from learnorder.planning.execute import make
from learnorder.studies.comparison.table import paired

RULES = ["random", "easiest", "hardest", "coverage", "window"]


@given(
    st.lists(st.floats(-5, 5, width=32), min_size=1, max_size=300),
    st.sampled_from(RULES),
    st.floats(0.01, 0.99),
)
def test_a_rule_keeps_exactly_its_share_of_the_rows_from_the_right_end(scores, rule, removed):
    scores = np.array(scores)
    staying = kept(rule, scores, 0 * scores, removed, np.random.default_rng(0))
    assert len(set(staying)) == len(staying) == max(round(len(scores) * (1 - removed)), 1)
    if rule in ("easiest", "hardest"):
        ranked = sorted(scores, reverse=rule == "hardest")
        assert sorted(scores[staying]) == sorted(ranked[: len(staying)])


@pytest.mark.parametrize("rule", RULES)
def test_each_class_keeps_its_share_however_easy_it_is(rule):
    labels = np.repeat([0, 1, 2], [40, 20, 1])
    staying = kept(rule, np.arange(61.0), labels, 0.5, np.random.default_rng(0))
    assert np.bincount(labels[staying]).tolist() == [20, 10, 1]
    assert (sorted(staying) == [*range(10, 30), *range(45, 55), 60]) == (rule == "window")


def test_coverage_keeps_rare_scores_whole_and_thins_the_common_ones_evenly():
    scores = np.repeat([0, 0.3, 0.6, 1], [10, 20, 300, 670])
    staying = kept("coverage", scores, 0 * scores, 0.77, np.random.default_rng(0))
    assert np.unique(scores[staying], return_counts=True)[1].tolist() == [10, 20, 100, 100]


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_trains_equally_long_and_evenly_on_what_it_keeps(tmp_path, rule):
    rows = stored(tmp_path, "rows", train=np.arange(100, 200), score=np.arange(100.0))
    given = {"split": rows, "prediction": rows, "seed": 0, "length": 250, "removed": 0.3}
    order = read_order(made(tmp_path, "studies.pruning.order", rule=rule, **given))
    seen, counts = np.unique(order, return_counts=True)
    assert (len(order), len(seen), set(counts)) == (250, 70, {3, 4})
    assert 100 <= seen.min() <= seen.max() < 200
    assert (seen.min() == 130, seen.max() == 169) == (rule == "hardest", rule == "easiest")


@pytest.mark.parametrize("count", [1, 3, 40])
def test_each_herded_pick_brings_the_mean_closest(count):
    vectors = np.random.default_rng(count).normal(3, size=(count, 5))
    picks, left = herding.herded(vectors).tolist(), list(range(count))
    for done, pick in enumerate(picks):
        gaps = [np.linalg.norm(vectors[[*picks[:done], n]].mean(0) - vectors.mean(0)) for n in left]
        assert gaps[left.index(pick)] == pytest.approx(min(gaps), abs=1e-9)
        left.remove(pick)
    assert not left


@pytest.mark.parametrize("part", [2048, 70])
def test_herding_drops_wrong_labels_and_keeps_each_kind_of_a_class_in_its_share(monkeypatch, part):
    monkeypatch.setattr(herding, "PART", part)
    rng, rows = np.random.default_rng(0), np.arange(600)
    truth, is_rare, is_wrong = rows % 3, rows < 120, rows % 20 == 0
    features = 4 * np.eye(8)[truth] + 3 * np.eye(8)[3 + is_rare] + rng.normal(0, 0.3, (600, 8))
    labels = (truth + is_wrong) % 3
    scores = herding.priority(rows, features, labels, torch.device("cpu"), rows)
    assert not is_wrong[kept("hardest", scores, labels, 0.1, rng)].any()
    few = kept("hardest", scores, labels, 0.75, rng)
    assert np.bincount(labels[few], is_rare[few]) == pytest.approx([10] * 3, abs=1)


def test_the_gains_are_scipys_paired_intervals():
    values = np.random.default_rng(0).random((4, 5))
    arms = [("none", "none", 0), ("random", "none", 0.1), ("random", "none", 0.5)]
    arms.append(("hardest", "a", 0.5))
    rows = [(*arm, seed, values[n, seed]) for n, arm in enumerate(arms) for seed in range(5)]
    runs = pd.DataFrame(rows, columns=["rule", "score", "removed", "seed", "accuracy"])
    base, control = (
        {"rule": "none", "score": "none", "removed": 0},
        {"rule": "random", "score": "none"},
    )
    found = paired(runs.sample(frac=1, random_state=0), "accuracy", [], base, control)
    found = found.set_index("rule").loc["hardest"]
    for other, ends in [(0, ["ci_low", "ci_high"]), (2, ["vs_random_low", "vs_random_high"])]:
        expected = stats.ttest_rel(values[3], values[other]).confidence_interval()
        assert found[ends].tolist() == pytest.approx(expected)


def test_too_large_a_sample_and_a_removed_score_are_refused(workdir):
    work = plan()
    with pytest.raises(UserError, match="5,000 rows, but only 1,035 are left"):
        make(work, work.sample("digits", 5000))
    with pytest.raises(UserError, match=r"pruning\.scores must be .* 'no-such-score' is not"):
        plan(pruning={"scores": ["no-such-score"]})
    with pytest.raises(UserError, match="'dino' is not a backbone"):
        plan(pruning={"herding": "dino"})
