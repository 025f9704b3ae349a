# What a job asks of this machine or of a cluster.

from learnorder.studies.status import no_gpu
from learnorder.training.gpus import visible_gpus

SLURM_RESOURCES = {
    "account": "slurm_account",
    "partition": "slurm_partition",
    "gpu_type": "gpu_model",
}

# A rule that asks for cores leaves the submitting host. A site's default must not ask for them all.
workflow.resource_settings._parsed_default_resources._data.pop("cpus_per_task", None)


def has_only_stored_runs(wildcards):
    """Such a job, if forced, only writes its receipt. A step that is forced does its work again."""
    work = planned(wildcards)
    return bool(work) and not isinstance(work, Step) and work.is_stored()


def gpus(wildcards):
    """With `device: auto`, a cluster is expected to have GPUs, and this machine is asked."""
    if has_only_stored_runs(wildcards):
        return 0
    # A dry run does not know its executor, but only a cluster needs a limit on jobs.
    here = workflow.resource_settings.nodes is None if workflow.dryrun else workflow.local_exec
    if SETTINGS.device == "auto" and here:
        return min(visible_gpus(), 1)
    return int(SETTINGS.device != "cpu")


def compute_node(wanted, gpu=True, **changes):
    """The resources of a job that leaves the submitting host. `wanted` is from the settings."""
    options = SETTINGS.slurm.options(gpu and SETTINGS.device != "cpu")
    site = {SLURM_RESOURCES.get(name, name): value for name, value in options.items()}
    asked = {"cpus_per_task": wanted.threads, "mem_mb": wanted.mem_mb, "runtime": wanted.minutes}
    asked |= {"gpu": gpus if gpu else 0} | changes
    # Profiles and options can change mem_mb. `secure_memory` holds the outcome against needs_mb.
    return site | asked | {"needs_mb": asked["mem_mb"]}


def secure_memory():
    """Memory by the core overrules mem_mb, so raise it to suffice. Warn of any other shortfall."""

    def granted(job):
        has = job.rule.expand_resources(job.wildcards_dict, job.input, job.attempt)
        cores, each = max(has["cpus_per_task"], 1), has.get("mem_mb_per_cpu")
        # A value that waits for the size of an input is a string, and promises nothing.
        total = each * cores if each else has.get("mem_mb")
        return total if isinstance(total, int) else 0, each and cores

    if workflow.local_exec:
        return
    for job in {job.rule: job for job in workflow.dag.needrun_jobs()}.values():
        if needed := job.resources.get("needs_mb"):
            total, cores = granted(job)
            if cores and total < needed:
                job.rule.resources["mem_mb_per_cpu"] = each = -(-needed // cores)
                logger.info(f"{job.name} needs {needed} MB, so it asks for mem_mb_per_cpu={each}.")
            if (total := granted(job)[0]) < needed:
                logger.warning(
                    f"Warning: {job.name} needs {needed} MB, but a profile, --resources or "
                    f"--set-resources leaves it {total} MB. The cluster may kill its jobs."
                )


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
            # The scheduler has made its own copy of the totals, and counts only what is in that.
            totals, room = (
                workflow.scheduler.global_resources,
                visible_gpus() * SETTINGS.jobs_per_gpu,
            )
            totals["gpu"] = min(room, totals.get("gpu", room))
            workflow.register_resource("gpu", totals["gpu"])


ON_START += [refuse_unquotable, secure_memory, claim_gpus]
