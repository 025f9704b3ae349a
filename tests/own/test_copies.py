"""Near copies, the search behind them, and leaks."""

import logging

import numpy as np
import pytest
from helpers import CPU
from pictures import own_plan, put, read_rows, small
from PIL import Image, ImageOps
from sklearn.neighbors import NearestNeighbors

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.difficulty import subsets
from learnorder.errors import UserError
from learnorder.features import copies, groups, overlay, search
from learnorder.own.difficulty import leaks, table
from learnorder.own.difficulty.plan import grouping
from learnorder.own.ingest.rows import Joined
from learnorder.planning.execute import make
from learnorder.planning.steps import ancestry, encode


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def scene(number):
    coarse = np.random.default_rng(number).integers(256, size=(6, 6, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((32, 32), Image.Resampling.BICUBIC)


@pytest.mark.parametrize(("exact_up_to", "least"), [(3000, 0.999), (0, 0.9)])
def test_the_search_finds_scikit_learns_neighbours(monkeypatch, exact_up_to, least):
    monkeypatch.setattr(search, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(search, "CANDIDATES", 600)
    vectors = normal(3000, 8) + 2 * normal(30, 8, seed=1).repeat(100, 0)
    exact = NearestNeighbors(n_neighbors=5, metric="cosine").fit(vectors - vectors.mean(0))
    (distances, expected), (found, near) = exact.kneighbors(), search.search(vectors, 5, CPU)
    assert np.mean(found == expected) > least
    assert near[found == expected] == pytest.approx(distances[found == expected], abs=1e-5)


def test_a_mirrored_cropped_or_faded_picture_fits_over_its_original_and_others_do_not():
    first = scene(0)
    altered = [ImageOps.mirror(first), first.crop((4, 1, 31, 28)), first.point(lambda v: v // 2)]
    others = [scene(1), Image.new("RGB", (32, 32), "white")]
    images = np.stack([image.resize((32, 32)) for image in [first, *altered, *others]])
    found = overlay.mismatch(images, np.tile(np.arange(1, 6), (6, 1)))[0]
    assert found[:3].max() < 0.05 and found[3:].min() > 0.3


def test_planted_pairs_are_listed_once_and_closest_first_in_any_order_of_rows():
    vectors, labels = normal(200, 40), np.arange(200) % 2
    vectors[10:13] = vectors[:3] + np.array([[0.3], [0], [0.1]]) * vectors[10:13]
    for rows in (np.arange(200), np.random.default_rng(0).permutation(200)):
        found = copies.find(vectors[rows], labels[rows], CPU)
        assert np.sort(rows[found["pairs"]]).tolist() == [[1, 11], [2, 12], [0, 10]]
        assert found["similarity"][0] == 1 > found["similarity"][1] > found["similarity"][2]


def test_many_copies_of_one_image_form_one_group():
    vectors = normal(300, 40)
    vectors[:40] = vectors[0] + 0.05 * vectors[:40]
    found = groups.join(300, copies.find(vectors, np.arange(300) % 2, CPU)["pairs"])
    assert len(set(found[:40])) == 1 and len(set(found)) == 261


@pytest.mark.parametrize(("width", "size", "spread"), [(2, 200, 1), (4, 200, 1), (40, 6, 0.2)])
def test_few_dimensions_and_small_tight_classes_are_not_taken_for_copies(width, size, spread):
    labels = np.arange(600) // size
    vectors = normal(100, width, seed=1)[labels] + spread * normal(600, width)
    assert np.bincount(groups.join(600, copies.find(vectors, labels, CPU)["pairs"])).max() <= 6
    assert width < 40 or not len(copies.find(vectors, labels, CPU)["pairs"])


def test_a_held_out_row_leaks_if_an_earlier_split_has_its_group():
    splits = np.array(["train", "val", "val", "val", "test", "test", "test", "", "val"])
    together = np.array([0, 0, 1, 1, 1, 0, 2, 3, 3])
    assert leaks.leaking(splits, together).tolist() == [1, 4, 5]
    assert "1 of 4 val images and 2 of 3 test images" in leaks.sentence(splits, together)
    assert leaks.sentence(splits, np.arange(9)) == ""


def test_too_few_groups_for_held_out_trainings_are_refused(tmp_path):
    files.save(data := tmp_path / "d.npz", {"groups": np.arange(8), "user_groups": [0, 1] * 4})
    with pytest.raises(UserError, match="into 2 sets"):
        subsets.main(data, 0.5, 0, tmp_path / "subsets.npz")


@pytest.fixture
def scraped(workdir):
    """The val image 30 is a mirror of 0, 31 the same as 1, and 32 is in the group of 2."""
    images = [*map(scene, range(30)), ImageOps.mirror(scene(0)), scene(1), scene(32), scene(33)]
    lines = ["path,label,split,group"]
    for n, image in enumerate(images):
        put(workdir / f"in/{n}.png", image)
        lines.append(f"{n}.png,{n % 2},{'val' if n >= 30 else 'train'},{'g' * (n in (2, 32))}")
    files.write_text(path := workdir / "in/labels.csv", "\n".join(lines))
    return str(path)


def test_copies_and_groups_are_listed_reported_and_kept_together(
    scraped, tiny_model, workdir, caplog, monkeypatch
):
    work = own_plan(small(tiny_model), {"difficulty": {"trainings": "held_out"}}, images=scraped)
    wanted = work.own.difficulty
    split = wanted["scores"].arguments["runs"][0][0].arguments["spec"]["train"]["split"]
    make(work, [split, support := wanted["scores"].arguments["support"]])
    joined, stored = Joined(wanted["listing"], wanted["data"].path), files.load_all(support.path)
    row = {int(e.path[:-4]): row for e, row in zip(joined.images, joined.rows, strict=True)}
    for part in files.load_all(split.path).values():
        assert all((row[n] in part) == (row[n + 30] in part) for n in range(3))
    assert all(row[n + 30] not in stored["nearest"][row[n]] for n in range(3))

    doubted = {"score": np.zeros(34), "stderr": np.zeros(34), "suggested": 1 - joined.labels}
    files.save(scores := workdir / "scores.npz", doubted)
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    outputs = [workdir / f"{name}.csv" for name in ("table", "exact", "near", "skipped")]
    with caplog.at_level(logging.WARNING):
        table.main(wanted["listing"], wanted["data"].path, scores, wanted["copies"].path, *outputs)
    assert "3 of 4 val images" in caplog.text
    near = [list(each.values()) for each in read_rows(outputs[2])[:2]]
    assert sorted(each[:2] + each[3:] for each in near) == [
        ["0.png", "30.png", "true", "false"],
        ["1.png", "31.png", "true", "false"],
    ]
    last = {each["path"]: list(each.items())[-2:] for each in read_rows(outputs[0])}
    assert last["32.png"] == [("split", "val"), ("group", "g")]
    joined.images[0] = joined.images[0]._replace(kept=True)
    assert list(map(bool, table.columns(joined, scores)["suggested_label"][:2])) == [False, True]


def test_without_grouping_the_scores_steps_have_no_new_argument(scraped, tiny_model):
    older = {"group_near_copies": False, "difficulty": {"trainings": "held_out"}}
    own = own_plan(small(tiny_model), older, images=scraped).own
    assert grouping(own) is None
    for step in ancestry(own.difficulty["scores"]):
        assert not {"copies", "photographs", "dynamics"} & set(encode(step.arguments))
