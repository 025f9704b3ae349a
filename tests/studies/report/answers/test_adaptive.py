import pandas as pd
import pytest
from scipy import stats

from learnorder.studies.report.answers import adaptive
from learnorder.studies.report.answers.adaptive import Tally
from learnorder.studies.report.study_results import read_results

ABOVE, ACROSS, BELOW = (0.1, 0.5), (-0.1, 0.5), (-0.5, -0.1)


@pytest.mark.parametrize(
    ("over_shuffling", "over_infobatch", "is_recommended"),
    [
        ([ABOVE, ABOVE, ABOVE, ACROSS], 4 * [ACROSS], True),
        ([ABOVE, ABOVE, ACROSS, ACROSS], 4 * [ABOVE], False),
        ([ABOVE, ABOVE, ABOVE, BELOW], 4 * [ABOVE], False),
        (4 * [ABOVE], [ABOVE, ABOVE, ABOVE, BELOW], False),
    ],
)
def test_it_must_gain_in_three_of_four_cases_and_lose_in_none(
    over_shuffling, over_infobatch, is_recommended
):
    rows = pd.DataFrame(over_shuffling, columns=["ci_low", "ci_high"])
    rows[["vs_infobatch_low", "vs_infobatch_high"]] = over_infobatch
    assert Tally.of(rows).is_recommended == is_recommended


@pytest.mark.parametrize(
    ("over_shuffling", "is_confirmed"),
    [([ABOVE, ACROSS], True), ([ACROSS, ACROSS], False), ([ABOVE, BELOW], False)],
)
def test_on_other_data_it_must_gain_once_and_never_lose(over_shuffling, is_confirmed):
    rows = pd.DataFrame(over_shuffling, columns=["ci_low", "ci_high"])
    rows[["vs_infobatch_low", "vs_infobatch_high"]] = 2 * [ACROSS]
    assert Tally.of(rows).is_confirmed == is_confirmed


@pytest.fixture
def gains(root):
    return pd.read_csv(root / "adaptive/gains.csv")


def test_it_is_advised_for_wrong_labels_since_its_clean_gain_has_another_rate(study, gains):
    gaining = gains.query("arm == 'adaptive' and ci_low > 0")
    assert gaining[["dataset", "noise"]].to_numpy().tolist() == [
        ["cifar100", 0],
        ["cifar10", 0.2],
        ["cifar100", 0.2],
    ]
    answer = adaptive.adaptive(study("adaptive"))
    assert answer.action == adaptive.ONLY_WITH_WRONG_LABELS
    assert "beats shuffling in 3 of 4 cases, and loses in none" in answer.reason
    assert "shuffling the learning rate 0.05 and the adaptive order 0.1" in answer.caveats[0]


def test_a_clean_gain_at_an_equal_rate_has_it_advised_for_all(study, root, gains):
    gains.assign(lr=0.1).to_csv(root / "adaptive/gains.csv", index=False)
    answer = adaptive.adaptive(study("adaptive"))
    assert answer.action == adaptive.IN_MOST_CASES.if_met
    assert answer.caveats == [adaptive.RANDOM_NOISE]


def test_it_is_not_advised_with_only_two_gains(study, root, gains):
    gains.loc[gains["noise"] == 0, "ci_low"] = -0.1
    gains.to_csv(root / "adaptive/gains.csv", index=False)
    assert adaptive.adaptive(study("adaptive")).action == adaptive.IN_MOST_CASES.if_not


def follow_up(root, tag):
    results = read_results(root / "tags" / tag / "adaptive/provenance.json")
    return adaptive.adaptive(results, adaptive.FOLLOW_UPS[tag])


def paired_tests(root, tag):
    """SciPy's test of the adaptive order against shuffling, in each case of a committed tag."""
    runs = pd.read_csv(root / "tags" / tag / "adaptive/metrics.csv")
    runs = runs.query("stage == 'test' and length == 1")
    points = 100 * runs.pivot(index=["dataset", "noise", "seed"], columns="arm", values="acc1")
    cases = points.groupby(["dataset", "noise"])
    return [stats.ttest_rel(case["adaptive"], case["shuffled"]) for _, case in cases]


def test_at_one_rate_the_clean_gain_is_gone(root):
    (test,) = paired_tests(root, "same-rate")
    low, high = test.confidence_interval()
    assert low < 0 < high
    answer = follow_up(root, "same-rate")
    assert answer.action == adaptive.AT_ONE_RATE.if_not
    assert f"[{low:.2f}, {high:.2f}] points" in answer.reason
    assert answer.caveats == [adaptive.NO_NOISE]


@pytest.mark.parametrize("tag", ["higher-rates", "fashion-mnist"])
def test_it_gains_in_both_cases_of_the_other_tags(root, tag):
    intervals = [test.confidence_interval() for test in paired_tests(root, tag)]
    assert [low > 0 for low, _ in intervals] == [True, True]
    answer = follow_up(root, tag)
    assert answer.action == adaptive.FOLLOW_UPS[tag].if_met
    assert answer.caveats[0] == adaptive.RANDOM_NOISE
    for low, high in intervals:
        assert f"[{low:.2f}, {high:.2f}] points" in answer.reason


def test_a_confirmation_with_wrong_labels_alone_says_so(root):
    file = root / "tags/fashion-mnist/adaptive/gains.csv"
    gains = pd.read_csv(file)
    gains.loc[gains["noise"] == 0, "ci_low"] = -0.1
    gains.to_csv(file, index=False)
    assert "only with wrong labels" in follow_up(root, "fashion-mnist").action
