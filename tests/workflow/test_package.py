"""The package, installed away from the checkout."""

import site
import sys

import pytest
import yaml
from helpers import TINY, Checkout, job_counts, run_command

from learnorder import __version__

pytestmark = pytest.mark.slow


def install(folder, kind):
    """An environment with only the package in it. It borrows the dependencies from this one."""
    source = Checkout.fresh(folder / "source").path
    if kind == "wheel":
        run_command([sys.executable, "-m", "build", "--no-isolation", "-o", folder], source)
        (target,) = folder.glob("*.whl")
    else:
        for step in [
            "init",
            "add .",
            "-c user.name=test -c user.email=test@localhost commit -m test",
        ]:
            run_command(["git", *step.split()], source)
        target = f"git+{source.as_uri()}"
    run_command([sys.executable, "-m", "venv", "--without-pip", "environment"], folder)
    (packages,) = folder.glob("environment/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run_command(
        [folder / "environment/bin/python", "-m", "pip", "install", *options, target], folder
    )
    source.rename(folder / "gone")
    return folder / "environment/bin/learnorder"


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return install(tmp_path_factory.mktemp("wheel"), "wheel")


def test_an_install_from_git_holds_the_files_of_the_wheel(command, tmp_path):
    def contents(script):
        (packages,) = script.parents[1].glob("lib/*/site-packages")
        return {
            path.relative_to(packages): path.read_bytes()
            for path in packages.glob("learnorder*/**/*")
            if path.is_file() and path.suffix != ".pyc" and path.parent.suffix != ".dist-info"
        }

    from_git = install(tmp_path, "git")
    assert run_command([from_git, "--version"], tmp_path) == f"learnorder {__version__}\n"
    assert "Snakefile" in {path.name for path in contents(from_git)}
    assert contents(from_git) == contents(command)


def test_the_installed_command_runs_in_any_folder(command, built, tmp_path):
    (folder := tmp_path / "mes résultats 2").mkdir()

    def learnorder(*arguments, **options):
        return run_command([command, *arguments], folder, **options)

    assert learnorder("--version") == f"learnorder {__version__}\n"
    assert "results/table1.csv" in learnorder("--help")
    learnorder("init")
    assert "exists already" in learnorder("init", fails=True)
    assert job_counts(learnorder("-n", "cscore.seeds=2"))["train_cscore"] == 12
    (folder / "config.yaml").write_text(yaml.safe_dump(TINY))
    output = learnorder(
        "results/demo/ordering/table1.csv", "results/reference/cpu/table1.csv", "-p"
    )
    assert str(command.parents[1]) in output
    for name in ("demo/ordering/table1.csv", "reference/cpu/table1.csv"):
        assert (folder / "results" / name).read_bytes() == (
            built.path / "results" / name
        ).read_bytes()
    for option in ("--profile", "--workflow-profile"):
        output = learnorder("-n", "--executor", "local", option, "profiles/slurm")
        assert "learnorder_workflow/profiles/slurm" in output
