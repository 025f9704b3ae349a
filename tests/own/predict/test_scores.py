"""Weights beside a run, and the scores of images that have no labels."""

import csv
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, plan
from pictures import picture, put
from PIL import Image
from safetensors.numpy import save_file
from snakemake.cli import parse_config
from users_modules import saved_files

from learnorder.core import calls, files
from learnorder.errors import UserError
from learnorder.own.predict.plan import Prediction
from learnorder.planning.execute import make
from learnorder.planning.steps import encode

NETS = saved_files("extending.md")["nets.py"]


def predicted(images, model, *settings):
    work = plan(TINY, *settings, images=str(images), model=str(model))
    arguments = Prediction(work, work.all).arguments
    make(work, arguments)
    calls.call("own.predict.table", encode(arguments) | {"table": "predicted.csv"})
    with Path("predicted.csv").open(newline="") as file:
        return {row["path"]: float(row["score"] or "nan") for row in csv.DictReader(file)}


def trained(method, *settings):
    work = plan(TINY, *settings)
    run = next(e.run for e in work.all["cscore"].runs if e.keys["setting"] == method)
    make(work, run)
    return run


def unseen_images(run, count=12):
    """Write the first images of the unseen task, which the run has predicted itself."""
    images = files.load(run.spec.tests["digits6to9"].data.path, "images")
    for row in range(count):
        put(Path(f"new/{row:02}.png"), Image.fromarray(images[row]))
    return Path("new")


@pytest.mark.parametrize("method", ["bpr", "bins-5"])
def test_the_scores_are_the_runs_own_predictions(workdir, method):
    run = trained(method, {"precision": "float32"})
    stored = files.load_all(run.path, "final/digits6to9/")
    expected = stored["score"] if method == "bpr" else (stored["expected"] + 0.5) / 5
    by_name = predicted(unseen_images(run), f"{method}-seed0", {"precision": "float32"})
    np.testing.assert_allclose(list(by_name.values()), expected[:12], atol=1e-5)

    shutil.move(run.path.with_suffix(".safetensors"), "handed-on.safetensors")
    shutil.rmtree("results")
    assert predicted("new", "handed-on.safetensors") == by_name


def test_a_users_network_is_built_again_unless_it_has_changed(workdir, module):
    module("nets", NETS)
    mine = {"precision": "float32", "cscore": {"network": {"name": "nets:build", "channels": 4}}}
    run = trained("bpr", mine)
    weights = run.path.with_suffix(".safetensors")
    module("nets", NETS + "\nUNRELATED = 1\n")
    found = list(predicted(unseen_images(run), weights).values())
    np.testing.assert_allclose(
        found, files.load(run.path, "final/digits6to9/score")[:12], atol=1e-5
    )

    Path("new/00.png").unlink()
    for old, new in [("ReLU", "Tanh"), ("channels, 3)", "channels, 5)")]:
        module("nets", NETS.replace(old, new))
        with pytest.raises(UserError, match="no longer the network"):
            predicted("new", weights)


def test_a_file_from_elsewhere_runs_only_a_function_that_the_user_names(workdir, module):
    module("nets", NETS)
    run = trained("bpr", {"cscore": {"network": {"name": "nets:build", "channels": 4}}})
    images = unseen_images(run)
    handed_on = shutil.move(run.path.with_suffix(".safetensors"), "handed-on.safetensors")
    del sys.modules["nets"]
    with pytest.raises(UserError, match="nets:build") as refusal:
        predicted(images, handed_on)
    assert "nets" not in sys.modules

    with pytest.raises(UserError, match="If you trust"):
        predicted(images, handed_on, {"cscore": {"network": {"name": "nets:build"}}})
    setting = shlex.split(str(refusal.value).partition("--config: ")[2])
    assert len(predicted(images, handed_on, parse_config(setting))) == 12


def test_keeping_weights_changes_no_runs_name_and_a_run_without_them_says_how_to_get_them(workdir):
    run = trained("bpr", {"keep_weights": False})
    assert not run.path.with_suffix(".safetensors").exists()
    images = unseen_images(run)
    with pytest.raises(UserError, match=f"stored without its weights.*move {run.path} away"):
        predicted(images, "bpr-seed0")
    run.path.rename("earlier.npz")
    assert len(predicted(images, "bpr-seed0")) == 12
    np.testing.assert_equal(files.load_all(run.path), files.load_all(Path("earlier.npz")))


def test_another_study_keeps_its_weights_on_request(workdir):
    put(Path("new/a.png"), picture(0, 0))
    name = "ordering/narrow_resnet-lr0.1-b128-seed0-random1"
    with pytest.raises(UserError, match="keep_weights=ordering"):
        predicted("new", name)
    assert 0.1 <= predicted("new", name, {"keep_weights": "ordering"})["a.png"] <= 1


def test_every_layout_gives_the_same_scores(workdir):
    import pyarrow
    from pyarrow import parquet

    weights = trained("regression").path.with_suffix(".safetensors")
    paths = [put(Path(f"new/{'deep/' * n}{n}.png"), picture(n, n)) for n in range(3)]
    Path("new/notes.txt").write_text("no image")
    with zipfile.ZipFile("new.zip", "w") as archive:
        for path in paths:
            archive.write(path)
    np.savez("new.npz", images=[np.asarray(Image.open(path)) for path in paths])
    parquet.write_table(pyarrow.table({"img": [p.read_bytes() for p in paths]}), "new.parquet")
    Path("list.txt").write_text("\n".join(map(str, paths)))
    Path("one.csv").write_text("\n".join(["My images", "Path", *map(str, paths)]))
    Path("two.csv").write_text("\n".join(["day;file", *(f"1;{path}" for path in paths)]))
    Path("packed/inner").mkdir(parents=True)
    shutil.copy("new.parquet", "packed/inner")

    expected = predicted("new", weights)
    assert list(expected) == ["0.png", "deep/1.png", "deep/deep/2.png"]
    assert len(set(expected.values())) == 3
    for layout in ("new.zip", "new.npz", "new.parquet", "list.txt", "one.csv", "two.csv", "packed"):
        assert list(predicted(layout, weights).values()) == list(expected.values()), layout
    assert predicted(paths[0], weights) == {"0.png": pytest.approx(expected["0.png"], abs=1e-5)}


@pytest.mark.parametrize(
    ("images", "model", "message"),
    [
        ("new", "bpr-seed7", "no run of these settings. Did you mean 'bpr-seed"),
        ("new", "joint", "Did you mean 'joint-seed0'"),
        ("new", "dynamics-el2n-seed0", "cannot use dynamics-el2n, .* 'joint-seed0'"),
        ("new", "absent.safetensors", "there is no file"),
        ("new", "foreign.safetensors", "not a file of weights"),
        ("new", "new/a.png", "not a file of weights"),
        ("empty", "bpr-seed0", "No image was found"),
    ],
)
def test_a_wrong_input_is_refused_before_any_job(workdir, images, model, message):
    put(Path("new/a.png"), picture(0, 0))
    Path("empty").mkdir()
    save_file({"weight": np.zeros(3)}, "foreign.safetensors")
    with pytest.raises(UserError, match=message):
        predicted(images, model)
    assert not Path("results/runs").exists()


def test_the_banner_names_the_data_that_the_model_learns_from(workdir):
    put(Path("new/a.png"), picture(0, 0))
    work = plan(TINY, images="new", model="joint-seed0")
    assert "joint-seed0 learns from digits 0–5" in Prediction(work, work.all).banner()


def test_the_joint_network_scores_new_images_as_its_run_did(workdir):
    settings = {"precision": "float32", "cscore": {"augmentation": {"flip": True}}}
    steps = plan(TINY, settings).plan.steps.values()
    (run,) = [step for step in steps if step.name == "joint-seed0"]
    make(plan(TINY, settings), run.spec.tests["digits6to9"].data)
    scores = predicted(unseen_images(run), "joint-seed0", settings)
    stored = files.load(run.path, "final/digits6to9/score")
    np.testing.assert_allclose(list(scores.values()), stored[:12], atol=1e-5)
