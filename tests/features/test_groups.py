"""The groups that follow from pairs."""

import numpy as np
import pytest

from learnorder.core import files
from learnorder.difficulty import subsets
from learnorder.errors import UserError
from learnorder.features import groups


def test_a_few_similar_images_share_a_group_and_a_chain_does_not():
    pairs = np.array([(0, 1), (1, 2), *((n, n + 1) for n in range(3, 29))])
    kinds = np.where(pairs[:, 0] == 9, "copy", "similar")
    found = groups.together({"pairs": pairs, "kinds": kinds, "flaws": np.full(30, "")})
    assert groups.links(found).tolist() == [[0, 1], [0, 2], [9, 10]]


def test_too_few_groups_for_held_out_trainings_are_refused(tmp_path):
    files.save(data := tmp_path / "d.npz", {"groups": np.arange(8), "user_groups": [0, 1] * 4})
    with pytest.raises(UserError, match="into 2 sets"):
        subsets.main(data, 0.5, 0, tmp_path / "subsets.npz")


def test_three_groups_are_refused_as_two_models_cannot_hold_them_all_out(tmp_path):
    files.save(data := tmp_path / "d.npz", {"groups": np.arange(9), "user_groups": [0, 1, 2] * 3})
    with pytest.raises(UserError, match="into 3 sets, and the trainings need 4"):
        subsets.main(data, 0.5, 0, tmp_path / "subsets.npz")
