import os
import re
import subprocess

import cluster
import pytest
from helpers import run_command, wait_for

from learnorder.reporting import provenance

QUICKLY = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"]
QUICKLY += ["--seconds-between-status-checks", "2"]


@pytest.fixture(scope="module")
def slurm():
    if reason := cluster.obstacle():
        assert not os.getenv("CI"), f"CI may not skip this test, which {reason}"
        pytest.skip(reason)
    with cluster.running() as env:
        yield env


def submitted(env, folder):
    listing = run_command(["scontrol", "--oneliner", "show", "jobs"], folder, env=env)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in listing.splitlines()]
    return [job for job in jobs if job.get("WorkDir") == str(folder)]


def test_a_cancelled_job_resumes_and_the_table_is_that_of_a_local_run(slurm, checkout):
    config = [
        "--config",
        "ordering={folds: 2, epochs: 30}",
        "device=auto",
        "resources={mem_mb: 2500, minutes: 17}",
    ]
    config += ["slurm={partition: other, gpu_type: fake}"]
    command = checkout.command(
        "results/table1.csv",
        "--workflow-profile",
        "slurm",
        *QUICKLY,
        *config,
        "checkpoint_minutes=0.005",
    )
    with (checkout.path / "out").open("w") as out:
        workflow = subprocess.Popen(command, cwd=checkout.path, env=slurm, stdout=out, stderr=out)
    try:
        wait_for(
            lambda: (
                workflow.poll() is not None
                or list(checkout.path.glob("results/runs/*/*seed0*/*.checkpoint"))
            )
        )
        assert workflow.poll() is None, (checkout.path / "out").read_text()
        (victim,) = [job for job in submitted(slurm, checkout.path) if "seed0" in job["Comment"]]
        run_command(["scancel", victim["JobId"]], checkout.path, env=slurm)
        assert workflow.wait(600) == 0, (checkout.path / "out").read_text()
    finally:
        workflow.kill()

    jobs = submitted(slurm, checkout.path)
    assert sorted(job["JobState"] for job in jobs) == ["CANCELLED", "COMPLETED", "COMPLETED"]
    for job in jobs:
        assert job["Comment"].startswith("rule_train_ordering")
        asked = [
            job[key] for key in ("Partition", "TresPerJob", "MinMemoryNode", "TimeLimit", "NumCPUs")
        ]
        assert asked == ["other", "gres:gpu:fake:1", "2500M", "00:17:00", "1"]
    logs = checkout.path.glob("results/logs/train_ordering/*seed0*")
    assert any("resuming at step" in log.read_text() for log in logs)

    names = ["table1.csv", "demo/ordering/metrics.csv"]
    on_cluster = [(checkout.path / "results" / name).read_bytes() for name in names]
    for run in checkout.path.glob("results/runs/ordering/*/*.npz"):
        run.unlink()
    for name in [*names, "demo/table1.csv", "demo/ordering/summary.csv"]:
        (checkout.path / "results" / name).unlink()
    checkout.snakemake("results/table1.csv", *config, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert [(checkout.path / "results" / name).read_bytes() for name in names] == on_cluster


@pytest.mark.parametrize(
    "profile", [["--profile", "profiles/slurm"], ["--workflow-profile", "slurm"]]
)
def test_both_spellings_get_their_threads_on_a_cluster_with_no_gpu(slurm, checkout, profile):
    threads = min(os.cpu_count() + 1, 16)
    config = [
        "--config",
        "ordering={seeds: 1, folds: 2, lrs: [0.05]}",
        f"resources={{threads: {threads}}}",
    ]
    checkout.snakemake(
        "results/demo/ordering/provenance.json", *profile, *QUICKLY, *config, env=slurm
    )
    (job,) = submitted(slurm, checkout.path)
    assert (job["NumCPUs"], job["MinMemoryNode"], job.get("TresPerJob")) == (
        str(threads),
        "2000M",
        None,
    )
    _, runs = provenance.read(checkout.path / "results/demo/ordering/provenance.json")
    assert runs[0]["machines"][0]["threads"] >= min(threads, os.cpu_count() // 2)
