from fractions import Fraction

import pytest
from helpers import toy_run

from learnorder.errors import UserError
from learnorder.training import weights
from learnorder.training.networks import _own
from learnorder.training.networks._repeatable import Repeatable

SCALED = """
from torch import nn

class Scaled(nn.Linear):
    def __init__(self, classes):
        super().__init__(3, classes)
        self.scale = 1
    def forward(self, images):
        return float(self.scale) * super().forward(images.mean((2, 3)))
    def get_extra_state(self):
        return {"scale": self.scale}
    def set_extra_state(self, state):
        self.scale = state["scale"]
"""


def saved(folder, scale):
    run = toy_run(folder, network={"name": "scaled:Scaled"})
    network = _own.create(run.network, side=8, classes=2, seed=1)
    network.scale = scale
    weights.save(folder / "run.npz", run, Repeatable(network, seed=0), side=8, outputs=2)
    return folder / "run.safetensors"


def test_state_that_is_no_tensor_comes_back(workdir, module):
    module("scaled", SCALED)
    network, _ = weights.load(saved(workdir, 3))
    assert network.scale == 3


def test_state_that_only_code_could_rebuild_is_refused(workdir, module):
    module("scaled", SCALED)
    with pytest.raises(UserError, match="cannot be loaded safely"):
        weights.load(saved(workdir, Fraction(1, 3)))
