import os
import shutil

import numpy as np
import pytest
import torch
from helpers import CPU, NETWORK, TINY, Checkout, engine_for, plan, write_timm_model
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestNeighbors

from learnorder.core import files, plugins
from learnorder.difficulty.evidence import Evidence
from learnorder.features import neighbours
from learnorder.features.frozen import Extractor
from learnorder.planning.execute import make
from learnorder.planning.steps import ancestry
from learnorder.settings.layers import merge
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.orders.plan import exported
from learnorder.studies.predictors import plan as plan_predictors

FEW = {"models": 2, "network": NETWORK, "recipe": {"epochs": 1}}


@pytest.fixture(scope="module")
def extended(built, tmp_path_factory):
    """Every extension, with a local model. This process makes the steps, which saves start-ups."""
    folder = tmp_path_factory.mktemp("extended")
    model = {"model": str(write_timm_model(folder / "model")), "size": 32}
    config = merge(
        TINY,
        {
            "variants": {"seeds": 1},
            "predictors": {
                "backbones": {"resnet18": model, "dinov2": model},
                "held_out": FEW,
                "resamples": 40,
            },
            "curriculum": {"seeds": 2, "steps": 10, "network": NETWORK},
            "order_study": {
                "network": NETWORK,
                "batch_size": 256,
                "choice_seeds": 2,
                "statistics_rows": 256,
            },
        },
    )
    shutil.copytree(built.path, folder / "checkout")
    checkout = Checkout.fresh(folder / "checkout", config)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(checkout.path)
        work = plan(config)
        runs = [e["run"] for name in ("curriculum", "orders") for e in work.all[name].runs]
        make(
            work,
            [
                [run for run in runs if "seed1" not in run.name],
                work.all["predictors"].measure.arguments,
            ],
        )
        make(
            work, [run for run in runs if "random1" not in run.name and "noise0.2" not in run.name]
        )
    checkout.snakemake("extensions", "report")
    return checkout, config


def test_the_extensions_write_their_tables_figures_and_orders(extended):
    checkout, _ = extended
    predictors = checkout.csv("demo/cscore/predictors.csv")
    assert (
        ",".join(predictors)
        == "predictor,dataset,spearman,ci_low,ci_high,spearman_within_class,trains,oracle,seconds"
    )
    assert predictors.query("oracle")[["predictor", "dataset"]].to_numpy().tolist() == [
        ["class-mean", "digits6to9"]
    ]
    assert set(predictors.query("trains")["predictor"]) == {
        "held-out",
        *(f"combined-{k}" for k in ("average", "weighted", "trees")),
    }
    known = predictors.dropna(subset="ci_low")
    assert known["spearman"].between(known["ci_low"], known["ci_high"]).all()
    claims = checkout.csv("demo/claims.csv")
    assert (",".join(claims), len(claims)) == ("study,claim,evidence,verdict", 12)
    assert len(checkout.csv("demo/curriculum/gains.csv")) == 12
    assert len(checkout.csv("demo/orders/variance.csv")) == 8
    (chosen,) = checkout.csv("demo/orders/choice.csv").query("chosen")["order"]
    assert files.load_record(checkout.path / "results/demo/exported/chosen-1.npz")["kind"] == chosen
    assert (checkout.path / "results/demo/report.html").read_text().count("<img") == 12
    assert checkout.pending("extensions", "report") == {}


def test_the_better_order_is_chosen_without_the_test_set_or_its_seeds(workdir):
    work = plan()
    before = {step.name for step in ancestry(exported(work)["chosen-1"])}
    assert "digits-test" not in before
    stages = [
        {e["keys"]["seed"] for e in work.all["orders"].runs if e["keys"]["stage"] == s}
        for s in ("choice", "test")
    ]
    assert not stages[0] & stages[1]


def test_scores_outside_the_training_rows_change_no_prediction_but_an_oracles(
    extended, tmp_path, monkeypatch
):
    checkout, config = extended
    monkeypatch.chdir(shutil.copytree(checkout.path, tmp_path / "copy"))
    work = plan(config)
    made = [item["file"] for item in plan_predictors.predictions(work)]
    made += [entry["run"] for entry in work.all["cscore"].runs]
    curricula = {
        e["run"].name: e["run"].arguments["spec"]["order"] for e in work.all["curriculum"].runs
    }
    steps = {step: files.load_all(step.path) for step in [*made, *curricula.values()]}
    unseen, source = (cscore.scores(work, name).path for name in ("digits6to9", "digits0to5"))
    files.save(unseen, {"targets": 1 - files.load(unseen, "targets")})
    scores = files.load(source, "targets")
    scores[files.load(work.split("digits0to5").path, "test")] = 0.5
    files.save(source, {"targets": scores})
    for step in [
        *steps,
        *(s for s in work.plan.steps.values() if s.module == "difficulty.predict"),
    ]:
        step.path.unlink(missing_ok=True)
    make(work, list(steps))
    changed = [
        step.name
        for step, before in steps.items()
        if any(
            not np.array_equal(value, files.load(step.path, key)) for key, value in before.items()
        )
    ]
    assert changed == [name for name in curricula if name.startswith("easy-oracle")]


def test_the_curriculums_predictor_sees_only_training_rows_with_changed_labels(
    extended, monkeypatch
):
    checkout, config = extended
    monkeypatch.chdir(checkout.path)
    work = plan(config)
    (run,) = [
        e["run"]
        for e in work.all["curriculum"].runs
        if e["run"].name == "easy-predictor-noise0.2-seed0"
    ]
    train = run.arguments["spec"]["train"]
    rows, noisy = (
        files.load(train["split"].path, "train"),
        files.load(train["targets"].path, "targets"),
    )
    wrong = noisy != files.load(train["data"].path, "labels")
    assert wrong.sum() == wrong[rows].sum() == round(0.2 * len(rows))
    prediction = run.arguments["spec"]["order"].arguments["prediction"]
    for part in prediction.arguments["task"]["parts"]:
        assert files.load(part.path, "score").shape == rows.shape
        if "neighbours-pixels" in part.name:
            score = files.load(part.path, "score")
            assert score[wrong[rows]].mean() < 0.2 < 0.6 < score[~wrong[rows]].mean()
        for model in part.arguments["task"].get("margins", []):
            assert np.isin(files.load(model.path, "final/held_out/rows"), rows).all()


def test_with_no_pretrained_model_the_message_says_how_to_supply_one(checkout, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    output = checkout.snakemake("predictors", "--until", "download_model", fails=True, env=offline)
    assert "hf download NAME --local-dir FOLDER" in output
    assert "Traceback" not in output
    assert "Nothing to be done" in checkout.snakemake(env=offline)


def test_a_transformers_model_loads_from_a_folder(tmp_path):
    import transformers

    config = transformers.Dinov2Config(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, image_size=56, patch_size=14
    )
    (model := transformers.Dinov2Model(config).eval()).save_pretrained(tmp_path)
    images = torch.randn(3, 3, 28, 28)
    expected = model(images).last_hidden_state[:, 0].detach()
    assert Extractor(str(tmp_path), 28, engine_for("float32"))(images) == pytest.approx(
        expected.numpy(), abs=0.01
    )


def test_neighbours_are_scikit_learns(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 1)
    features = np.random.default_rng(0).normal(3, size=(200, 6))
    theirs = (
        NearestNeighbors(n_neighbors=7, metric="cosine")
        .fit(features - features.mean(0))
        .kneighbors()[1]
    )
    assert np.array_equal(neighbours.nearest(features, 7, CPU), theirs)


def test_the_discriminant_is_scikit_learns():
    labels = np.arange(300) % 3
    features = np.random.default_rng(0).normal(size=(300, 8)) + np.eye(8)[labels]
    ours = plugins.load("predictors", "discriminant").predict(Evidence(labels, features))
    centred = features - features.mean(0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    fits = (
        LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)
        .fit(unit, labels)
        .decision_function(unit)
    )
    own = np.eye(3, dtype=bool)[labels]
    assert ours == pytest.approx(fits[own] - np.where(own, -np.inf, fits).max(1), abs=1e-4)
