"""The state of each run, from its file, its checkpoint and its job's log."""

from dataclasses import dataclass
from enum import Enum

from learnorder.console.status.logs import JobLog, Meter, read_log
from learnorder.core import files
from learnorder.planning.steps import Job, Step


class State(Enum):
    STORED = "stored"
    BEGUN = "begun"
    FAILED = "failed"
    MISSING = "missing"


@dataclass(frozen=True)
class RunStatus:
    """What the files show of one run."""

    run: Step
    state: State
    seconds: float | None = None  # How long a stored run took.
    meter: Meter | None = None  # The progress of a partly trained run.
    is_running: bool = False
    has_checkpoint: bool = False
    failure: str = ""


def of_job(job: Job) -> list[RunStatus]:
    """Return the status of each run of a training job, which takes them in turn.

    So the job's log speaks of one run: the first that has no file, and that the log does not show
    as finished. That run is in training, or is the one at which the job stopped or failed.
    """
    log = read_log(job)
    statuses = []
    for run in job.steps:
        if run.path.exists():
            statuses.append(_of_file(run))
        elif log and not log.has_finished(run):  # Otherwise its file was deleted since.
            statuses.append(_of_current_run(run, log))
            log = None  # The job has not got to the later ones.
        elif _has_checkpoint(run):
            statuses.append(RunStatus(run, State.BEGUN, has_checkpoint=True))
        else:
            statuses.append(RunStatus(run, State.MISSING))
    return statuses


def _has_checkpoint(run: Step) -> bool:
    return run.path.with_suffix(".checkpoint").exists()


def _of_file(run: Step) -> RunStatus:
    try:
        record = files.load_record(run.path)
    except files.DamagedFile:
        failure = f"{run.path} is damaged. Delete it, and it is trained again."
        return RunStatus(run, State.FAILED, failure=failure)
    return RunStatus(run, State.STORED, seconds=record["seconds"])


def _of_current_run(run: Step, log: JobLog) -> RunStatus:
    """Return the status of the run at which a job's log ends."""
    has_checkpoint = _has_checkpoint(run)
    meter = log.meter(run)
    if failure := log.failure():
        return RunStatus(
            run,
            State.FAILED,
            meter=meter,
            has_checkpoint=has_checkpoint,
            failure=f"{failure} (log: {log.path})",
        )
    return RunStatus(
        run, State.BEGUN, meter=meter, is_running=log.is_running(), has_checkpoint=has_checkpoint
    )
