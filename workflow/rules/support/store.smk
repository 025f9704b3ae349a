# How rules find their work in the plan, and what Snakemake is told about the store.
#
# Prepared data is stored under a `digest` of all that determines it. Runs are too, but a training
# rule's output is only a receipt that names them, so that Snakemake never deletes a run.

import time
from functools import cache

from snakemake_interface_storage_plugins.io import Mtime

from learnorder.planning.steps import Step


@cache
def planned_by_wildcards():
    steps = {f"{step.identity}/{step.code}": step for step in DATA.plan.steps.values()}
    return steps | {frozenset(job.wildcards.items()): job for job in DATA.plan.jobs.values()}


def planned(wildcards):
    """The step or the training job that these wildcards stand for, if any."""
    return planned_by_wildcards().get(wildcards.get("digest") or frozenset(wildcards.items()))


def arguments_at(wildcards, keys):
    """What the step, or each run of the job, has under these dotted keys."""
    if not (work := planned(wildcards)):
        sys.exit(f"Error: these settings plan no job with {dict(wildcards.items())}.")
    tell_snakemake(work)
    given = [work.arguments] if isinstance(work, Step) else [r.arguments["spec"] for r in work.runs]
    found = []
    for key in keys:
        values = given
        for name in key.split("."):
            values = [value[name] for value in values if value.get(name) is not None]
        found += values
    return found


def needs(value):
    """The files and receipts behind some of the plan's arguments."""
    # Snakemake would expand brackets in a user's folder. Such a file exists already.
    paths = [str(path) for path in DATA.plan.needs(value) if not set("{}<>") & set(str(path))]
    # A stored file's name covers all that it was made from, so its time stamp says nothing.
    return [path if path.startswith("results/jobs/") else ancient(path) for path in paths]


def reads(*keys):
    """An input: the files behind these arguments of the job."""
    return lambda wildcards: [ancient(path) for path in needs(arguments_at(wildcards, keys))]


def setting(key):
    """A param: the value of one of the job's arguments, or its values if its runs differ."""

    def value(wildcards):
        values = encode(arguments_at(wildcards, [key]), portable=True)
        distinct = [each for n, each in enumerate(values) if each not in values[:n]]
        return distinct[0] if len(distinct) == 1 else distinct

    return value


def planned_call(wildcards, input, output):
    """The call that the plan has for this output. The rule must declare all that it reads."""
    work = (DATA.plan.steps if "digest" in wildcards.keys() else DATA.plan.jobs)[Path(output[0])]
    read = work.arguments if isinstance(work, Step) else [run.arguments for run in work.runs]
    assert set(needs(read)) <= set(input), f"{work.path} has inputs that its rule does not declare"
    return call_file(work.call() | {"machine": SETTINGS.machine})


def pretend(path, exists):
    """Snakemake plans from its cache of the file system, so a dry run need change nothing."""
    workflow.iocache.remaining_wait_time = 0  # A later scan of the folder would undo this.
    workflow.iocache.exists_local[str(path)] = exists
    if exists:
        workflow.iocache.mtime[str(path)] = Mtime(local=time.time())
        # Snakemake would open a smaller input, to compare its checksum.
        workflow.iocache.size[str(path)] = workflow.dag.max_checksum_file_size + 1


@cache
def trust_the_store():
    """The name of a stored file says whether it is up to date. Snakemake's records need not."""
    records = workflow.persistence

    def is_kept(job):
        return planned(job.wildcards) or job.rule.name.startswith("download")

    def is_a_twins(job):
        """`compare` measures the plain side by rules of its own. Their `version` is the same."""
        names = {job.rule.name, *(records.rule(file) or "" for file in job.output)}
        return len({name.startswith("plain_") for name in names}) > 1

    def answering(answer, check, *tests):
        return lambda job, *more: answer if any(test(job) for test in tests) else check(job, *more)

    records.has_metadata = answering(True, records.has_metadata, is_kept)
    for change in ("params", "input", "code", "software_stack"):
        check, tests = f"{change}_changed", [is_kept] + [is_a_twins] * (change in ("input", "code"))
        setattr(records, check, answering((), getattr(records, check), *tests))


@cache
def tell_snakemake(work):
    """A receipt counts if and only if its runs are stored. A damaged step counts as missing."""
    if not workflow.is_main_process:
        return
    trust_the_store()
    if isinstance(work, Step):
        if files.is_damaged(work.path):
            pretend(work.path, exists=False)
    elif not work.is_stored():
        if work.path.exists() and not work.has_receipt():  # Its tables are of other runs.
            workflow.dag.forcefiles.add(str(work.path))
        pretend(work.path, exists=False)
    elif not work.has_receipt():
        pretend(work.path, exists=True)
        if is_executing():
            with user_faults():
                files.write_json(work.path, work.receipt())


def remove_void_outputs():
    """Snakemake was told that they are missing, and would warn as it finds them."""
    for job in workflow.dag.needrun_jobs():
        if (work := planned(job.wildcards)) and workflow.dag.reason(job).missing_output:
            work.path.unlink(missing_ok=True)


ON_START.append(remove_void_outputs)


def cached_model(wildcards):
    """The record of a download counts only while the model is still in Hugging Face's cache."""
    record = Path(f"results/downloads/models/{wildcards.model}.json")
    if workflow.is_main_process and record.exists():
        cached = not files.is_damaged(record) and files.read_json(record).get("cached")
        if not cached or not Path(cached).exists():
            pretend(record, exists=False)
    return []
