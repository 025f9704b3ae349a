"""The plan: each stored result, named by all that determines it.

A step's file is `<folder>/<name>-<identity>/<code>.npz`. The identity covers its settings, the
content of its source files and the identity of the steps that it reads. The code covers the
versions of its stages and of theirs. So a change never overwrites a result: it names a new one, and
changing back finds the old one again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from learnorder.core import files
from learnorder.core.files import RESULTS, digest
from learnorder.errors import UserError
from learnorder.planning import lock

# What `keep_old_runs` keeps: runs, and the prepared data and orders that they were trained on.
KEPT = ("training.", "data.", "orders.", "own.ingest.", "own.order_effect.", "difficulty.subsets")
# The names that these arguments have in the identities of stored files.
STORED_AS = {"cache": "shelf", "support": "judged"}


@dataclass(frozen=True)
class Source:
    """Something from outside. Its content counts towards an identity, and its place does not."""

    place: Any
    content: str
    inputs: Sequence[Path] = ()


@dataclass(frozen=True, eq=False)
class Step:
    module: str
    stages: Sequence[str]
    arguments: Mapping[str, Any] = field(repr=False)
    name: str
    identity: str
    code: str
    path: Path
    is_older: bool

    def is_stored(self) -> bool:
        """A damaged run is reported when it is read. Anything else is simply made again."""
        is_run = self.module == "training.jobs"
        return self.path.exists() and (is_run or not files.is_damaged(self.path))

    def call(self) -> dict[str, Any]:
        """The arguments of the module's `main`."""
        return {**encode(self.arguments), "output": str(self.path)}


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """Runs that one process trains in turn.

    Snakemake deletes a job's outputs before each attempt, so the declared output, `path`, is only
    a receipt. The runs lie beside their checkpoints, where no failure can take them away.
    """

    runs: Sequence[Step]
    path: Path
    wildcards: Mapping[str, str]
    name: str  # What `python -m learnorder.train` calls it.

    def call(self) -> dict[str, Any]:
        runs = [{**run.call(), "code": run.code} for run in self.runs]
        return {"runs": runs, "receipt": str(self.path)}

    def is_stored(self) -> bool:
        return all(run.path.exists() for run in self.runs)

    def receipt(self) -> dict[str, Any]:
        return {"runs": [str(run.path) for run in self.runs]}

    def has_receipt(self) -> bool:
        """Whether the receipt on disk names these very runs."""
        readable = self.path.exists() and not files.is_damaged(self.path)
        return readable and files.read_json(self.path).get("runs") == self.receipt()["runs"]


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
        named = {STORED_AS.get(key, key): value for key, value in arguments.items()}
        identity, stages = digest(encode(named, portable=True)), (module, *uses)
        upstream = [item for item in walk(arguments) if isinstance(item, Step)]
        code = digest([lock.code(*stages), sorted({item.code for item in upstream})])
        path = wanted = RESULTS / folder / f"{name}-{identity}" / f"{code}.npz"
        if self.keep_old and module.startswith(KEPT) and not path.exists():
            older = path.parent.glob("*.npz")
            path = max(older, key=lambda file: file.stat().st_mtime, default=path)
        is_older = path != wanted or any(item.is_older for item in upstream)
        step = Step(module, stages, arguments, name, identity, path.stem, path, is_older)
        return self.steps.setdefault(path, step)

    def run(self, study: str, name: str, **spec: Any) -> Step:
        """Plan a training run; `spec` holds the fields of `settings.spec.Run`."""
        network = spec["network"].name
        if ":" in network and not spec.get("network_source"):
            raise UserError(f"Only order_effect takes a network of your own, such as '{network}'.")
        uses = [
            f"training.networks.{'_own' if ':' in network else network}",
            f"training.objectives.{spec['objective'].name}",
            *(["training.photo_feed"] if spec["augmentation"].crop else []),
            *(["training.recorder"] if spec.get("dynamics") else []),
            *(["training.muon"] if spec["recipe"].optimizer == "muon" else []),
            *(["training.grab"] if spec.get("grab") else []),
        ]
        return self.step("training.jobs", f"runs/{study}", name, uses, spec=spec)

    def train(
        self,
        receipt: str,
        runs: Sequence[Step],
        name: str,
        per_job: int | None = None,
        **values: Any,
    ) -> None:
        """Give the runs that have no job yet to one job, or to several with `per_job` runs each.

        `receipt` is a pattern under results/jobs/, which `values` and the job's `part` fill in.
        """
        waiting = [run for run in dict.fromkeys(runs) if run not in self.job_of]
        size = per_job or len(runs)
        for start in range(0, len(waiting), size):
            owned = waiting[start : start + size]
            wildcards = {key: str(value) for key, value in values.items()}
            wildcards |= {"part": str(start // size + 1)} if "{part}" in receipt else {}
            path = RESULTS / "jobs" / f"{receipt.format(**wildcards)}.json"
            label = f"{owned[0].path.parts[2]}/{name}-{digest([str(run.path) for run in owned])}"
            assert path not in self.jobs, f"two jobs have the receipt {path}"
            self.jobs[path] = TrainingJob(owned, path, wildcards, label)
            self.job_of.update(dict.fromkeys(owned, self.jobs[path]))

    def needs(self, value: Any) -> list[Path]:
        """The files, and the receipts of the jobs, that must come before `value` can be read."""
        paths: list[Path] = []
        for item in walk(value):
            paths += item.inputs if isinstance(item, Source) else [self.job_of.get(item, item).path]
        return list(dict.fromkeys(paths))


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
