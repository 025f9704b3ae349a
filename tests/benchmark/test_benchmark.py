"""The benchmark's bookkeeping. How fast anything is, is not a matter for a test."""

import sys

import pandas as pd
import pytest
import torch
from helpers import CPU, run_command
from torch.utils.flop_counter import FlopCounterMode

from learnorder.benchmark import cases, ours, stock
from learnorder.settings.spec import Network
from learnorder.training import model


def test_the_plain_command_writes_the_table_and_the_figure(tmp_path):
    options = ["--only", "cifar-pipeline", "--rounds", 3, "--seconds", 0.01, "--device", "cpu"]
    run_command([sys.executable, "-m", "learnorder.benchmark", *options], tmp_path)
    table = pd.read_csv(tmp_path / "results/benchmark.csv")
    rates = pd.read_csv(tmp_path / "results/benchmark_details.csv").set_index("loop")["rate"]
    assert ",".join(table) == "case,device,ours,stock,ratio"
    assert table["ratio"].tolist() == pytest.approx([rates["ours"] / rates["stock"]], rel=1e-3)
    assert (tmp_path / "results/benchmark.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("augmentation", [cases.THUMBNAILS, cases.PHOTOGRAPHS])
def test_both_sides_count_the_images_that_the_network_sees(tmp_path, monkeypatch, augmentation):
    cases.write_thumbnails(tmp_path / "thumbnails.npz", 10)
    cases.write_tree(tmp_path, 10)
    cases.pack_tree(tmp_path)
    case, forward, side = (
        cases.Case("small", augmentation, {"cpu": 4}),
        model.Model.forward,
        augmentation.crop or 32,
    )
    for steps in (ours.steps(case, tmp_path, CPU), stock.steps(case, tmp_path, CPU, workers=0)):
        next(steps)
        seen = []
        monkeypatch.setattr(
            model.Model,
            "forward",
            lambda self, x, seen=seen: seen.append(x.shape) or forward(self, x),
        )
        assert [next(steps) for _ in range(3)] == [4] * 3
        assert seen == [(4, 3, side, side)] * 3


def test_operations_are_those_that_torch_counts():
    network = model.build(Network(name="resnet18"), 32, 1, 0, None)
    with FlopCounterMode(display=False) as counter:
        network(torch.zeros(2, 3, 32, 32)).sum().backward()
    assert 2 * model.training_operations(network, 32) == pytest.approx(
        counter.get_total_flops(), rel=0.01
    )
