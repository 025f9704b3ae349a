"""Two gloo processes on loopback, and Lightning's Trainer. ../ranks.py does the running."""

import itertools
import os
import pickle
import subprocess
import sys

import pytest
import ranks
from pandas.testing import assert_frame_equal

from learnorder.samplers import CurriculumSampler, OrderSampler

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    local = {"GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, ranks.__file__], cwd=folder, env=os.environ | local, check=True)
    return folder


@pytest.fixture(scope="module")
def both(folder):
    return [pickle.loads((folder / f"{rank}.pickle").read_bytes()) for rank in range(2)]


@pytest.fixture(scope="module")
def alone(folder):
    return pickle.loads((folder / "alone.pickle").read_bytes())


def interleaved(first, second):
    return list(itertools.chain(*zip(first, second, strict=True)))


def balanced(alone, epoch):
    sampler = OrderSampler(alone["labels"])
    sampler.set_epoch(epoch)
    return list(sampler)


@pytest.mark.parametrize(
    ("case", "make"),
    [("order", ranks.order), ("curriculum", ranks.curriculum), ("restarted", ranks.curriculum)],
)
def test_two_ranks_see_the_order_and_get_the_scores_of_one_process(both, case, make):
    orders, expected = ranks.record(make())
    (first, ours), (second, theirs) = (found[case] for found in both)
    assert list(map(interleaved, first, second)) == [[*order, order[0]] for order in orders]
    assert expected.forgetting.sum() > 10
    assert_frame_equal(ours, expected)
    assert_frame_equal(theirs, ours, check_exact=True)


def test_ranks_that_are_dealt_whole_batches_get_those_scores_too(both):
    for found in both:
        assert_frame_equal(found["padded batches"], ranks.record(ranks.curriculum())[1])
        assert_frame_equal(found["unequal batches"], ranks.record(ranks.order())[1])


def test_one_ranks_share_is_never_taken_for_the_whole(both):
    (early,), (_, foreign) = (found["refusals"] for found in both)
    assert "`end_epoch()` on every rank" in early
    assert "Rank 0 of 2 saved this state within an epoch" in foreign


def test_the_manuals_loops_see_each_example_once_an_epoch(both, alone):
    assert_frame_equal(both[0]["manual"], both[1]["manual"])
    assert set(both[0]["manual"].seen) == set(alone["manual"].seen) == {2}


def test_lightning_follows_a_curriculum_through_its_epochs(alone):
    seen, _, warned = alone["curriculum"]
    assert seen[0] + seen[1] + seen[2] == list(CurriculumSampler(alone["manual"].confidence, 900))
    assert "replays" not in warned


def test_lightning_resumes_with_the_next_epochs_order(alone):
    seen, scores, _ = alone["resumed"]
    assert seen == {epoch: balanced(alone, epoch) for epoch in (2, 3)}
    assert set(scores.seen) == {4}


def test_lightning_keeps_the_order_on_two_devices(both, alone):
    (first, ours, warned), (second, theirs, _) = (found["lightning"] for found in both)
    for epoch in range(2):
        assert interleaved(first[epoch], second[epoch]) == balanced(alone, epoch)
    assert_frame_equal(ours, theirs)
    assert set(ours.seen) == {2}
    assert "shuffles a sampler" not in warned


def test_lightnings_own_splitting_loses_the_order_and_is_warned_of(both, alone):
    (first, scores, warned), (second, _, _) = (found["split by lightning"] for found in both)
    assert interleaved(first[0], second[0]) != balanced(alone, 0)
    assert set(scores.seen) == {2}
    assert "use_distributed_sampler=False" in warned
