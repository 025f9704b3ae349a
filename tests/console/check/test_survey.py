"""What `check` finds of the data, and its count of the work."""

import itertools
import shutil
from pathlib import Path

import pytest
from helpers import CPU, NETWORK, TINY, plan
from pictures import write_folder
from users_modules import saved_files

from learnorder.console.check import survey, timing
from learnorder.console.check.records import (
    Survey,
)
from learnorder.errors import UserError
from learnorder.planning.execute import make
from learnorder.settings.machine import Machine
from learnorder.training import evaluate
from learnorder.training.tensor_feed import TensorFeed


def surveyed(work, *names):
    survey.main(work.settings, list(names), output := Path("results/check/survey.json"))
    return Survey.read(output)


@pytest.mark.slow
def test_the_images_counted_are_those_that_training_feeds(workdir, monkeypatch):
    few = {"cscore": {"methods": ["bpr"]}, "estimator": {"recipe": {"epochs": 1}}}
    work = plan(TINY, few)
    found = surveyed(work, "cscore")
    tasks = [task for group in found.groups.values() for job in group.jobs for task in job]
    fed = {"trained": 0, "predicted": 0}

    def counting(name, function, position):
        def counted(*arguments, **options):
            fed[name] += len(arguments[position])
            return function(*arguments, **options)

        return counted

    monkeypatch.setattr(TensorFeed, "augmented", counting("trained", TensorFeed.augmented, 1))
    monkeypatch.setattr(evaluate, "predict", counting("predicted", evaluate.predict, 3))
    make(work, work.all["cscore"].measure.arguments)
    assert {name: sum(getattr(task, name) for task in tasks) for name in fed} == pytest.approx(
        fed, rel=0.01
    )
    runs = sorted(workdir.glob("results/runs/*/*/*.npz"))
    runs[0].write_bytes(b"cut")
    found = surveyed(work, "cscore")
    assert sum(group.stored for group in found.groups.values()) == len(runs) == len(tasks)
    assert not any(group.jobs for group in found.groups.values())
    assert [problem.split()[0] for problem in found.problems] == [str(runs[0].relative_to(workdir))]


def test_photographs_are_timed_on_a_sample(workdir, imagenet, monkeypatch):
    root = shutil.copytree(imagenet, workdir / "imagenet")
    ordering = {"dataset": "imagenet", "augmentation": {"crop": 32}, "folds": 2, "seeds": 1}
    ordering["models"] = [NETWORK | {"batch_sizes": [4]}]
    settings = {"ordering": ordering, "imagenet": {"shards": 1}}
    assert "imagenet_dir=DIR" in surveyed(plan(TINY, settings), "ordering").problems[0]
    work = plan(TINY, settings, imagenet_dir=root)
    found = surveyed(work, "ordering")
    assert (found.problems, found.groups["ordering"].jobs[0][0].trained) == ([], 24)
    ticks = itertools.count()
    monkeypatch.setattr(timing, "clock", lambda: next(ticks))
    (kind,) = found.kinds.values()
    assert timing.Stopwatch(CPU, Machine()).speed(kind).trained > 0
    assert "it has 24 training images in 3 classes" in found.warnings[0]
    make(work, [work.images("imagenet", part) for part in ("train", "test")])
    packed = sum(path.stat().st_size for path in workdir.glob("results/data/shards/*/*.npz"))
    assert found.data_bytes == pytest.approx(packed, rel=0.01)


def test_a_folder_that_serves_as_a_data_set_goes_by_its_name(workdir):
    write_folder(Path("pets"), {"a": 10, "b": 10})
    cscore = {"source": {"name": "pets", "image_size": 8}, "unseen": None}
    work = plan(TINY, cscore=cscore, group_near_copies=False)
    assert surveyed(work, "cscore").passed == ["Images: pets-train (20)."]


def test_a_sample_of_images_that_are_not_read_yet_counts_by_its_rows(workdir):
    write_folder(Path("pets"), {"a": 10, "b": 10})
    cscore = {"source": {"name": "pets", "image_size": 8}, "unseen": None, "rows": 10}
    work = plan(TINY, cscore=cscore, group_near_copies=False)
    jobs = surveyed(work, "cscore").groups["cscore"].jobs
    assert {task.trained for job in jobs for task in job} == {10 * 2}  # Two epochs.


def test_a_users_network_and_loss_reach_the_stopwatch_with_their_options(module, monkeypatch):
    examples = saved_files("extending.md")
    module("huber", examples["huber.py"])
    module("nets", examples["nets.py"])
    cscore = {"methods": [{"name": "huber:loss", "delta": 0.2}], "network": "nets:build"}
    work = plan(TINY, cscore=cscore)
    spec = work.all["cscore"].runs[0].spec
    kinds = surveyed(work, "cscore").kinds.values()
    (kind,) = [kind for kind in kinds if kind.work.network == spec.network]
    assert kind.work.objective == spec.objective
    monkeypatch.setattr(timing, "FULL", timing.TRIAL)
    assert timing.Stopwatch(CPU, Machine()).speed(kind).trained > 0


def test_a_model_that_does_not_load_is_a_problem_with_a_remedy(workdir, imagenet):
    (workdir / "model").mkdir()
    with pytest.raises(UserError, match=r"no config\.json"):
        plan(images=imagenet / "val", difficulty={"model": "model"})
    (workdir / "model/config.json").write_text("{}")
    found = surveyed(plan(images=imagenet / "val", difficulty={"model": "model"}), "difficulty")
    (problem,) = found.problems
    assert "'model'" in problem
    assert found.groups["features"].jobs[0][0].predicted == 12
