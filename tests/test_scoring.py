"""`learnorder.scoring` refuses bad input, and its example in the docs runs."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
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
        ({"probabilities": np.eye(2), "labels": ["cat", pd.NA]}, "None or NaN"),
        ({"probabilities": np.eye(2), "labels": pd.array(["cat", None], "string")}, "None or NaN"),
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


@pytest.mark.slow
def test_more_than_a_million_arrays_keep_their_order_as_files(tmp_path, monkeypatch):
    unsaved = SimpleNamespace(save=lambda *_, **__: None)
    monkeypatch.setattr(scoring.Image, "fromarray", lambda _: unsaved)
    images = np.zeros((1_000_001, 1, 1), np.uint8)
    table = scoring._write_images(images, ["0"] * len(images), tmp_path / "images")
    lines = table.read_text().splitlines()[1:]
    is_in_order = lines == sorted(lines)  # Apart, so that pytest compares no million lines.
    assert is_in_order
