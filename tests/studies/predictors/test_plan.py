import numpy as np
import pytest
import torch
from catalogues import catalogue
from helpers import (
    TINY,
    plan,
)

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.planning.execute import make
from learnorder.planning.steps import ancestry
from learnorder.studies.predictors.prediction import prediction

BLENDS = {
    "mean": {"kind": "average", "of": ["bpr", "regression"]},
    "fitted": {"kind": "weighted", "of": ["bpr", "regression"]},
    "fitted-on-mean": {"kind": "weighted", "of": ["mean", "neighbours-pixels-50"]},
}


def test_float32_reaches_features_and_neighbours_and_leaves_thumbnails_alone(
    workdir, monkeypatch, tiny_model
):
    def steps(module, **given):
        backbones = {"resnet18": {"model": str(tiny_model), "size": 32}}
        work = plan(predictors={"backbones": backbones}, **given)
        return work, [step for step in work.plan.steps.values() if step.module == module]

    for module in ("features.frozen", "features.neighbours"):
        for auto, exact in zip(
            steps(module)[1], steps(module, precision="float32")[1], strict=True
        ):
            has_network = module == "features.neighbours" or bool(auto.arguments["model"])
            assert (auto.path != exact.path) == has_network
    work, planned = steps("features.frozen", precision="float32")
    step = next(s for s in planned if s.name == "digits6to9" and s.arguments["size"] == 32)
    found = []
    for native in (True, False):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda native=native: native)
        monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", bool)
        make(work, step)
        found.append(files.load(step.path, "features"))
        step.path.unlink()
    assert np.array_equal(*found)


def test_no_predictor_is_fitted_on_the_validation_rows_that_judge_it(workdir):
    work = plan(TINY, cscore={"evaluate_on": "validation"})
    fitted = [s.arguments["source"] for s in work.plan.steps.values() if "-ridge-" in s.name]
    assert {source.part for source in fitted} == {"fit"}


def parts_learnt(scores):
    """The parts of the split that the networks behind these scores learn C-scores from."""
    runs = [step for step in ancestry(scores) if step.is_run]
    return {run.spec.train.part for run in runs if run.spec.objective.name != "classes"}


@pytest.mark.parametrize("blend", ["fitted", "fitted-on-mean"])
def test_the_networks_in_a_fitted_blend_leave_out_the_rows_that_it_is_fitted_on(workdir, blend):
    work = catalogue(TINY, predictors={"methods": BLENDS})
    for dataset in ("digits0to5", "digits6to9"):
        scores = prediction(work, blend, dataset)
        assert scores.arguments["source"].part == "validation"
        assert parts_learnt(scores) == {"fit"}
        assert parts_learnt(prediction(work, "mean", dataset)) == {"train"}  # It fits nothing.


def test_a_fitted_blend_of_networks_is_not_measured_on_the_validation_rows(workdir):
    work = catalogue(TINY, predictors={"methods": BLENDS}, cscore={"evaluate_on": "validation"})
    with pytest.raises(UserError, match=r"fitted blends a trained network.*evaluate_on: test"):
        prediction(work, "fitted", "digits0to5")
    assert parts_learnt(prediction(work, "mean", "digits0to5")) == {"fit"}
