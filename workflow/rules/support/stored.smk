# For the rules that make stored files: prepared data, orders, features and runs.
#
# Snakemake sees a stored file as a source, so it never deletes one. While the file is missing, a
# ticket takes its place: the temporary output of the job that will store it.
# docs/architecture.md explains why.
#
# Say that a table needs a run that is not stored. Its input function calls `file_or_ticket`, which
# gives results/tickets/runs/cscore/bpr-seed0.<digest>. That matches the output of a rule, whose
# `job_...` functions look up the planned job by the digest, and give its inputs and its command.
# Those inputs are again files or tickets. A job's `steps` are the files that it stores.

from functools import cache
from operator import attrgetter

from learnorder.planning import commands
from learnorder.planning.logic import logic
from learnorder.planning.steps import Step, encode, needs, short_name

JOBS_BY_DIGEST = {}  # The planned jobs whose tickets a rule has asked for.
STORED_STEPS_IN_USE = set()  # The steps that a rule has asked for, and that are stored already.
ONLINE_PROGRAMS = ["training.download_model", "console.check.survey"]


def ticket(pattern):
    """Return the output of a rule that stores files. `pattern` matches its jobs' labels."""
    return temp(f"{commands.TICKETS}/{pattern}.{{digest}}")


@cache
def file_or_ticket(step):
    """Return the step's file if it is stored, and otherwise the ticket of the job that makes it."""
    # `ancient` makes Snakemake ignore the file's time: its name already says what it was made from.
    # A job on a cluster's node starts after its inputs are made, even if it cannot see them yet.
    if not workflow.is_main_process or step.is_stored():
        STORED_STEPS_IN_USE.add(step)
        return ancient(str(step.path))

    job = CATALOGUE.plan.job(step)
    JOBS_BY_DIGEST[job.digest] = job
    name = f"{commands.TICKETS}/{job.label}.{job.digest}"
    # A ticket that an earlier command left would look like a finished job. So use a new name.
    while os.path.exists(name):
        name += "+"
    return name


def files_or_tickets(value):
    """Return the inputs that provide all steps and source files in `value`, a part of the plan."""
    inputs = []
    for needed in needs(value):
        if isinstance(needed, Step):
            inputs.append(file_or_ticket(needed))
        # Snakemake would expand brackets in a user's path. That file exists, so it can be left out.
        elif set("{}<>").isdisjoint(str(needed)):
            inputs.append(ancient(str(needed)))
    return list(dict.fromkeys(inputs))


def planned_job(wildcards):
    """Return the job of the plan that a ticket's digest names."""
    digest = wildcards.digest.rstrip("+")
    if digest not in JOBS_BY_DIGEST:  # The ticket is itself a target, as it is on a cluster's node.
        for step in CATALOGUE.plan.steps.values():
            job = CATALOGUE.plan.job(step)
            JOBS_BY_DIGEST[job.digest] = job
    if digest not in JOBS_BY_DIGEST:
        sys.exit("Error: the settings, data or code changed after this job was planned.")
    return JOBS_BY_DIGEST[digest]


def argument_at(step, dotted_key):
    """Return one of a step's arguments or, for a run, a field of its spec such as train.data."""
    if step.is_run:
        return attrgetter(dotted_key)(step.spec)
    return step.arguments.get(dotted_key)


def job_inputs(*dotted_keys):
    """Return an input function: the stored files in these arguments of the job, or in all.

    The keys merely name a rule's main inputs. Such a rule ends with `others=job_inputs()`,
    so that its job lacks none.
    """

    def inputs(wildcards):
        wanted = []
        for step in planned_job(wildcards).steps:
            if dotted_keys:
                wanted += [argument_at(step, key) for key in dotted_keys]
            else:
                wanted.append(step.arguments)
        return files_or_tickets(wanted)

    return inputs


def job_program(wildcards):
    """Return the module whose `main` the job calls."""
    return planned_job(wildcards).module


def job_arguments(wildcards):
    """Return the arguments of the job's `main`, as KEY=VALUE words."""
    machine = encode(SETTINGS.machine) or None  # Only its changed keys, or no word at all.
    arguments = planned_job(wildcards).arguments | {"machine": machine}
    return commands.words(encode(arguments, place=short_name))


def job_code_digests(wildcards):
    """Return STAGE=DIGEST words. The job stops if a stage's code no longer has its digest."""
    words = []
    for step in planned_job(wildcards).steps:
        words += [f"{stage}={logic(stage)}" for stage in step.stages]
    return list(dict.fromkeys(words))


def offline_flag(program):
    """Return HF_HUB_OFFLINE for a program. Only those that download may reach the model hub."""
    if program in ONLINE_PROGRAMS:
        return os.getenv("HF_HUB_OFFLINE", "0")
    return "1"


def job_offline_flag(wildcards):
    """Return HF_HUB_OFFLINE for the job."""
    return offline_flag(job_program(wildcards))
