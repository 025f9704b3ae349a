"""Train a study's runs, the most useful first, for as long as each can still end in time.

A job is one process, which trains one or more runs in turn. Jobs with the same network and batch
size are of one `Kind`. Before a kind's first job, `measure.gate` tries a few steps, which gives a
first estimate of a run's time. Each job is then booked in the `Timetable` and started, or else
skipped if it would end too late. When it ends, its real time replaces the kind's estimates.
"""

import tempfile
import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learnorder.core import calls, files
from learnorder.core.launch import cores, launch
from learnorder.core.progress import log
from learnorder.core.time_limit import OutOfTime, TimeLimit
from learnorder.errors import UserError
from learnorder.measure.checks import device_name
from learnorder.measure.output import Output
from learnorder.measure.timetable import Booking, Timetable
from learnorder.measure.verdict import Verdict
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make
from learnorder.planning.logic import logic
from learnorder.planning.runs import PlannedRun, RunSpec
from learnorder.planning.steps import TRAINING, Arguments, Job, encode
from learnorder.settings.machine import Machine
from learnorder.studies.experiment import Experiment
from learnorder.studies.report import merge
from learnorder.training.gpus import visible_gpus

GATE_SECONDS = 240  # A compilation that takes longer is taken to hang.
# Guesses until a job has been timed: seconds to import torch, and to load a compiled network.
IMPORT_SECONDS = 8
LOADING_SECONDS = 15
MARGIN = 1.05  # Equal jobs differ a little in their time.
MOST_FAILURES = 3  # After this many, the study's other jobs would only fail too.


@dataclass
class Kind:
    """What is known of the runs with one network and batch size. Each job's end corrects it."""

    machine: Machine
    run_seconds: float  # The time of one run that has the device to itself.
    # The seconds before a job's first step. A start is cold if the job must compile its step, as
    # the first one with each number of bins must, and warm if it can load a compiled one.
    warm_start: float
    cold_start: float
    # The `_bins` of the jobs so far. Bins set the size of the last layer, so each number of them
    # needs a compilation of its own.
    compiled_bins: set[int | None]

    def start_seconds(self, job: Job) -> float:
        return self.warm_start if _bins(job) in self.compiled_bins else self.cold_start


@dataclass(frozen=True)
class Started:
    """A job that has been started, with the estimates to correct when it ends."""

    job: Job
    kind: Kind
    booking: Booking
    fresh_runs: list[Path]  # The files of the runs that it is to train.
    is_resumed: bool  # Whether from a checkpoint. Its time then says nothing of a whole run's.


def _bins(job: Job) -> int | None:
    """Return the number of bins that the job's network predicts, or None if it has no bins."""
    return job.steps[0].spec.objective.bins


def in_order_of_value(catalogue: Catalogue, entries: list[PlannedRun]) -> list[Job]:
    """Return the jobs of these runs: network by network, and seed by seed across the settings.

    If the time runs out, all settings then have about as many seeds, and can be compared. Only the
    ordering study's runs have the key "model". In the cscore study, the seed alone decides.
    """
    networks = list(dict.fromkeys(entry.keys.get("model") for entry in entries))

    def place(entry: PlannedRun) -> tuple[int, int]:
        keys = entry.keys
        return networks.index(keys.get("model")), int(keys["seed"])

    jobs = [catalogue.plan.training[entry.run] for entry in sorted(entries, key=place)]
    return list(dict.fromkeys(jobs))  # A job with several runs comes once.


def _untrained(job: Job) -> list[Path]:
    return [run.path for run in job.steps if not run.path.exists()]


class Trainer:
    """Runs jobs side by side, and packs each run's measurements as soon as it has ended."""

    def __init__(self, catalogue: Catalogue, output: Output, limit: TimeLimit) -> None:
        self.catalogue = catalogue
        self.output = output
        self.limit = limit
        self.kinds: dict[str, Kind] = {}
        self.failures = 0

        settings = catalogue.settings
        gpus = 0 if settings.device == "cpu" else visible_gpus()
        if gpus:  # Threads then only speed up the compiler, and do not affect the results.
            self.at_once = settings.jobs_per_gpu * gpus
            self.threads = max(cores() // self.at_once, 1)
            self.gate_threads = cores()
        else:
            self.threads = min(settings.resources.threads, cores())
            self.at_once = min(settings.jobs_per_gpu, cores() // self.threads)
            self.gate_threads = self.threads
        # On a CPU each job has its own cores, and so counts as having a device to itself.
        self.timetable = Timetable(devices=gpus or self.at_once)

    def train(self, study: str, experiment: Experiment) -> str:
        """Train those runs of the study that the output lacks. Return the outcome."""
        folder = self.output.folder / self.catalogue.settings.scale / study
        # A run is known by the name of its folder, which ends with its identity.
        recorded = {run.name for run in merge.recorded(experiment, folder)}
        missing = [entry for entry in experiment.runs if entry.run.path.parent.name not in recorded]
        log.info("%s: %d runs are still to measure.", study, len(missing))
        # What the study's summary of its data reads is made first, while there is time for it.
        if missing and experiment.summarise:
            make(self.catalogue, experiment.summarise.arguments, self._perform)

        def pack_finished_runs() -> None:
            finished = [entry for entry in missing if entry.run.path.exists()]
            if finished:
                merge.add(self.catalogue, experiment, finished, folder)
                self.output.pack()
            for entry in finished:
                missing.remove(entry)

        failures_before = self.failures
        waiting = deque(in_order_of_value(self.catalogue, missing))
        running: dict[Future[None], Started] = {}
        with ThreadPoolExecutor(self.at_once) as pool:
            try:
                while waiting or running:
                    if self.failures - failures_before >= MOST_FAILURES:
                        waiting.clear()
                    has_room = len(running) < self.at_once
                    if waiting and has_room and not self.timetable.is_too_soon(time.monotonic()):
                        started = self._admit(waiting.popleft())
                        if started:
                            running[pool.submit(self._run, started)] = started
                        continue
                    ended, _ = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                    for future in ended:
                        self._note_end(running.pop(future), future)
                    pack_finished_runs()
            except BaseException:
                self.limit.end()  # The other jobs save their checkpoints, and end.
                raise
            finally:
                wait(running)
                pack_finished_runs()

        total = len(experiment.runs)
        outcome = f"{total - len(missing)} of {total} runs are measured"
        if self.failures > failures_before:
            return f"{outcome}. Jobs FAILED: the file holds their output, under logs/"
        if missing:
            return f"{outcome}. No other could end in time"
        return outcome

    def _perform(self, module: str, arguments: Arguments) -> None:
        """Make a job's input. Only a training needs a process of its own."""
        if module == TRAINING:
            launch(module, arguments, Path(), self.threads, self.limit.call)
        else:
            calls.call(module, arguments)

    def _admit(self, job: Job) -> Started | None:
        """Prepare the job, and book its time.

        Return None, which drops the job, if its runs are stored, if its kind has failed the gate
        even without compilation, or if it would end too late. A shorter job may still follow.
        """
        fresh_runs = _untrained(job)
        if not fresh_runs:
            return None
        spec = job.steps[0].spec
        name = f"{spec.network.name} at batch {spec.recipe.batch_size}"
        if name not in self.kinds:
            # `make` prepares the job's inputs, such as the images. The gate needs them too.
            make(self.catalogue, job.arguments, self._perform)
            try:
                self.kinds[name] = self._gated_kind(name, job)
            except (RuntimeError, UserError) as error:
                self._note_failure(job.label, error)
                return None

        kind = self.kinds[name]
        start_seconds = kind.start_seconds(job)
        work = len(fresh_runs) * kind.run_seconds
        now = time.monotonic()
        needed = self.timetable.end_of(now, start_seconds, work) - now
        if MARGIN * needed > self.limit.seconds_left():
            return None
        make(self.catalogue, job.arguments, self._perform)
        booking = self.timetable.book(time.monotonic(), start_seconds, work)
        is_resumed = any(path.with_suffix(".checkpoint").exists() for path in fresh_runs)
        return Started(job, kind, booking, fresh_runs, is_resumed)

    def _gated_kind(self, name: str, job: Job) -> Kind:
        """Try a few steps. If the compiled ones fail, runs of this kind do without compilation."""
        spec = job.steps[0].spec
        machine = self.catalogue.settings.machine
        # A fault is kept as a log, whose name has the device and a digest of the training code.
        # The same code would fail again on the same kind of device, perhaps only after minutes.
        log_name = f"gate-{name}-{device_name(machine.device)}-{logic(TRAINING)}"
        fault = self.output.kept_log(log_name)
        if not fault:
            try:
                verdict = self._gate(spec, machine)
                fault = verdict.fault
            except (RuntimeError, UserError) as error:
                fault = str(error)
        if fault:
            log.warning("Warning: %s goes on without compilation. %s", name, fault)
            self.output.keep_log(log_name, fault)
            machine = machine.model_copy(update={"compile": False})
            verdict = self._gate(spec, machine)
        elif not verdict.is_compiled:  # If the compilation failed, no run need try it again.
            machine = machine.model_copy(update={"compile": False})

        form = "compiled, and agrees with eager float32" if verdict.is_compiled else "not compiled"
        log.info("%s is %s. A run alone takes about %.0f s.", name, form, verdict.run_seconds)
        # The gate's compilation had more cores than a job's will have.
        compiling = verdict.set_up_seconds * self.gate_threads / self.threads
        return Kind(
            machine,
            verdict.run_seconds,
            warm_start=IMPORT_SECONDS + min(verdict.set_up_seconds, LOADING_SECONDS),
            cold_start=IMPORT_SECONDS + compiling,
            compiled_bins={_bins(job)},
        )

    def _gate(self, spec: RunSpec, machine: Machine) -> Verdict:
        """Run `measure.gate` in a process of its own, and return what it found."""
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "verdict.json")
            arguments = encode({"run": spec, "machine": machine, "output": file})

            def call(command: list[str], **options: Any) -> int:
                return self.limit.call(command, timeout=GATE_SECONDS, **options)

            launch("measure.gate", arguments, Path(), self.gate_threads, call)
            return Verdict.model_validate_json(file.read_bytes())

    def _run(self, started: Started) -> None:
        """Run a job in a process of its own, and wait for its end."""
        arguments = encode(started.job.arguments | {"machine": started.kind.machine})
        launch(TRAINING, arguments, Path(), self.threads, self.limit.call)

    def _note_end(self, started: Started, future: Future[None]) -> None:
        """Let the job's time correct the estimates for its kind."""
        job = started.job
        kind = started.kind
        booking = started.booking
        now = time.monotonic()
        error = future.exception()
        if isinstance(error, OutOfTime):
            raise error
        if error:
            self.timetable.close(booking, now, training_seconds=0)
            self._note_failure(job.label, error)
            return

        seconds = sum(files.load_record(path)["seconds"] for path in started.fresh_runs)
        self.timetable.close(booking, now, seconds)  # This corrects the booking's fields.
        if not started.is_resumed:
            kind.run_seconds = booking.work / len(started.fresh_runs)
            if _bins(job) in kind.compiled_bins:
                kind.warm_start = booking.trains_from - booking.launched
            else:
                kind.cold_start = booking.trains_from - booking.launched
        kind.compiled_bins.add(_bins(job))

    def _note_failure(self, label: str, error: BaseException) -> None:
        self.failures += 1
        log.error("Error: %s has failed. %s", label, error)
        self.output.keep_log(label, str(error))
