"""The benchmark of the search for copies."""

import numpy as np
import pytest
from drawings import normal, photo
from PIL import ImageOps

from learnorder.benchmark import near_copies, planting, samples


def test_the_benchmark_counts_planted_and_other_copies(workdir, monkeypatch):
    def described(images, size, precision):
        seconds_each = {"auto": 1, "float32": 3}[precision]
        return normal(len(images), 40), seconds_each * len(images)

    monkeypatch.setattr(samples, "described", described)
    monkeypatch.setattr(near_copies, "TIMED_IN_FLOAT32", 2)
    images = [photo(0), photo(1), photo(2), photo(2).rotate(90)]
    planted = planting.Planted([ImageOps.mirror(photo(0)), photo(9)], np.array([0, 1]))
    row = near_copies.measure("drawn", images, planted)
    assert (row["called_copy"], row["others"], row["precision"]) == (0.5, 1, 0.5)
    assert row["time_beside_features"] == pytest.approx(3 * row["time_beside_float32"])
    assert near_copies.measure("forms", planting.forms(4))["others"] == 0


def test_further_folders_give_their_jpeg_files_under_either_suffix(tmp_path):
    for name in ("a.png", "b.jpg", "c.JPEG", "d.gif"):
        photo(0).save(tmp_path / name)
    assert len(near_copies.images_in(tmp_path)) == 3
