"""A user's own network, and the split of `order_effect` where there are groups."""

import sys
from contextlib import chdir
from unittest import mock

import numpy as np

from golden import check, made, stored
from golden.training import TRAINING, run
from learnorder.core import files
from learnorder.planning.user_code import code_digest

NETWORK = """from torch import nn
def build(classes):
    return nn.Sequential(nn.Flatten(), nn.Dropout(0.3), nn.Linear(192, classes))
"""


@check("run with a user's network", TRAINING, "training.networks._own")
def own_network(folder):
    (folder / "golden_network.py").write_text(NETWORK)
    with chdir(folder), mock.patch.object(sys, "path", list(sys.path)):
        source = code_digest("golden_network")
        try:
            return run(
                {"network": {"name": "golden_network:build"}, "network_source": source}, folder
            )
        finally:
            sys.modules.pop("golden_network", None)


@check("own split of groups", "own.order_effect.split")
def split(folder):
    rows = np.arange(96)
    data = stored(folder, "data", labels=rows % 3, groups=rows, splits=[""] * 96)
    copies = stored(folder, "copies", groups=np.sqrt(9 * rows).astype(int))
    given = {"data": data, "copies": copies, "test_share": 0.2}
    return files.load_all(made(folder, "own.order_effect.split", **given))
