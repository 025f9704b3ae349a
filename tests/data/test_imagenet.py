import io
import shutil

import numpy as np
import pytest
import torch
from helpers import TINY, Checkout, engine_for, plan
from PIL import Image
from scipy import stats
from torchvision import datasets, transforms

from learnorder.core import files
from learnorder.data.imagenet.store import Store
from learnorder.errors import UserError
from learnorder.planning.execute import make
from learnorder.settings.spec import Augmentation
from learnorder.studies.cscore import plan as cscore
from learnorder.training import photo_feed, schedule
from learnorder.training.feed import MEAN, STD


def store_step(root, **store):
    work = plan(imagenet_dir=root, imagenet={"shards": 3, **store})
    return work, work.images("imagenet", "train")


def store_of(root, **store):
    work, step = store_step(root, **store)
    make(work, step)
    return step.path


def photo_batches(store, rows, size=24, workers=None, engine=None, plain=False):
    feed = photo_feed.PhotoFeed(store, Augmentation(crop=224, flip=True), engine or engine_for())
    feed.workers, batches = workers or feed.workers, schedule.batches(len(rows), size)
    return torch.cat(
        list(feed.plain(rows, batches) if plain else feed.augmented(rows, 0 * rows, 0, batches))
    )


@pytest.mark.parametrize(("short_side", "tolerance"), [(256, 0.03), (None, 0.015)])
def test_test_images_are_those_of_torchvisions_image_folder(
    imagenet, workdir, short_side, tolerance
):
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    theirs = datasets.ImageFolder(
        imagenet / "train", transforms.Compose([*steps, transforms.Normalize(MEAN, STD)])
    )
    store = store_of(imagenet, short_side=short_side)
    assert files.load(store, "labels").tolist() == theirs.targets
    errors = photo_batches(store, np.arange(24), plain=True) - torch.stack(
        [image for image, _ in theirs]
    )
    assert errors.abs().mean() < tolerance
    assert errors.abs().mean((1, 2, 3)).max() < 0.05


def test_the_store_shrinks_images_unless_told_to_keep_them(imagenet, workdir):
    original = (imagenet / "train/n00/train0_0.JPEG").read_bytes()
    assert min(Image.open(io.BytesIO(Store(store_of(imagenet)).jpeg(0))).size) == 256
    assert Store(store_of(imagenet, short_side=None)).jpeg(0) == original


def test_augmentation_ignores_position_batch_and_workers(imagenet, workdir):
    store, order = store_of(imagenet), np.random.default_rng(0).permutation(24)
    assert torch.equal(
        photo_batches(store, order, 5, workers=3), photo_batches(store, np.arange(24))[order]
    )


def test_crops_are_drawn_and_resized_as_torchvisions():
    torch.manual_seed(0)
    image, rng = torch.randint(256, (3, 256, 341), dtype=torch.uint8), np.random.default_rng(0)
    theirs = [
        transforms.RandomResizedCrop.get_params(image, (0.08, 1), (3 / 4, 4 / 3))
        for _ in range(1500)
    ]
    ours = [photo_feed.random_box(256, 341, rng.random(photo_feed.DRAWS).tolist()) for _ in theirs]
    assert stats.ks_2samp(np.array(ours), np.array(theirs)).pvalue.min() > 0.005
    for box in ours[:5]:
        expected = transforms.functional.resized_crop(image, *box, (224, 224)).flip(2)
        assert (
            photo_feed.resized(image, box, 224, True).permute(2, 0, 1).int() - expected
        ).abs().max() <= 1


def test_a_changed_tree_is_another_store_and_a_moved_one_is_not(imagenet, workdir):
    copied = shutil.copytree(imagenet, workdir / "copy")
    (copied / "train/n00/._train0_0.JPEG").write_text("clutter")
    assert store_step(copied)[1].path == store_step(imagenet)[1].path
    (copied / "train/n00/train0_0.JPEG").unlink()
    assert store_step(copied)[1].path != store_step(imagenet)[1].path


def test_faults_in_the_tree_are_named(imagenet, workdir):
    copied = shutil.copytree(imagenet, workdir / "copy")
    file = copied / "train/n01/train1_4.JPEG"
    file.write_bytes(file.read_bytes()[:900])
    with pytest.raises(UserError, match=r"train1_4\.JPEG cannot be read"):
        store_of(copied)
    for folder in (copied / "val").iterdir():
        shutil.rmtree(folder)
    (copied / "train/n02/train2_0.JPEG").unlink()
    with pytest.raises(UserError, match="val has no class folders"):
        store_of(copied)
    with pytest.raises(UserError, match="imagenet_dir=DIR"):
        store_of(None)


@pytest.mark.parametrize("kind", [object, bytes])
def test_imagenets_scores_join_by_name_and_can_be_the_source(imagenet, workdir, kind):
    names = sorted(path.name.encode() for path in imagenet.glob("train/*/*"))[::-1]
    (workdir / "data").mkdir()
    scores = np.linspace(1, 0, 24)
    np.savez(
        "data/imagenet-cscores-with-filename.npz",
        labels=np.zeros(24),
        scores=scores,
        filenames=np.array(names, kind),
    )
    work = plan(imagenet_dir=imagenet, data_dir="data")
    make(work, step := work.published_scores("imagenet"))
    assert files.load(step.path, "targets") == pytest.approx(scores[::-1])

    study = {"source": "imagenet", "augmentation": {"crop": 64}, "methods": ["bpr"]}
    study |= {
        "network": {"name": "small"},
        "recipe": {"epochs": 1},
        "scores": "published",
        "unseen": "cifar10",
    }
    work = plan(TINY, {"cscore": study}, imagenet_dir=imagenet, data_dir="data")
    spec = cscore.runs(work, work.settings.cscore)[0]["run"].arguments["spec"]
    small = {"tests": spec["tests"] | {"cifar10": {"data": work.images("digits", "test")}}}
    run = work.plan.run("cscore", "run", **spec | small | {"curves": None})
    work.plan.train("cscore", "run", [run], None)
    make(work, run)
    assert files.load(run.path, "final/imagenet/score").shape == (5,)
    assert np.isfinite(files.load(run.path, "final/cifar10/score")).sum() == 360


def test_the_ordering_study_runs_on_a_tree_of_jpegs(imagenet, tmp_path):
    grid = {
        "models": [{"name": "resnet18", "batch_sizes": [8]}],
        "lrs": [0.01],
        "folds": 2,
        "seeds": 1,
    }
    config = {
        "scale": "paper",
        "device": "cpu",
        "imagenet_dir": str(imagenet),
        "imagenet": {"shards": 2},
    }
    checkout = Checkout.fresh(tmp_path, config | {"ordering": grid})
    checkout.snakemake("results/paper/ordering/table1.csv")
    metrics = checkout.csv("paper/ordering/metrics.csv")
    assert metrics["fold"].tolist() == [1, 2]
    assert metrics["loss"].nunique() == 2
    assert not checkout.csv("paper/ordering/summary.csv")["comparable"].any()
