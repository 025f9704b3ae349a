"""The plan: each stored result, named by all that determines it.

A step's file is `<folder>/<name>-<identity>/<code>.npz`. The identity covers its settings, the
content of its source files and the identity of the steps that it reads. The code covers its logic
and theirs. So a change never overwrites a result: it names a new one, and changing back finds the
old one again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learnorder.files import digest, write_json
from learnorder.planning import lock

RESULTS = Path("results")


@dataclass(frozen=True)
class Source:
    """Something from outside. Its content counts towards an identity, and its place does not."""

    place: Any
    content: str
    inputs: Sequence[Path] = ()


@dataclass(frozen=True, eq=False)
class Step:
    module: str
    arguments: Mapping[str, Any] = field(repr=False)
    name: str
    identity: str
    code: str
    path: Path
    is_older: bool

    def call(self) -> dict[str, Any]:
        """The arguments of the module's `main`."""
        return {**encode(self.arguments), "output": str(self.path)}


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """Runs that one process trains in turn.

    Snakemake deletes a job's outputs before each attempt, so the declared output is only a
    receipt. The runs lie beside their checkpoints, where no failure can take them away.
    """

    runs: Sequence[Step]
    path: Path

    def call(self) -> dict[str, Any]:
        runs = [{**run.call(), "code": run.code} for run in self.runs]
        return {"runs": runs, "receipt": str(self.path)}

    def reconcile(self) -> None:
        """Make the receipt say what is true: it exists if and only if all the runs do."""
        if not all(run.path.exists() for run in self.runs):
            self.path.unlink(missing_ok=True)
        elif not self.path.exists():
            write_json(self.path, {"runs": [str(run.path) for run in self.runs]})


class Plan:
    """Collects steps and training jobs, by the file that each one writes."""

    def __init__(self, keep_old: bool = False) -> None:
        self.keep_old = keep_old
        self.steps: dict[Path, Step] = {}
        self.jobs: dict[Path, TrainingJob] = {}
        self.job_of: dict[Step, TrainingJob] = {}

    def step(
        self, module: str, folder: str, name: str, uses: Sequence[str] = (), /, **arguments: Any
    ) -> Step:
        """Plan a call of `module.main`. `uses` names the plug-ins that it will load."""
        identity = digest(encode(arguments, portable=True))
        upstream = [item for item in walk(arguments) if isinstance(item, Step)]
        code = digest([lock.code(module, *uses), sorted({item.code for item in upstream})])
        path = wanted = RESULTS / folder / f"{name}-{identity}" / f"{code}.npz"
        if self.keep_old and not path.exists():
            older = path.parent.glob("*.npz")
            path = max(older, key=lambda file: file.stat().st_mtime, default=path)
        is_older = path != wanted or any(item.is_older for item in upstream)
        step = Step(module, arguments, name, identity, path.stem, path, is_older)
        return self.steps.setdefault(path, step)

    def run(self, study: str, name: str, **spec: Any) -> Step:
        """Plan a training run; `spec` holds the fields of `training.spec.Run`."""
        uses = [f"networks.{spec['network'].name}", f"objectives.{spec['objective'].name}"]
        if spec["augmentation"].crop:
            uses.append("training.photo_feed")
        return self.step("training.jobs", f"runs/{study}", name, uses, spec=spec)

    def train(self, study: str, name: str, runs: Sequence[Step], per_job: int | None) -> None:
        """Give the runs to one job, or to several with `per_job` runs each."""
        waiting = [run for run in dict.fromkeys(runs) if run not in self.job_of]
        size = per_job or len(runs)
        for start in range(0, len(waiting), size):
            part = waiting[start : start + size]
            stamp = digest([str(run.path) for run in part])
            job = TrainingJob(part, RESULTS / "jobs" / study / f"{name}-{stamp}.json")
            self.jobs[job.path] = job
            self.job_of.update(dict.fromkeys(part, job))

    def needs(self, value: Any) -> tuple[list[Path], list[TrainingJob]]:
        """The files and the training jobs that must come before `value` can be read."""
        files: list[Path] = []
        jobs: list[TrainingJob] = []
        for item in walk(value):
            if isinstance(item, Source):
                files += item.inputs
            elif item in self.job_of:
                jobs.append(self.job_of[item])
            else:
                files.append(item.path)
        return list(dict.fromkeys(files)), list(dict.fromkeys(jobs))


def walk(value: Any) -> Iterator[Step | Source]:
    """Yield the steps and sources that `value` holds directly."""
    if isinstance(value, Step | Source):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from walk(item)


def encode(value: Any, portable: bool = False) -> Any:
    """Turn arguments into JSON: with paths for a job, or with identities if `portable`.

    Defaults are left out, so that a later release can add a setting without renaming old runs.
    """
    if isinstance(value, Step):
        return f"{value.name}-{value.identity}" if portable else str(value.path)
    if isinstance(value, Source):
        return value.content if portable else encode(value.place)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, Mapping):
        return {key: encode(item, portable) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [encode(item, portable) for item in value]
    return str(value) if isinstance(value, Path) else value


@cache
def ancestry(step: Step) -> tuple[Step, ...]:
    """The step and all that it depends on, each after its own inputs."""
    parents = [item for item in walk(step.arguments) if isinstance(item, Step)]
    return (*dict.fromkeys(item for parent in parents for item in ancestry(parent)), step)
