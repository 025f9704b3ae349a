# What a job asks of this machine or of a cluster.

from learnorder.studies.status import no_gpu
from learnorder.training.gpus import visible_gpus


def gpus(wildcards):
    """With `device: auto`, a cluster is expected to have GPUs, and this machine is asked."""
    if (work := planned(wildcards)) and work.is_stored():
        return 0
    # A dry run does not know its executor, but only a cluster needs a limit on jobs.
    here = workflow.resource_settings.nodes is None if workflow.dryrun else workflow.local_exec
    if SETTINGS.device == "auto" and here:
        return min(visible_gpus(), 1)
    return int(SETTINGS.device != "cpu")


def compute_node(wanted, gpu=True, **changes):
    """The resources of a job that leaves the submitting host. `wanted` is from the settings."""
    slurm = SETTINGS.slurm
    site = {"slurm_account": slurm.account, "slurm_partition": slurm.partition}
    if gpu:
        site |= {"gpu": gpus, "gpu_model": SETTINGS.device != "cpu" and slurm.gpu_type}
    asked = {"cpus_per_task": wanted.threads, "mem_mb": wanted.mem_mb, "runtime": wanted.minutes}
    return {name: value for name, value in site.items() if value} | asked | changes


def refuse_unquotable():
    """Snakemake passes --config to a cluster's jobs through a shell, and quotes it poorly."""
    for key, value in TYPED.items():
        if not workflow.local_exec and set(value) & set("'\"$`\\"):
            sys.exit(
                f"Error: {key} holds a quote, a backslash or a dollar sign, which Snakemake cannot "
                "pass to a cluster. Set it in a YAML file, and give that with --configfile."
            )


def claim_gpus():
    """Run as many GPU jobs at once as this machine has room for, or stop if it has no GPU."""
    if workflow.local_exec and not workflow.touch and SETTINGS.device != "cpu":
        if any(job.resources.get("gpu") for job in workflow.dag.needrun_jobs()):
            if not visible_gpus():
                sys.exit(f"Error: {no_gpu(SETTINGS)}")
            workflow.register_resource("gpu", visible_gpus() * SETTINGS.jobs_per_gpu)


ON_START += [refuse_unquotable, claim_gpus]
