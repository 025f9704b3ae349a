import pandas as pd
import pytest

from learnorder.studies.adaptive.table import steps_saved

RISING = pd.Series({0.5: 70.0, 1.0: 80.0, 2.0: 84.0})


@pytest.mark.parametrize(
    ("accuracy", "share", "kind"),
    [
        (80, 0, "about"),
        (84, 0.5, "about"),
        (82, 1 - 2**-0.5, "about"),
        (75, 1 - 2**0.5, "about"),
        (90, 0.5, "at least"),
        (60, -1, "at most"),
    ],
)
def test_the_saving_is_that_of_the_length_which_shuffling_would_need(accuracy, share, kind):
    assert steps_saved(accuracy, RISING) == (pytest.approx(share), kind)


def test_a_shorter_training_counts_if_longer_ones_memorise():
    falling = pd.Series({0.5: 70.0, 1.0: 66.0, 1.5: 64.0})
    assert steps_saved(68, falling) == (-1, "at most")
    assert steps_saved(falling.max() + 1, falling).kind == "unknown"
