from catalogues import catalogue

from learnorder.studies.overfitting import plan as overfitting


def test_every_loss_trains_with_the_head_and_the_weights_of_cscore(workdir):
    cscore = {"network": {"name": "resnet18"}, "pretrained": True, "sigmoid": True, "log_bpr": True}
    work = catalogue(cscore=cscore, overfitting={"seeds": 1})
    specs = {entry.keys["loss"]: entry.spec for entry in overfitting.experiment(work).runs}
    is_logarithmic = {loss: spec.objective.logarithmic for loss, spec in specs.items()}
    assert is_logarithmic == {"regression": False, "bpr": False, "log_bpr": True}
    for spec in specs.values():
        assert spec.objective.sigmoid
        assert spec.pretrained.content == "timm/resnet18.a1_in1k"


def test_the_papers_milestones_shrink_with_the_run(workdir):
    recipe = {"epochs": 200, "schedule": "steps", "milestones": [60, 120, 160], "decay": 0.2}
    samples = [{"rows": 300, "epochs": [20]}]
    work = catalogue(cscore={"recipe": recipe}, overfitting={"seeds": 1, "samples": samples})
    for entry in overfitting.experiment(work).runs:
        assert entry.spec.recipe.milestones == (6, 12, 16)
