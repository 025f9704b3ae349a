"""The text of `status`: a table of each study's runs, what has begun or failed, and the time left.

A step is one stored file of the plan. Those in `plan.training` are runs. The others, such as
downloads and splits, are preparations: they are mentioned only if they have failed.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from learnorder.console.layout import aligned, duration, paragraphs
from learnorder.console.status.logs import read_log
from learnorder.console.status.pace import Pace
from learnorder.console.status.states import RunStatus, State, of_job
from learnorder.planning.steps import Plan, Step, steps_behind
from learnorder.reporting.text import counted, printable

MOST_LISTED = 10  # How many begun runs are listed, and how many failures.


class TimeLeft(NamedTuple):
    """The training that some runs still need."""

    seconds: float  # The total for the runs whose pace is known.
    unknown_runs: int


def describe(plan: Plan, asked: Mapping[str, object], others: Mapping[str, object]) -> str:
    """Say how far the work has come.

    Both mappings give, by study, the part of the plan that holds its steps. The `asked` studies are
    always shown, and one of the `others` only if it has begun. A run that several studies share
    counts for the first.
    """
    statuses: dict[Step, RunStatus] = {}
    studies: dict[str, list[RunStatus]] = {}
    preparations: list[Step] = []
    counted_already: set[Step] = set()
    for name, planned in {**asked, **others}.items():
        steps = [step for step in steps_behind(planned) if step not in counted_already]
        runs = [step for step in steps if step in plan.training]
        for run in runs:
            if run not in statuses:  # A job's runs share a log, and so are judged together.
                statuses |= {status.run: status for status in of_job(plan.training[run])}
        of_study = [statuses[run] for run in runs]
        if name in asked or any(status.state is not State.MISSING for status in of_study):
            studies[name] = of_study
            preparations += [step for step in steps if step not in plan.training]
            counted_already.update(steps)

    shown = list(chain.from_iterable(studies.values()))
    pace = Pace(statuses.values())
    failures = _failed_preparations(plan, preparations)
    failures += [f"{status.run.name}: {status.failure}" for status in shown if status.failure]
    begun = [_progress(status) for status in shown if status.state is State.BEGUN]
    blocks = [
        _table(studies, pace),
        _listed("Begun:", begun),
        _listed("Failed:", failures),
        [_outlook(shown, pace)],
    ]
    return printable(paragraphs(blocks))


def _table(studies: dict[str, list[RunStatus]], pace: Pace) -> list[str]:
    rows = [["runs of", *(state.value for state in State), "time left"]]
    for name, statuses in studies.items():
        counts = Counter(status.state for status in statuses)
        seconds, unknown = _time_left(statuses, pace)
        if counts[State.STORED] == len(statuses):
            left = "none"
        elif not unknown:
            left = duration(seconds)
        elif seconds:
            left = f"over {duration(seconds)}"
        else:
            left = "unknown"
        rows.append([name, *(f"{counts[state]:,}" for state in State), left])
    return aligned(rows)


def _time_left(statuses: Iterable[RunStatus], pace: Pace) -> TimeLeft:
    estimates = [pace.seconds_left(status) for status in statuses]
    known = [seconds for seconds in estimates if seconds is not None]
    return TimeLeft(sum(known), unknown_runs=len(estimates) - len(known))


def _progress(status: RunStatus) -> str:
    share = f" at {status.meter.share:.0%}" if status.meter else ""
    if status.is_running:
        return f"{status.run.name}: running{share}"
    if status.has_checkpoint:
        return f"{status.run.name}: stopped{share}, and will go on from its checkpoint"
    return f"{status.run.name}: stopped{share}, before its first checkpoint"


def _failed_preparations(plan: Plan, steps: Iterable[Step]) -> list[str]:
    """Describe the failed jobs that train nothing, such as a download, on which runs may wait."""
    failures = []
    for step in steps:
        if step.path.exists():
            continue
        log = read_log(plan.job(step))
        if log and (failure := log.failure()):
            failures.append(f"{step.name}: {failure} (log: {log.path})")
    return failures


def _listed(head: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    shown = lines[:MOST_LISTED]
    if len(lines) > len(shown):
        shown.append(f"... and {len(lines) - len(shown):,} more")
    return [head, *(f"  {line}" for line in shown)]


def _outlook(statuses: list[RunStatus], pace: Pace) -> str:
    if all(status.state is State.STORED for status in statuses):
        return "No run is left to train."
    seconds, unknown = _time_left(statuses, pace)
    running = sum(status.is_running for status in statuses)
    sentences = []
    if seconds:
        about = "At least" if unknown else "About"
        sentences.append(f"{about} {duration(seconds)} of training is left, for one job at a time.")
    if seconds and running > 1:
        sentences.append(f"With {running} at once, as now, that is {duration(seconds / running)}.")
    if unknown:
        sentences.append(
            f"The time of {counted(unknown, 'run')} is not known, since none of that kind has "
            "trained yet: `check` estimates it."
        )
    return " ".join(sentences)
