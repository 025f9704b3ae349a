"""An install with no extra: what it does, and what it says of the rest."""

import os

import pytest
from helpers import TINY, Checkout, run_command
from installs import light_environment
from pictures import write_folder

from learnorder.planning.extras import EXTRAS

pytestmark = pytest.mark.slow
USERS_LOOP = """
import torch
from learnorder import results, scoring
from learnorder.dynamics import Recorder
from learnorder.samplers import OrderSampler

recorder = Recorder(4)
rows = list(OrderSampler([0, 0, 1, 1], seed=0))
recorder.update(rows, torch.eye(4), [0, 1, 2, 3])
assert recorder.scores()["seen"].tolist() == [1, 1, 1, 1]
assert len(results.runs("cscore", scale="cpu", reference=True))
"""


class Light:
    """A clone, and a Python that has nothing but the dependencies of no extra."""

    def __init__(self, folder):
        self.clone = Checkout.fresh(folder / "clone", TINY).path
        self.executable = light_environment(folder / "environment")

    def python(self, *arguments, **options):
        variables = os.environ | {"PYTHONPATH": str(self.clone / "workflow")}
        return run_command([self.executable, *arguments], self.clone, env=variables, **options)

    def snakemake(self, *arguments, **options):
        return self.python("-m", "snakemake", *arguments, "--configfile", "test.yaml", **options)


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    return Light(tmp_path_factory.mktemp("light"))


def test_it_has_no_package_of_any_extra(light):
    modules = ["tensorboard", "snakemake_executor_plugin_slurm", "pytest"]
    for extra in EXTRAS.values():
        modules += [package.module for package in extra.packages]
    code = f"from importlib.util import find_spec; print(list(filter(find_spec, {modules})))"
    assert light.python("-c", code) == "[]\n"


def test_it_builds_the_demos_table_as_a_full_install_does(light, built):
    """The demo is shortened as it is for `built`. Its weights and its report come along."""
    light.snakemake("results/table1.csv", "report")
    results = light.clone / "results"
    assert (results / "table1.csv").read_bytes() == (built.path / "results/table1.csv").read_bytes()
    assert list(results.glob("runs/cscore/bpr-seed0-*/*.safetensors"))
    assert "Spearman" in (results / "demo/report.html").read_text("utf-8")


def test_it_serves_a_users_own_loop(light):
    light.python("-c", USERS_LOOP)


@pytest.mark.parametrize(
    "words", [["predictors"], ["check", "predictors"], ["difficulty", "--config", "images=pets"]]
)
def test_a_target_that_needs_an_extra_says_so_before_any_job(light, words):
    write_folder(light.clone / "pets")
    logs_before = set(light.clone.glob("results/logs/**/*.log"))
    output = light.snakemake(*words, fails=True)
    assert "needs the extra [images]" in output
    assert f"{light.executable} -m pip install -e '{light.clone}[images]'" in output
    assert "Traceback" not in output
    assert set(light.clone.glob("results/logs/**/*.log")) == logs_before


def test_a_dry_run_warns_of_the_extra_that_the_real_run_will_need(light):
    assert "Warning: This needs the extra [images]" in light.snakemake("predictors", "--dry-run")
    assert "extra [" not in light.snakemake("results/table1.csv", "--dry-run")


def test_a_benchmark_script_says_so_too(light):
    output = light.python("-m", "learnorder.benchmark", fails=True)
    assert output.startswith("Error: This needs the extra [images]")
