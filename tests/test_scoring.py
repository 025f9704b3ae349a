"""`learnorder.scoring` refuses bad input, and its example in the docs runs."""

import re

import numpy as np
import pytest
from helpers import ROOT

from learnorder import scoring
from learnorder.errors import UserError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either `images`, `features` or"),
        ({"features": np.eye(4), "labels": [0, 1]}, "one label for each of 4"),
        ({"features": np.eye(4), "labels": [1] * 4}, "one label, '1'"),
        ({"features": np.eye(4), "labels": [0, 1, 0, None]}, "None or NaN"),
        ({"features": np.eye(4), "labels": ["cat", "dog", "cat", np.nan]}, "None or NaN"),
        ({"features": np.eye(4) * np.nan, "labels": [0, 1] * 2}, "not finite"),
        ({"features": np.ones((4, 5000)), "labels": [0, 1] * 2}, "the limit is 4,096"),
        ({"features": np.eye(4), "labels": [0, 1] * 2, "effort": "full"}, "Only effort 'quick'"),
        ({"images": np.zeros((4, 3, 8, 8), np.uint8), "labels": [0, 1] * 2}, "channels last"),
        ({"images": np.zeros((4, 8, 8)), "labels": [0, 1] * 2}, "Give uint8"),
        ({"images": "/no/such/folder"}, "no folder or file"),
    ],
)
def test_python_refuses_bad_input(arguments, message):
    with pytest.raises(UserError, match=message):
        scoring.difficulty(**arguments)


def test_the_example_in_the_docs_runs(workdir):
    page = (ROOT / "docs/own-images.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example, names := {})
    score, order = names["found"].score, list(names["sampler"])
    assert score[order[:100]].mean() > score.mean()
