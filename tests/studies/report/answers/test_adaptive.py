import pandas as pd
import pytest

from learnorder.studies.report.answers.adaptive import Tally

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
