# What happens before and after the jobs: the last checks, and what the user is told.
#
# While the jobs run, the logger plugin shows their progress. It learns of them through the `extra`
# fields of the messages here, which its docstring lists.
#
# The Snakefile calls `before_jobs`, `after_success` and `after_failure`. A `job` here is one of
# Snakemake's. If it stores data or runs, `planned_job` gives the library's job behind it, whose
# `steps` are those files. `checked_studies()` is empty unless the command is `check`. OWN is the
# plan for a user's images and PREDICTION that for `predict`. Each is None if it is not asked for.

import time

from learnorder.console import layout, result, stale
from learnorder.core.launch import refusal
from learnorder.core.progress import DISPLAY
from learnorder.planning import extras
from learnorder.planning.execute import missing
from learnorder.studies import status
from learnorder.training import readiness
from learnorder.warm import ADDRESS, dispatcher

STARTED = time.time()
NO_MORE_JOBS = {"upcoming": {}}  # A message with these fields takes the line of progress away.


def due_jobs():
    """Return Snakemake's jobs that have yet to run, without those of the named targets."""
    jobs = workflow.dag.needrun_jobs(exclude_finished=not workflow.dryrun)
    return [job for job in jobs if not job.is_norun]


def stores_files(job):
    """Return whether one of Snakemake's jobs has a ticket, and so a planned job behind it."""
    return "digest" in job.wildcards_dict


def output_paths(jobs):
    """Return the outputs of all these jobs."""
    paths = []
    for job in jobs:
        paths += [Path(file) for file in job.output]
    return paths


def is_about_own_images():
    """Return whether the command builds anything in the folder for the user's images."""
    return bool(SETTINGS.images) and any(job.wildcards.get("own") for job in workflow.dag.jobs)


def mark_stale_results():
    """List in STALE.txt the results that are still to be replaced. Return those lists' paths."""
    waiting = set(due_jobs())
    finished = [job for job in workflow.dag.jobs if job not in waiting]
    with exit_on_user_error():
        return stale.mark(output_paths(waiting), output_paths(finished))


# Before the jobs.


def before_jobs():
    """Check that the jobs can run, protect what they will replace, and say what will be done."""
    if workflow.touch:
        return
    jobs = due_jobs()
    with exit_on_user_error():
        require_extras(jobs)
        if workflow.local_exec:
            prepare_this_machine(jobs)
        else:
            check_cluster_settings(jobs)
        MEMO.write()  # The small files that the planning held back, for a dry run's sake.
        # Save the user's decisions, and any table that they edited, before a job overwrites it.
        if OWN and is_about_own_images():
            OWN.history.claim(output_paths(jobs))
        if PREDICTION and is_about_own_images():
            PREDICTION.spare_edits()
    mark_stale_results()
    upcoming = {job.jobid: kind_and_runs(job) for job in jobs}
    logger.info(opening_text(), extra={"upcoming": upcoming})


def require_extras(jobs):
    """Stop if the jobs, or the work that `check` is about, need an extra that is not installed."""
    if workflow.deployment_settings.deployment_method:
        return  # A job in conda has an environment of its own.
    if extras.is_installed("images") and extras.is_installed("imagenet"):
        return
    # `check` does not run the work that it is about, so that work is not among the jobs.
    steps = missing(stored_files(checked_studies(), EXPERIMENTS[FOLDER], OWN))
    programs = []
    for job in jobs:
        if stores_files(job):
            steps += planned_job(job.wildcards).steps
        elif job.input.get("call"):
            programs.append(call_program(job.wildcards, job.input))
    extras.require_for(steps, programs)


def prepare_this_machine(jobs):
    """Stop if the jobs need a device that is not here, and start the process that forks them.

    That process imports torch once, so that the jobs need not.
    """
    computing = []
    if not checked_studies():  # `check` reports on the device itself.
        # Only the rules for heavy work, which a cluster would send to a node, set `needs_mb`.
        computing = [job for job in jobs if job.resources.get("needs_mb")]
    if not visible_gpus() and any(job.resources.get("gpu") for job in computing):
        sys.exit(f"Error: {status.no_gpu(SETTINGS)}")
    if workflow.deployment_settings.deployment_method:
        return  # A job in conda has a torch of its own, and checks that.
    if computing:
        for warning in readiness.announce(SETTINGS.machine):
            logger.warning(warning)
    if SETTINGS.device == "cpu" or not visible_gpus():  # CUDA does not survive a fork.
        dispatcher.start()


def check_cluster_settings(jobs):
    """Refuse settings that cannot reach a node, and warn of jobs that get too little memory."""
    for word in typed_settings():
        key, _, value = word.partition("=")
        is_text = not value.startswith(("{", "["))
        if is_text and any(character in value for character in "'\"$`\\"):
            sys.exit(
                f"Error: {key} holds a quote, a backslash or a dollar sign, which Snakemake cannot "
                "pass to a cluster. Set it in a YAML file, and give that with --configfile."
            )
    warnings = [memory_warning(job) for job in jobs]
    for warning in dict.fromkeys(warnings):
        if warning:
            logger.warning(warning)


def memory_warning(job):
    """Return a warning if the job gets less memory than the settings ask for, or else None."""
    needed = job.resources.get("needs_mb", 0)
    granted = job.resources.get("mem_mb")
    if per_core := job.resources.get("mem_mb_per_cpu"):
        granted = per_core * job.resources.get("cpus_per_task", 1)
    if not isinstance(granted, int) or granted >= needed:
        return None
    return (
        f"Warning: {job.name} needs {needed} MB, but a profile, --resources or "
        f"--set-resources leaves it {granted} MB. The cluster may kill its jobs."
    )


def kind_and_runs(job):
    """Return what the line of progress needs of a job: its kind, and the runs that it will store.

    The kind is the rule and the network. Runs of one kind are expected to take equally long.
    """
    runs = []
    if stores_files(job):
        steps = planned_job(job.wildcards).steps
        runs = [step for step in steps if step in CATALOGUE.plan.training]
    if not runs:
        return job.name, []
    network = runs[0].spec.network
    return f"{job.name} {network.name}", [run.path for run in runs if not run.path.exists()]


def input_summary():
    """Return some lines on how the user's images were read, if the command is about any."""
    if OWN and (is_about_own_images() or checked_studies()):
        lines = [OWN.banner()]
    elif PREDICTION and is_about_own_images():
        lines = [PREDICTION.banner()]
    else:
        lines = CATALOGUE.summary()
    return "".join(f"{line}\n" for line in lines)


def opening_text():
    """Return what a command says first: what it has read, and what it will train or check."""
    if names := checked_studies():
        return f"{input_summary()}Checking {', '.join(names)} at scale {SETTINGS.scale}."
    jobs = [planned_job(job.wildcards) for job in due_jobs() if stores_files(job)]
    work = status.banner(CATALOGUE, jobs, STORED_STEPS_IN_USE)
    if is_about_own_images():
        return f"{input_summary()}{work}"
    return f"{input_summary()}Scale {SETTINGS.scale}. {work}"


# After the jobs.


def after_success():
    """Show the results, or the findings of `check`."""
    if checked_studies():
        report_check()
    elif not workflow.touch and not workflow.remote_execution_settings.immediate_submit:
        mark_stale_results()
        duration = layout.duration(time.time() - STARTED)
        logger.info(f"Done in {duration}.\n\n{results_text()}".strip(), extra=NO_MORE_JOBS)


def after_failure(snakemake_logs):
    """Say why the command stopped, which results are out of date, and how to go on."""
    lines = []
    if not os.getenv(DISPLAY):  # Otherwise the logger plugin has shown these already.
        lines += [f"Error: {message}" for message in refusals_of_jobs()]
    if marks := mark_stale_results():
        listed = ", ".join(str(mark) for mark in marks)
        lines.append(f"Earlier results are out of date. See {listed}.")
    lines.append("Stopped. Finished runs are kept, and the same command goes on from them.")
    logs = ", ".join(os.path.relpath(path) for path in snakemake_logs)
    lines.append(f"Log: {logs}")
    logger.error("\n".join(lines), extra=NO_MORE_JOBS)


def refusals_of_jobs():
    """Return the different messages with which this command's jobs refused their input."""
    messages = []
    for job in due_jobs():
        for path in map(Path, job.log):
            is_of_this_command = path.exists() and path.stat().st_mtime >= STARTED
            if is_of_this_command:
                messages.append(refusal(path))
    return [message for message in dict.fromkeys(messages) if message]


def closing_text_without_jobs():
    """Return the closing text of a dry run, or of a command that found all up to date."""
    if workflow.dryrun:
        return dry_run_text()
    mark_stale_results()
    return f"{input_summary()}Nothing to be done: all is up to date.\n\n{results_text()}".strip()


def dry_run_text():
    """Return what the command would do, and a warning if a missing extra would stop it."""
    try:
        require_extras(due_jobs())
    except extras.MissingExtra as missing_extra:
        return f"{opening_text()}\nWarning: {missing_extra}"
    return opening_text()


def results_text():
    """Return the tables and the paths of the files that the targets name, or stand for."""
    asked = list(workflow.dag.targetfiles)
    blocks = []
    for job in workflow.dag.targetjobs:
        if job.name == "add_reference":
            blocks.append(Path(ADDED_RUNS_FILE).read_text("utf-8"))
        else:
            asked += job.output or job.input  # A named target has only inputs.
    if f"{FOLDER}/report.html" in asked and omitted_studies(FOLDER):
        blocks.append(result.left_out(omitted_studies(FOLDER)))
    blocks.append(result.closing(map(Path, asked), Path(FOLDER)))
    return "\n\n".join(block for block in blocks if block)


def report_check():
    """Show what `check` has found. A problem ends the command with status 1."""
    from learnorder.console.check.report import Site, on_site

    if workflow.local_exec:
        site = Site(at_once=workflow.cores, cores=workflow.cores, forks=ADDRESS in os.environ)
    else:
        site = Site(at_once=workflow.nodes, attempts=workflow.execution_settings.retries + 1)
    findings = rules.check.input  # The two JSON files that its jobs have written.
    outcome = on_site(Path(findings.survey), Path(findings.timings), site, SETTINGS)

    ending = "\n".join(f"Problem: {problem}" for problem in outcome.problems)
    logger.info(f"\n{outcome.text}\n\n{ending or 'No problem found.'}", extra=NO_MORE_JOBS)
    if outcome.problems:
        sys.exit(1)


# Snakemake calls no hook after a dry run, if all is up to date, or for a target that no rule makes.
# So the logger plugin is given the functions that say what to print then.
logger.info(
    "", extra={"idle_summary": closing_text_without_jobs, "target_hint": mistake_in_targets}
)
