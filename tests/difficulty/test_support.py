"""The support for a label, on features with planted classes."""

import numpy as np
import pytest
from helpers import CPU
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import mahalanobis
from sklearn.metrics import roc_auc_score

from learnorder.core import files
from learnorder.difficulty import support
from learnorder.difficulty.discriminant import Discriminant
from learnorder.difficulty.support import label_support
from learnorder.errors import UserError
from learnorder.features import copies
from learnorder.settings.machine import Machine


def blobs(sizes, width=12, seed=0, apart=3):
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = apart * rng.normal(size=(len(sizes), width))
    return (centres[labels] + rng.normal(size=(len(labels), width))).astype(np.float32), labels


def test_the_discriminant_equals_one_that_is_fitted_again_without_each_example():
    vectors, labels = blobs([9, 5, 2, 1], width=6)
    labels[0] = -1
    fitted = Discriminant(vectors, labels, 4)
    expected = np.full((len(labels), 4), np.inf)
    for row, point in enumerate(vectors):
        others = np.arange(len(labels)) != row
        groups = {c: vectors[others & (labels == c)].astype(float) for c in range(4)}
        groups = {c: group for c, group in groups.items() if len(group)}
        scatter = sum(np.cov(group.T, ddof=0) * len(group) for group in groups.values())
        inverse = np.linalg.inv(scatter + fitted.ridge * np.eye(6))
        for c, group in groups.items():
            distance = mahalanobis(point, group.mean(0), inverse) ** 2
            expected[row, c] = distance * len(group) / (len(group) + 1)
    assert fitted.distances(np.arange(len(labels))) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("group", [[1, 2], [0, 3, 10], [14, 15, 4], list(range(2, 13))])
def test_the_discriminant_equals_one_that_is_fitted_again_without_the_group(group):
    vectors, labels = blobs([9, 5, 2, 1], width=6)
    labels[0] = -1
    fitted, rest = Discriminant(vectors, labels, 4), ~np.isin(np.arange(17), group)
    classes = {c: vectors[rest & (labels == c)].astype(float) for c in set(labels[rest]) - {-1}}
    scatter = sum(np.cov(each.T, ddof=0) * len(each) for each in classes.values())
    inverse, expected = np.linalg.inv(scatter + fitted.ridge * np.eye(6)), np.full((17, 4), np.inf)
    for c, each in classes.items():
        distances = [mahalanobis(point, each.mean(0), inverse) ** 2 for point in vectors]
        expected[:, c] = np.array(distances) * len(each) / (len(each) + 1)
    found = fitted.distances_without(np.array(group), np.array(group))
    assert found == pytest.approx(expected[group], rel=1e-6)


@pytest.mark.parametrize("size", [3, 60])
def test_the_members_of_a_group_do_not_vouch_for_each_other(size):
    rng, groups = np.random.default_rng(0), np.arange(30).repeat(size)
    vectors = rng.normal(size=(30, 60))[groups] + 0.2 * rng.normal(size=(len(groups), 60))
    assert label_support(vectors, groups % 2, CPU)["support"].mean() > 0.8
    found = label_support(vectors, groups % 2, CPU, groups)
    assert found["support"].mean() < 0.6
    nearest = found["nearest"]
    assert not ((groups[nearest] == groups[:, None]) & (nearest >= 0)).any()


def test_a_class_within_one_group_has_no_support_and_no_suggestion():
    vectors, labels = blobs([20, 20, 5])
    found = label_support(vectors, labels, CPU, np.arange(45).clip(max=40))
    assert (found["support"][40:] == 0).all() and (found["suggested"] == -1).all()


def test_moved_labels_score_low_and_get_their_true_class():
    vectors, truth = blobs([80] * 5, apart=1.5)
    moved = np.arange(400) % 10 == 0
    found = label_support(vectors, np.where(moved, (truth + 1) % 5, truth), CPU)
    assert roc_auc_score(moved, -found["support"]) > 0.99
    assert np.mean(found["suggested"][moved] == truth[moved]) > 0.9
    assert np.mean(found["suggested"][~moved] >= 0) < 0.02


def test_random_labels_get_no_support_from_the_images_themselves():
    rng = np.random.default_rng(0)
    vectors, labels = rng.normal(size=(200, 300)), rng.integers(2, size=200)
    alone = label_support(vectors, labels, CPU)["support"]
    assert alone.mean() == pytest.approx(0.5, abs=0.06)
    copied = label_support(np.tile(vectors, (3, 1)), np.tile(labels, 3), CPU)["support"]
    assert np.array_equal(copied, np.tile(alone, 3))


def test_a_rare_class_is_not_taken_for_wrong_labels():
    vectors, labels = blobs([500, 5])
    found = label_support(vectors, labels, CPU)
    assert found["support"][labels == 1].min() > 0.6
    assert (found["suggested"] == -1).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_one_image_draws_no_other_image(seed):
    vectors, labels = blobs([9, 9], width=40, seed=seed, apart=1)
    vectors[0], labels[0] = vectors[1] + 0.01, 2
    found = label_support(vectors, labels, CPU)
    assert found["support"][0] == 0 and found["support"][1:].min() > 0.5


@given(st.lists(st.integers(1, 9), min_size=2, max_size=5), st.integers(1, 9), st.integers(0, 99))
def test_scores_are_finite_and_ignore_row_order_and_class_numbers(sizes, width, seed):
    vectors, labels = blobs(sizes, width, seed)
    vectors = vectors.round() if seed % 2 else vectors  # Rounding makes copies.
    assume(np.ptp(vectors, axis=0).any())
    rng = np.random.default_rng(seed)
    rows, renamed = rng.permutation(len(labels)), rng.permutation(len(sizes))
    first = label_support(vectors, labels, CPU)
    second = label_support(vectors[rows], renamed[labels][rows], CPU)
    assert ((first["support"] >= 0) & (first["support"] <= 1)).all()
    assert second["support"] == pytest.approx(first["support"][rows], abs=1e-6)
    assert (first["suggested"] != labels).all()


def test_features_that_are_all_alike_are_refused():
    with pytest.raises(UserError, match="the same features"):
        label_support(np.ones((4, 3)), np.arange(4) % 2, CPU)


@pytest.mark.parametrize("searches", [False, True])
def test_the_training_rows_of_a_split_keep_their_own_groups(tmp_path, searches):
    vectors, labels = blobs([30, 30], apart=0.5)
    groups = np.arange(60) // 3
    rows = np.random.default_rng(0).permutation(60)[:40]
    data, split, output = tmp_path / "data.npz", tmp_path / "split.npz", tmp_path / "support.npz"
    files.save(data, {"features": vectors, "labels": labels, "groups": groups})
    files.save(split, {"train": rows})
    machine = Machine(device="cpu")
    found = tmp_path / "copies.npz" if searches else None
    if found:
        copies.main(data, data, found, machine, split)
    support.main(data, data, output, machine, split, copies=found)
    expected = label_support(vectors[rows], labels[rows], CPU, groups[rows])["support"]
    assert files.load(output, "support") == pytest.approx(expected, abs=1e-6)
