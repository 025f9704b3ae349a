# What a job asks of this machine or of a cluster.
#
# The amounts come from a section of the settings: `resources`, `photo_resources` for ImageNet, or
# `own_resources` for a user's images. Local jobs divide the GPUs by the resource `gpu_share`.
# With 2 GPUs and jobs_per_gpu=2, each job takes 2,500 of the 10,000 there are, so four run at once.

import math

from learnorder.planning.execute import resources_for
from learnorder.training.gpus import visible_gpus

# The keys under `slurm:` that have another name among the SLURM plugin's resources.
SLURM_RESOURCES = {
    "account": "slurm_account",
    "partition": "slurm_partition",
    "gpu_type": "gpu_model",
}
ALL_GPUS = 10_000  # The `gpu_share` of all GPUs together, as the default profile sets it.
READING_THREADS = SETTINGS.own_resources.reading_threads


def runs_locally():
    """Return whether the jobs run on this machine, and not on a cluster."""
    if workflow.dryrun:  # It has no executor to ask. But only a cluster needs a limit on jobs.
        return workflow.resource_settings.nodes is None
    return workflow.local_exec


def gpu_count(wildcards):
    """Return 1 if a job that can use a GPU gets one. A cluster is expected to have GPUs."""
    if SETTINGS.device == "cpu":
        return 0
    if SETTINGS.device == "auto" and runs_locally():
        return min(visible_gpus(), 1)
    return 1


def gpu_share(wildcards):
    """Return the part of this machine's GPUs that one job takes. A cluster divides its own."""
    if not gpu_count(wildcards) or not runs_locally() or not visible_gpus():
        return 0
    return ALL_GPUS // (visible_gpus() * SETTINGS.jobs_per_gpu)


def job_resources(wildcards):
    """Return the section of the settings that suits the data of a job that stores files."""
    return resources_for(planned_job(wildcards).steps, SETTINGS)


def job_threads(wildcards):
    """Return the threads of a job that stores files."""
    return job_resources(wildcards).threads


def checked_resources(wildcards):
    """Return the section of the settings for the largest training job that `check` is about."""
    if SETTINGS.images:
        return SETTINGS.own_resources
    runs = []
    for name in checked_studies():
        if name in STUDIES:
            runs += [entry.run for entry in EXPERIMENTS[FOLDER][name].runs]
    return resources_for(runs, SETTINGS)


def most_training_threads():
    """Return the largest number of threads that any training job may have."""
    sections = [SETTINGS.resources, SETTINGS.photo_resources, SETTINGS.own_resources]
    return max(section.threads for section in sections)


def node_resources(section, gpu=True, cores=None, mem_mb=None, minutes=None):
    """Return the `resources:` of a rule whose jobs go to a compute node, if there is a cluster.

    Args:
        section: A section of the settings such as `resources`, or a function of the wildcards that
            gives one.
        gpu: Whether the job can use a GPU.
        cores, mem_mb, minutes: Amounts that replace those of the section.
    """

    def section_of(wildcards):
        return section(wildcards) if callable(section) else section

    def job_cores(wildcards):
        return cores or section_of(wildcards).threads

    def job_memory(wildcards):
        return mem_mb or section_of(wildcards).mem_mb

    def job_memory_per_core(wildcards):
        return math.ceil(job_memory(wildcards) / job_cores(wildcards))

    def job_minutes(wildcards):
        return minutes or section_of(wildcards).minutes

    resources = site_resources(gpu and SETTINGS.device != "cpu")
    resources["cpus_per_task"] = job_cores
    resources["mem_mb"] = job_memory
    resources["needs_mb"] = job_memory  # No profile changes this one, so a lowered mem_mb shows.
    resources["runtime"] = job_minutes
    resources["gpu"] = 0
    if gpu:
        resources["gpu"] = gpu_count
        resources["gpu_share"] = gpu_share
    # If a cluster's profile sets a default mem_mb_per_cpu, that would overrule mem_mb.
    if "mem_mb_per_cpu" in list(workflow.resource_settings.default_resources or ()):
        resources["mem_mb_per_cpu"] = job_memory_per_core
    return resources


def site_resources(has_gpu):
    """Return the account, the partition and the like, under the SLURM plugin's names."""
    options = SETTINGS.slurm.options(has_gpu)
    return {SLURM_RESOURCES.get(name, name): value for name, value in options.items()}
