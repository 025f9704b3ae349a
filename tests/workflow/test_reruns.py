"""What each kind of change rebuilds, and what survives each kind of failure."""

import os
import re
import resource
import shutil
import signal
import subprocess

import pytest
from helpers import wait_for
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
    moved.edit(
        "training/loop.py",
        "        self.step = 0\n",
        "        # A comment.\n        self.step = 0\n",
    )
    moved.edit("training/loop.py", "how far they have come", "how far they got")
    assert (
        moved.pending(
            "--cores", 1, "--config", "resources={threads: 4, mem_mb: 9}", "checkpoint_minutes=1"
        )
        == {}
    )


def test_losing_snakemakes_records_or_the_prepared_data_trains_nothing(checkout):
    for folder in (".snakemake", "results/data/images", "results/jobs", "results/demo"):
        shutil.rmtree(checkout.path / folder)
    before = checkout.runs()
    checkout.snakemake("results/table1.csv")
    assert checkout.runs() == before


def test_a_figures_code_rebuilds_figures_only(checkout):
    checkout.edit("studies/ordering/figures.py", '"viridis"', '"cividis"')
    assert checkout.pending() == {"draw_ordering": 5}
    checkout.edit("reporting/style.py", "dpi=200", "dpi=100")
    assert checkout.pending() == {"draw_ordering": 5, "draw_cscore": 4}


def test_a_metrics_code_rebuilds_what_follows_it(checkout):
    checkout.edit("stats/classification.py", "np.log2", "np.log")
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


EVERY_RUN = r"."


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("training/objectives/bpr.py", "- 1) / 2", "- 1) / 4", r"cscore/bpr-"),
        ("orders/kinds/random.py", '"fold"', '"other"', r"ordering/"),
        ("data/datasets/digits0to5.py", "(0, 5)", "(0, 4)", r"cscore/|subsets/digits0to5"),
        ("training/loop.py", "+= 1", "+= 2", EVERY_RUN),
    ],
)
def test_changed_logic_retrains_exactly_the_runs_that_depend_on_it(
    checkout, file, old, new, expected
):
    checkout.edit(file, old, new)
    output = checkout.snakemake("-n")
    due = set(re.findall(r"output: (results/jobs/\S+)", output))
    receipts = {
        str(p.relative_to(checkout.path)): p for p in checkout.path.glob("results/jobs/**/*.json")
    }
    affected = {
        name
        for name, path in receipts.items()
        if all(re.search(expected, run) for run in files.read_json(path)["runs"])
    }
    assert due == affected != set()


def test_runs_of_older_code_can_be_kept_and_the_provenance_says_so(checkout):
    before = checkout.runs()
    checkout.edit("data/images.py", "side = pixels.shape[1]", "side = pixels.shape[2]")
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


def test_when_writing_fails_nothing_half_written_counts(built, checkout):
    """A limit on the size of files stands in for a full disk."""
    (run,) = checkout.path.glob("results/runs/cscore/bpr-*/*.npz")
    run.unlink()
    shutil.rmtree(checkout.path / "results/demo")
    (checkout.path / "results/table1.csv").unlink()
    checkout.edit(
        "core/calls.py",
        "    with reported(Path(",
        "    __import__('resource').setrlimit(LIMIT)\n    with reported(Path(".replace(
            "LIMIT", f"{resource.RLIMIT_FSIZE}, (5000, 5000)"
        ),
    )
    assert "give the same command again" in checkout.snakemake("results/table1.csv", fails=True)
    assert not list(run.parent.iterdir())
    checkout.edit("core/calls.py", "(5000, 5000)", "(-1, -1)")
    checkout.snakemake("results/table1.csv")
    assert checkout.csv("table1.csv").equals(built.csv("table1.csv"))


def snapshot(checkout):
    return {path: path.stat().st_mtime_ns for path in (checkout.path / "results").rglob("*")}


def test_a_dry_run_changes_nothing_and_still_tells_the_truth(checkout, cifar, tmp_path):
    next(checkout.path.glob("results/runs/cscore/bpr-*/*.npz")).unlink()
    shutil.rmtree(checkout.path / "results/jobs/demo/ordering")
    before = snapshot(checkout)
    assert trained(checkout, "--forcerun", "measure_cscore") == {"train_cscore": 1}
    images = write_folder(tmp_path / "pets")
    checkout.snakemake(
        "all", "difficulty", "-n", "--config", "scale=cpu", f"data_dir={cifar}", f"images={images}"
    )
    graph = checkout.snakemake("results/table1.csv", "--dag")
    assert re.search(r"train_cscore\\nmethod: bpr\\n.*seed: 0", graph)
    assert snapshot(checkout) == before


def test_what_is_damaged_and_cheap_is_made_again(built, checkout):
    results, runs = checkout.path / "results", checkout.runs()
    for pattern in ("calls/*", "jobs/**/*.json", "data/images/*/*", "data/estimates/*/*"):
        for path in results.glob(pattern):
            path.write_bytes(path.read_bytes()[: 50 * ("estimates" in pattern)])
    checkout.snakemake("results/table1.csv")
    assert checkout.csv("table1.csv").equals(built.csv("table1.csv"))
    assert all(files.load(path, "labels").size for path in results.glob("data/images/digits6*/*"))
    assert checkout.runs() == runs


def test_a_table_of_other_settings_is_stale_even_without_snakemakes_records(checkout):
    shutil.rmtree(checkout.path / ".snakemake")
    pending = checkout.pending("--config", "cscore={log_bpr: true}")
    assert (pending["train_cscore"], pending["tabulate_cscore"]) == (1, 1)


def test_a_stored_run_gets_no_job_when_its_rule_changes(checkout):
    rules = checkout.path / "workflow/rules/cscore.smk"
    rules.write_text(rules.read_text().replace('"python -m', '"nice python -m'))
    pending = checkout.pending()
    assert not (TRAINING | {"estimate_scores"}) & set(pending)
    assert pending["measure_cscore"] == 1
