# What `check` is about, and what it says.

from learnorder.console.check.scope import scope
from learnorder.core.warm import ADDRESS
from learnorder.training.gpus import driver as gpu_driver

CHECKED = []  # The studies or analyses, if `check` is a target.
CHECKED_RESOURCES = SETTINGS.own_resources if SETTINGS.images else SETTINGS.resources


def narrow_to_check():
    """The other targets only say what to check. A check is never up to date."""
    asked = workflow.dag_settings
    if "check" in asked.targets:
        CHECKED.extend(scope(set(asked.targets) - {"check"}, SETTINGS))
        asked.targets, asked.forcerun = {"check"}, {"survey_work", "time_work"}
        ON_START.remove(announce_problems)  # The check reports these, among the others.


def gpus_to_check(wildcards):
    """Here, a missing GPU is for the check to report, among whatever else it finds."""
    return 0 if workflow.local_exec else gpus(wildcards)


def close_check():
    from learnorder.console.check.records import Survey, Timings
    from learnorder.console.check.report import Site, report

    survey, timings = (Path(file) for file in rules.check.input)
    survey, timings = Survey.read(survey), Timings.read(timings)
    if workflow.local_exec:
        at_once = max(workflow.cores // CHECKED_RESOURCES.threads, 1)
        site = Site(
            min(at_once, visible_gpus()) if timings.is_gpu else at_once, ADDRESS in os.environ
        )
    else:
        jobs = sum(len(group.jobs) for group in survey.groups.values())
        attempts = workflow.execution_settings.retries + 1
        site = Site(min(workflow.nodes, jobs or 1), False, CHECKED_RESOURCES.minutes, attempts)
    if workflow.local_exec and SETTINGS.device == "cuda" and not gpu_driver().gpus:
        timings.problems = [status.no_gpu(SETTINGS)]
    text, problems = report(survey, timings, site)
    logger.info(f"\n{text}\n")
    if problems:
        sys.exit("\n".join(f"Problem: {problem}" for problem in problems))
    logger.info("No problem found.")
