"""Data sets from a user's function, and ones that are added to the package."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from catalogues import catalogue
from helpers import TINY, plan
from hypothesis import assume, given
from hypothesis import strategies as st
from users_modules import saved_files

from learnorder.core import files, plugins
from learnorder.data.grouped_split import split
from learnorder.data.images import Images
from learnorder.errors import UserError
from learnorder.planning import lock
from learnorder.planning.execute import make
from learnorder.planning.steps import needs
from learnorder.settings.fields import DatasetChoice
from learnorder.studies.cscore import plan as cscore

FROM_FILE = """
import numpy as np
def read(part):
    labels = np.loadtxt("labels.txt", int)
    return np.zeros((len(labels), 8, 8, 3), np.uint8), labels
"""


def test_a_functions_images_count_by_their_content(workdir, module):
    module("mine", FROM_FILE)
    paths = []
    for labels in ("0 1 2", "0 1", "0 1 2"):
        (workdir / "labels.txt").write_text(labels)
        paths.append(catalogue().images("mine:read", "train").path)
    assert paths[0] == paths[2] != paths[1]


def test_images_that_change_while_the_command_runs_are_refused(workdir, module):
    module("mine", FROM_FILE)
    (workdir / "labels.txt").write_text("0 1 2")
    step = (work := catalogue()).images("mine:read", "train")
    (workdir / "labels.txt").write_text("0 1")
    with pytest.raises(UserError, match="other images now"):
        make(work, step)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("np.zeros((4, 8, 8, 3)), [0, 1, 0, 1]", "gives float64 of shape"),
        ("np.zeros((4, 3, 8, 8), 'uint8'), [0, 1, 0, 1]", r"shape \(4, 3, 8, 8\)"),
        ("np.zeros((4, 8, 8, 3), 'uint8'), list('abab')", "gives labels of <U1"),
        ("np.zeros((4, 8, 8, 3), 'uint8'), [0, 1]", r"the shape \(2,\)"),
        ("np.zeros((4, 8, 8, 3), 'uint8'), [0, 0, 0, 0]", "two classes or more"),
        ("None", "cannot give its part 'train'"),
    ],
)
def test_a_wrong_function_is_explained(module, answer, message):
    module("mine", f"import numpy as np\ndef read(part):\n    return {answer}")
    with pytest.raises(UserError, match=message):
        plan(TINY, ordering={"dataset": "mine:read"})


TWO_PARTS = """
import numpy as np
def read(part, test_side=8, test_label=2):
    side, label = (8, 2) if part == "train" else (test_side, test_label)
    return np.zeros((2, side, side, 3), np.uint8), [0, label]
"""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_side": 12}, "test images of 12 pixels a side, but training images of 8"),
        ({"test_label": 3}, "the test label 3, but no training label above 2"),
    ],
)
def test_a_functions_test_part_must_suit_its_training_part(module, options, message):
    module("mine", TWO_PARTS)
    work = catalogue()
    for label in (1, 2):  # The test part may lack a class.
        assert work.images(DatasetChoice(name="mine:read", options={"test_label": label}), "test")
    with pytest.raises(UserError, match=message):
        work.images(DatasetChoice(name="mine:read", options=options), "test")


@pytest.fixture
def added(workdir, monkeypatch):
    """Add a module to data/datasets/, under the name `added`."""
    shipped, code = plugins.names("datasets"), lock.code
    names = plugins.names
    monkeypatch.setattr(
        plugins, "names", lambda kind: [*shipped, "added"] if kind == "datasets" else names(kind)
    )
    monkeypatch.setattr(lock, "code", lambda *stages: code(*stages[:1]))

    def add(**declared):
        name = "learnorder.data.datasets.added"
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(TITLE="Added", **declared))

    return add


@pytest.mark.parametrize("is_located", [False, True])
def test_an_added_data_set_that_loses_a_class_is_another(workdir, added, is_located):
    def read(part, sources):
        count = len(list(workdir.glob("mine/images/*")))
        return Images(np.zeros((count, 8, 8, 3), np.uint8), np.arange(count))

    added(read=read, **{"locate": lambda folder, part: [folder]} if is_located else {})
    for name in "abc":
        (workdir / "mine/images" / name).mkdir(parents=True)
    before = catalogue(data_dir="mine").images("added", "train").path
    assert catalogue(data_dir="mine").images("added", "train").path == before
    (workdir / "mine/images/c").rmdir()
    assert catalogue(data_dir="mine").images("added", "train").path != before


def test_each_part_of_an_added_data_set_is_planned_from_its_own_address(added):
    addresses = {part: f"http://127.0.0.1:9/{part}/images.zip" for part in ("train", "test")}
    added(ARCHIVE={part: (address, "0" * 32) for part, address in addresses.items()})
    steps = {part: needs(catalogue().images("added", part).arguments)[0] for part in addresses}
    assert {part: step.arguments["url"] for part, step in steps.items()} == addresses
    assert steps["train"].path != steps["test"].path

    added(ARCHIVE=("images.zip", "0" * 32))
    with pytest.raises(UserError, match="must start with a whole address"):
        catalogue().images("added", "train")


def test_each_data_set_has_its_own_choice_of_scores(workdir, cifar):
    unseen = {"name": "cifar10", "scores": "estimated"}
    work = catalogue(scale="cpu", data_dir=cifar, cscore={"unseen": unseen})
    modules = {name: truth.scores.module for name, truth in cscore.truth(work).items()}
    assert modules == {"cifar100": "data.scores", "cifar10": "difficulty.estimate"}


def test_an_unseen_task_is_shown_at_the_size_of_a_users_source(module):
    module("stripes", saved_files("extending.md")["stripes.py"].replace("8, 8", "12, 12"))
    work = catalogue(TINY, cscore={"source": "stripes:read"})
    unseen = cscore.truth(work)["digits6to9"].data
    make(work, unseen)
    assert files.load(unseen.path, "images").shape[1:] == (12, 12, 3)


def test_without_an_unseen_task_every_study_is_planned_on_the_source(workdir):
    work = plan(TINY, cscore={"unseen": None})
    assert list(work.all["cscore"].runs[0].spec.tests) == ["digits0to5"]
    assert not [step for step in work.plan.steps.values() if "digits6to9" in step.name]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("cifar1000", "Did you mean 'cifar100'"),
        ({"name": "cifar10", "image_size": 16}, "image_size is for a path"),
        ({"name": "cifar10", "scores": "a.csv"}, "published or estimated"),
        ({"name": ".", "scores": "published"}, "estimated, or a table's path"),
        ({"name": ".", "scores": "absent.csv"}, "no file 'absent.csv'"),
        ("a:b", "For the path, write ./a:b"),
    ],
)
def test_a_wrong_choice_is_explained(workdir, choice, message):
    (workdir / "a:b").mkdir()
    with pytest.raises(ValueError, match=message):
        DatasetChoice.model_validate(choice)


@given(st.lists(st.integers(0, 40), min_size=30, max_size=200), st.integers(0, 99))
def test_a_grouped_split_parts_no_group_and_loses_no_row(groups, seed):
    groups = np.array(groups)
    assume(np.bincount(groups).max() < len(groups) / 4)
    parts = split(groups, 0.2, seed)
    assert sorted([*parts["train"], *parts["test"]]) == list(range(len(groups)))
    assert sorted([*parts["fit"], *parts["validation"]]) == sorted(parts["train"])
    sides = [set(groups[parts[name]]) for name in ("fit", "validation", "test")]
    assert all(sides)
    assert sum(map(len, sides)) == len(set(groups))
    assert abs(len(parts["test"]) - 0.2 * len(groups)) <= np.bincount(groups).max() / 2
