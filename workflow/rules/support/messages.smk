# What the user is told before, during and after the jobs.

import logging

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from learnorder.console import pace, result, slips, stale
from learnorder.console.display import Display
from learnorder.planning.steps import TrainingJob
from learnorder.studies import status


class Reporter(LogHandlerBase):
    """Follows Snakemake's events. With a `display`, it takes the place of Snakemake's output."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = has_begun = False

    def __init__(self, display):
        super().__init__(workflow.output_settings, None)
        self.display, self.faults, self.exception = display, {}, None

    def emit(self, record):
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_ERROR:
            causes = filter(None, (status.failure(Path(log)) for log in record.log))
            self.faults[record.jobid] = next(causes, None)
        if self.display:
            self.show(event, record)

    def show(self, event, record):
        if event == LogEvent.JOB_INFO:
            self.display.start(record.jobid)
        elif event == LogEvent.JOB_FINISHED:
            self.display.end(record.job_id)
        elif event == LogEvent.JOB_ERROR:
            self.display.end(record.jobid, failed=True)
            said = [f"Error: {record.rule_name} failed. See {', '.join(record.log)}."]
            said += filter(None, [record.rule_msg, self.exception])
            self.display.say(self.faults[record.jobid] or "\n".join(said))
            self.exception = None
        elif event == LogEvent.ERROR and record.exception == "RuleException":
            self.exception = record.getMessage()  # The job's own error follows, and may say more.
        elif record.levelno >= logging.WARNING or record.pathname.startswith(str(RULES)):
            self.display.say(record.getMessage())


def wants_display():
    """Any option that says what to print asks for Snakemake's own output."""
    asked = workflow.output_settings
    options = asked.printshellcmds, asked.verbose, asked.debug_dag, asked.show_failed_logs
    return not (any(options) or asked.quiet or asked.dryrun or asked.log_handler_settings)


def due_jobs():
    return list(workflow.dag.needrun_jobs(exclude_finished=False))


def banner():
    if CHECKED:
        return f"Checking {', '.join(CHECKED)} at scale {SETTINGS.scale}."
    wanted = [planned(job.wildcards) for job in workflow.dag.jobs]
    due = [work for job in due_jobs() if (work := planned(job.wildcards))]
    return status.banner(DATA, [work for work in wanted if isinstance(work, TrainingJob)], due)


def paced(job):
    if not isinstance(work := planned(job.wildcards), TrainingJob):
        return pace.Job(job.rule.name)
    network = work.runs[0].arguments["spec"]["network"].name
    runs = [run.path for run in work.runs if not run.path.exists()]
    return pace.Job(f"{job.rule.name} {network}", runs)


def mark_stale():
    due = set(workflow.dag.needrun_jobs())
    current = [Path(file) for job in workflow.dag.jobs if job not in due for file in job.output]
    with user_faults():
        return stale.mark([Path(file) for job in due for file in job.output], current)


def asked_files():
    """The files that the targets name, or stand for."""
    dag = workflow.dag
    named = [*dag.targetfiles, *(f for job in dag.targetjobs for f in job.output or job.input)]
    return [Path(file) for file in named]


def refuse_slips():
    def can_make(target):
        path = os.path.relpath(target)
        return workflow.is_rule(target) or any(rule.is_producer(path) for rule in workflow.rules)

    names = [rule.name for rule in workflow.rules if not rule.output]
    targets = sorted(map(str, workflow.dag_settings.targets))
    typed = workflow.config_settings.config_args or []
    with user_faults():
        slips.refuse(targets, typed, SETTINGS, names, can_make, sys.argv[1:])


@contextmanager
def following(reporter):
    own = [each for each in logger.handlers if each.name == "DefaultStreamHandler"]
    replaced = own if reporter.display else []
    logger.handlers = [reporter, *(each for each in logger.handlers if each not in replaced)]
    try:
        yield
    finally:
        if reporter.display:
            reporter.display.close()
        logger.handlers = [*replaced, *(each for each in logger.handlers if each is not reporter)]


def announce():
    """Before the first job, once nothing else has refused."""
    logger.info(banner())
    if not workflow.touch:
        REPORTER.has_begun = True
        mark_stale()
    if REPORTER.display:
        jobs = [job for job in due_jobs() if not job.is_norun]
        REPORTER.display.open({workflow.dag.jobid(job): paced(job) for job in jobs})


def close_after_failure(error):
    if "did not complete" not in str(error):
        logger.error(f"Error: {error}")
    if not REPORTER.display:
        for message in dict.fromkeys(filter(None, REPORTER.faults.values())):
            logger.error(message)
    if marks := mark_stale():
        logger.warning(f"Earlier results are out of date. See {', '.join(map(str, marks))}.")
    logs = ", ".join(map(os.path.relpath, workflow.logger_manager.get_logfile()))
    logger.error(
        f"Stopped. Finished runs are kept, and the same command goes on from them.\nLog: {logs}"
    )


def close_after_success():
    if CHECKED:
        return close_check()
    mark_stale()
    if REPORTER.display:
        seconds = pace.duration(time.monotonic() - REPORTER.display.began)
        logger.info(
            f"Done in {seconds}." if due_jobs() else "Nothing to be done: all is up to date."
        )
    if text := result.closing(asked_files(), Path(FOLDER)):
        logger.info(f"\n{text}")


def execute_and_report(*arguments, execute=workflow.execute, **options):
    """Snakemake's own hooks do not know the targets in time, and are silent if all is up to date."""
    refuse_slips()
    narrow_to_check()
    ON_START.append(announce)
    try:
        with following(REPORTER):
            execute(*arguments, **options)
    except WorkflowError as error:
        if not REPORTER.has_begun:
            raise
        close_after_failure(error)
        sys.exit(1)
    if workflow.dryrun:
        logger.info(banner())
    elif not workflow.touch and not workflow.remote_execution_settings.immediate_submit:
        close_after_success()


if workflow.is_main_process:
    REPORTER = Reporter(Display(sys.stderr, Path(".snakemake/relay")) if wants_display() else None)
    workflow.execute = execute_and_report
    if OWN:
        logger.info(OWN.banner())
