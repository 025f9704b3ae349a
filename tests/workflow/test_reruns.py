"""What each kind of change rebuilds, and what survives each kind of failure."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import run_command, same_bits, wait_for
from pictures import write_folder

from learnorder.core import files

pytestmark = pytest.mark.slow

TRAINING = {"train_cscore", "train_ordering", "train_on_subsets"}


def trained(checkout, *arguments):
    return {rule: n for rule, n in checkout.pending(*arguments).items() if rule in TRAINING}


def test_a_move_a_touch_prose_and_resources_rebuild_nothing(built, tmp_path):
    moved = type(built)(shutil.copytree(built.path, tmp_path / "elsewhere"))
    for path in [
        *moved.path.glob("workflow/**/*.*"),
        moved.path / "Snakefile",
        moved.path / "config.yaml",
    ]:
        path.touch()
    moved.append("training/loop.py", '''# A comment.\n"""A docstring."""''')
    assert (
        moved.pending(
            "--cores", 1, "--config", "resources={threads: 4, mem_mb: 9}", "checkpoint_minutes=1"
        )
        == {}
    )


def test_losing_snakemakes_records_or_the_prepared_data_trains_nothing(checkout):
    for folder in (".snakemake", "results/data/images", "results/made", "results/demo"):
        shutil.rmtree(checkout.path / folder)
    before = checkout.runs()
    checkout.snakemake("results/table1.csv")
    assert checkout.runs() == before


def test_a_figures_code_rebuilds_figures_only(checkout):
    checkout.append("studies/ordering/figures.py")
    assert checkout.pending() == {"draw_ordering": 5}
    checkout.append("reporting/style.py")
    assert checkout.pending() == {"draw_ordering": 5, "draw_cscore": 4}


def test_a_metrics_code_rebuilds_what_follows_it(checkout):
    checkout.append("stats/classification.py")
    rules = {
        "measure_ordering",
        "tabulate_ordering",
        "draw_ordering",
        "join_tables",
        "publish_table",
    }
    assert set(checkout.pending()) == rules


def test_a_deleted_figure_is_made_again_and_a_deleted_run_when_it_is_needed(checkout):
    (checkout.path / "results/demo/cscore/fig3.png").unlink()
    assert checkout.pending() == {"draw_cscore": 1}
    shutil.rmtree(next(checkout.path.glob("results/runs/cscore/bpr-*")))
    assert trained(checkout) == {}
    assert trained(checkout, "--forcerun", "measure_cscore") == {"train_cscore": 1}


def test_one_more_seed_trains_its_runs_only(checkout):
    pending = checkout.pending("--config", "ordering={seeds: 3}")
    assert pending["train_ordering"] == 1
    assert not [rule for rule in pending if "cscore" in rule]


def test_a_setting_retrains_its_runs_and_the_old_ones_serve_again(checkout):
    before, table = checkout.runs(), (checkout.path / "results/table1.csv").read_bytes()
    changed = ["results/table1.csv", "--config", "cscore={log_bpr: true}"]
    assert trained(checkout, *changed) == {"train_cscore": 1}
    checkout.snakemake(*changed)
    assert (checkout.path / "results/table1.csv").read_bytes() != table
    assert trained(checkout) == {}
    checkout.snakemake("results/table1.csv")
    assert (checkout.path / "results/table1.csv").read_bytes() == table
    assert before.items() < checkout.runs().items()


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("training/objectives/bpr.py", r"cscore/bpr-"),
        ("orders/kinds/random.py", r"ordering/"),
        ("data/datasets/digits0to5.py", r"cscore/|subsets/digits0to5"),
        ("training/loop.py", r"."),
    ],
)
def test_changed_logic_retrains_exactly_the_runs_that_depend_on_it(checkout, file, expected):
    checkout.append(file)
    due = set(re.findall(r'"output":"results/runs/(\w+/[^/]+)', checkout.snakemake("-n")))
    stored = {"/".join(path.parts[-3:-1]) for path in checkout.runs()}
    assert due == {name for name in stored if re.search(expected, name)} != set()


def test_runs_of_older_code_can_be_kept_and_the_provenance_says_so(checkout):
    before = checkout.runs()
    checkout.append("data/images.py")
    assert "keep_old_runs=true" in checkout.snakemake("-n")
    assert trained(checkout, "--config", "keep_old_runs=true") == {}
    checkout.snakemake("results/table1.csv", "--config", "keep_old_runs=true")
    assert checkout.runs() == before
    assert (
        '"older_code": true' in (checkout.path / "results/demo/cscore/provenance.json").read_text()
    )
    assert checkout.csv("table1.csv")["note"].str.contains("made by older code").all()


def test_kill_9_and_a_second_snakemake_lose_nothing(checkout):
    longer = [
        "results/table1.csv",
        "--config",
        "ordering={seeds: 1, epochs: 40}",
        "checkpoint_minutes=0.002",
    ]
    first = subprocess.Popen(checkout.command(*longer), cwd=checkout.path, start_new_session=True)
    old = checkout.runs()
    wait_for(
        lambda: checkout.runs() != old and list(checkout.path.glob("results/runs/*/*/*.checkpoint"))
    )
    os.killpg(first.pid, signal.SIGSTOP)
    assert "--unlock" in checkout.snakemake(*longer, fails=True)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    finished = checkout.runs()
    checkout.snakemake(*longer, "--unlock")
    assert "resuming at step" in checkout.snakemake(*longer)
    assert finished.items() < checkout.runs().items()
    assert checkout.csv("demo/ordering/metrics.csv")["acc1"].min() > 0.8


def test_sigterm_is_shown_as_a_stop_and_not_as_a_failure(checkout):
    words = [
        "results/demo/cscore/table1.csv",
        "--cores",
        "1",
        "--config",
        "checkpoint_minutes=0.002",
    ]
    command = checkout.command(*words, "cscore={recipe: {epochs: 9999}}", shown=True)
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=checkout.path, **options) as process:
        wait_for(lambda: list(checkout.path.glob("results/runs/*/*/*.checkpoint")))
        os.killpg(process.pid, signal.SIGTERM)
        said = process.communicate()[1]
    assert "Stopping as soon as" in said and "will resume at this step" in said, said
    assert "Error" not in said, said


def test_when_writing_fails_nothing_half_written_counts(built, checkout):
    """A limit on the size of files stands in for a full disk."""
    (run,) = checkout.path.glob("results/runs/cscore/bpr-*/*.npz")
    run.unlink()
    shutil.rmtree(checkout.path / "results/demo")
    (checkout.path / "results/table1.csv").unlink()
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, ({0}, -1))"
    checkout.append("training/hardware.py", limit.format(5000))
    assert "give the same command again" in checkout.snakemake("results/table1.csv", fails=True)
    assert not list(run.parent.iterdir())
    checkout.append("training/hardware.py", limit.format(-1))
    checkout.snakemake("results/table1.csv")
    assert checkout.csv("table1.csv").equals(built.csv("table1.csv"))


def snapshot(checkout):
    return {path: path.stat().st_mtime_ns for path in (checkout.path / "results").rglob("*")}


def test_a_dry_run_changes_nothing_and_still_tells_the_truth(checkout, cifar, tmp_path):
    next(checkout.path.glob("results/runs/cscore/bpr-*/*.npz")).unlink()
    before = snapshot(checkout)
    assert trained(checkout, "--forcerun", "measure_cscore") == {"train_cscore": 1}
    images = write_folder(tmp_path / "pets")
    checkout.snakemake(
        "all", "difficulty", "-n", "--config", "scale=cpu", f"data_dir={cifar}", f"images={images}"
    )
    graph = checkout.snakemake("results/table1.csv", "--dag")
    assert re.search(r"train_cscore\\n.*method: bpr\\n.*seed: 0", graph)
    assert snapshot(checkout) == before


def test_what_is_damaged_and_cheap_is_made_again(built, checkout):
    results, runs = checkout.path / "results", checkout.runs()
    for pattern in ("made/*", "data/images/*/*", "data/estimates/*/*"):
        for path in results.glob(pattern):
            path.write_bytes(path.read_bytes()[: 50 * ("estimates" in pattern)])
    checkout.snakemake("results/table1.csv")
    assert checkout.csv("table1.csv").equals(built.csv("table1.csv"))
    assert all(files.load(path, "labels").size for path in results.glob("data/images/digits6*/*"))
    assert checkout.runs() == runs


def test_results_alone_say_whether_they_are_up_to_date(checkout):
    shutil.rmtree(checkout.path / ".snakemake")
    for path in (checkout.path / "results").rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert checkout.pending() == {}
    fewer = checkout.pending("--config", "ordering={seeds: 1}")  # Every run of it is stored.
    assert {"measure_ordering", "publish_table"} <= set(fewer) and not TRAINING & set(fewer)
    metrics = checkout.path / "results/demo/cscore/metrics.csv"
    metrics.write_text(metrics.read_text().replace("bpr", "BPR"))
    os.utime(metrics, (1e9, 1e9))
    assert "tabulate_cscore" in checkout.pending()


def test_a_job_that_outlives_a_killed_snakemake_still_reaches_the_table(checkout):
    changed = ["results/table1.csv", "--config", "cscore={log_bpr: true}"]
    before, runs = checkout.csv("table1.csv"), checkout.runs()
    with subprocess.Popen(checkout.command(*changed, shown=True), cwd=checkout.path) as first:
        logs = set(checkout.path.glob("results/logs/runs/cscore/*"))
        wait_for(lambda: set(checkout.path.glob("results/logs/runs/cscore/*")) - logs)
        first.kill()
    wait_for(lambda: list(checkout.path.glob("results/tickets/runs/cscore/bpr*")))
    checkout.snakemake(*changed, "--unlock")
    assert "Nothing to train" in checkout.snakemake(*changed, shown=True)
    assert not checkout.csv("table1.csv").equals(before)
    assert not list(checkout.path.glob("results/**/STALE.txt"))
    (set(checkout.runs()) - set(runs)).pop().unlink()  # Its ticket is still there.
    assert trained(checkout, *changed, "--forcerun", "measure_cscore") == {"train_cscore": 1}


def test_a_command_can_be_pasted_and_stops_if_its_code_has_changed(checkout):
    (run,) = checkout.path.glob("results/runs/cscore/bpr-*/*.npz")
    stored = files.load_all(run)
    run.unlink()
    said = checkout.snakemake("-n", "--forcerun", "measure_cscore")
    (command,) = re.findall(r"HF_HUB_OFFLINE=1 python -m learnorder.job training.jobs .*", said)
    env = os.environ | {"PYTHONPATH": "workflow", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    run_command(["sh", "-c", command], checkout.path, env=env)
    assert same_bits(files.load_all(run), stored)
    checkout.append("training/objectives/bpr.py")
    run_command(["sh", "-c", command], checkout.path, env=env, fails=True)
    assert "edited after this job was planned" in (checkout.path / command.split()[-1]).read_text()


def test_a_stored_file_has_no_job_to_force_or_to_delete(checkout):
    def stored():
        return set(checkout.path.glob("results/[dr][au]*/**/*.npz"))

    before = stored()
    assert not [
        rule for rule in checkout.pending("--forceall") if rule.startswith(("train", "prep"))
    ]
    checkout.snakemake("--delete-all-output")
    assert stored() == before and not (checkout.path / "results/table1.csv").exists()
