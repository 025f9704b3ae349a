"""Steps: each stored file, named by all that determines it.

A step's file is `<folder>/<name>-<identity>/<code>.npz`. The identity covers its settings, the
content of its source files and the identity of the steps that it reads. The code covers the
versions of its stages and of those steps' stages. So a change never overwrites a result: it names a
new one, and changing back finds the old one again.

For example, `plan.step("data.split", "data/splits", "digits", data=images, test_share=0.2, seed=0)`
says that a job must call `main` of `data.split` with these arguments. `images` is another step, and
the job gets its path. Planning runs nothing: Snakemake, or `execute.make`, runs the jobs later.

A step's arguments may hold other steps and sources at any depth: in lists, mappings and
dataclasses. `walk` finds them there, and `encode` turns the whole into JSON.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from learnorder.core import files
from learnorder.core.files import RESULTS, digest
from learnorder.core.memo import Memo
from learnorder.planning import lock

if TYPE_CHECKING:
    from learnorder.planning.runs import RunSpec

# The keyword arguments of some module's `main`. Which there are depends on the module.
Arguments = Mapping[str, Any]

TRAINING = "training.jobs"  # The module of every step that is a run.
# The prefixes of the modules whose files the setting `keep_old_runs` reuses after the code has
# changed: runs, and the prepared data and orders that they were trained on.
KEPT = (
    "training.",
    "data.",
    "orders.",
    "difficulty.subsets",
    "own.ingest.",
    "own.order_effect.",
    "own.dataset.",
)
# Arguments that were renamed. Identities use their old names, so stored files keep their paths.
STORED_AS = {"cache": "shelf", "support": "judged", "greys": "photographs"}


@dataclass(frozen=True)
class Source:
    """An outside input, such as a user's file. Its content enters identities, but not its place."""

    place: Any  # What the step's `main` receives: usually a path.
    content: str | bool | None  # What identifies it: usually a digest.
    inputs: Sequence["Path | Step"] = ()  # Its files, or their downloads.


@dataclass(frozen=True, eq=False)
class Step:
    """One call of a module's `main`, which writes the file `path`."""

    module: str
    stages: Sequence[str]  # The module, and the plug-ins that it loads.
    arguments: Arguments = field(repr=False)
    name: str  # The readable part of the path.
    identity: str  # A digest of the arguments. It is empty for a download.
    path: Path
    is_older: bool = False  # Whether older code made this file, or one that it builds on.

    @property
    def is_run(self) -> bool:
        """Whether the step is a training."""
        return self.module == TRAINING

    @property
    def spec(self) -> "RunSpec":
        """What determines the training. Only a run has it."""
        return self.arguments["spec"]

    def is_stored(self) -> bool:
        """Return whether the step's file exists and need not be made again.

        A damaged run counts as stored, and is reported when it is read. Other damaged files do not.
        """
        if not self.path.exists():
            return False
        return self.is_run or not files.is_damaged(self.path)


@dataclass(frozen=True, eq=False)
class Job:
    """What one process makes: a step's file, or several runs in turn."""

    label: str  # Such as "runs/cscore/bpr-seed0". It names the job's log, and chooses its rule.
    steps: Sequence[Step]

    @property
    def module(self) -> str:
        return self.steps[0].module

    @property
    def digest(self) -> str:
        return digest([str(step.path) for step in self.steps])

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments of the module's `main`. The fields that all runs share are given once."""
        first = self.steps[0]
        if not first.is_run:
            return {**first.arguments, "output": first.path}

        shared = {}
        for name, value in vars(first.spec).items():
            if all(getattr(run.spec, name) == value for run in self.steps):
                shared[name] = value
        runs = []
        for run in self.steps:
            unshared = {name: value for name, value in vars(run.spec).items() if name not in shared}
            runs.append(unshared | {"output": run.path})
        return shared | {"runs": runs}


class Plan:
    """Names steps, and says which job makes each.

    Args:
        keep_old: Use a file that older code made, where today's code has made none.
        memo: Keeps the files that the planning leaves behind. By default it writes them at once.
    """

    def __init__(self, keep_old: bool = False, memo: Memo | None = None) -> None:
        self.keep_old = keep_old
        self.memo = memo or Memo()
        self.steps: dict[Path, Step] = {}
        self.training: dict[Step, Job] = {}  # The job of each run.
        # A run lies in the folder of the first study that asked for it. Others reuse it there.
        # These are the runs' folders, by `<name>-<identity>`.
        self.homes = {folder.name: folder for folder in sorted(RESULTS.glob("runs/*/*"))}

    def step(
        self, module: str, folder: str, name: str, uses: Sequence[str] = (), /, **arguments: Any
    ) -> Step:
        """Plan a call of `module.main`. Planning the same call again returns the same step.

        Args:
            module: Its name within the package, such as "data.split".
            folder: Where its file goes, under results/.
            name: The readable part of the file's path.
            uses: The stages of the plug-ins that it will load.
            **arguments: The arguments of `main`, except `output`. One that is None is left out.
        """
        as_stored = {STORED_AS.get(key, key): value for key, value in arguments.items()}
        identity = digest(encode(as_stored, portable=True))
        stages = (module, *uses)
        upstream = steps_in(arguments)
        upstream_code = sorted({step.path.stem for step in upstream})  # A stem is a `<code>`.
        code = digest([lock.code(*stages), upstream_code])

        home = RESULTS / folder / f"{name}-{identity}"
        if module == TRAINING:
            home = self.homes.setdefault(home.name, home)
        current = home / f"{code}.npz"
        path = current
        if self.keep_old and module.startswith(KEPT) and not current.exists():
            # Its other files have the same identity, but other code. Take the latest.
            path = max(home.glob("*.npz"), key=lambda file: file.stat().st_mtime, default=current)

        is_older = path != current or any(step.is_older for step in upstream)
        step = Step(module, stages, arguments, name, identity, path, is_older)
        return self.steps.setdefault(path, step)

    def train(self, label: str, runs: Sequence[Step], per_job: int | None = None) -> None:
        """Give the runs that have no job yet to one job, or to several with `per_job` runs each."""
        waiting = [run for run in dict.fromkeys(runs) if run not in self.training]
        size = per_job or len(runs)
        for start in range(0, len(waiting), size):
            job = Job(f"runs/{label}", waiting[start : start + size])
            for run in job.steps:
                self.training[run] = job

    def job(self, step: Step) -> Job:
        """Return the job that makes a step's file. Only runs share a job."""
        if step in self.training:
            return self.training[step]
        place = step.path.parent if step.identity else step.path  # A download has no identity.
        label = str(place.relative_to(RESULTS)).removesuffix(f"-{step.identity}")
        return Job(label, [step])


def walk(value: Any) -> Iterator[Step | Source]:
    """Yield the steps and sources that `value` holds, but not those that they build on."""
    if value is None:
        return
    if isinstance(value, Step | Source):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from walk(item)
    elif is_dataclass(value):
        yield from walk(vars(value))
    elif isinstance(value, Mapping):
        yield from walk(list(value.values()))


def steps_in(value: Any) -> list[Step]:
    """Return the steps that `value` holds, but not those that they build on."""
    return [item for item in walk(value) if isinstance(item, Step)]


def needs(value: Any) -> list[Step | Path]:
    """Return the steps and the source files that must be there before `value` can be read."""
    needed: list[Step | Path] = []
    for item in walk(value):
        if isinstance(item, Step):
            needed.append(item)
        else:
            needed += item.inputs
    return list(dict.fromkeys(needed))


def short_name(path: Path) -> str:
    """Return how a command names a step's file: `<folder>/<name>-<identity>`."""
    return "/".join(path.parts[-3:-1])


def encode(value: Any, portable: bool = False, place: Callable[[Path], str] = str) -> Any:
    """Turn arguments into JSON.

    Defaults and None are left out, so that a later release can add a setting without renaming
    old runs. The portable form is what an identity digests, and the other is what a job receives.

    Args:
        value: Any part of a plan.
        portable: Name steps by their identities, and sources by their content.
        place: Otherwise, how to write the path of a step's file.
    """
    if isinstance(value, Step):
        return f"{value.name}-{value.identity}" if portable else place(value.path)
    if isinstance(value, Source):
        return value.content if portable else encode(value.place, False, place)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if is_dataclass(value):
        return encode(vars(value), portable, place)
    if isinstance(value, Mapping):
        given = {key: item for key, item in value.items() if item is not None}
        encoded = {key: encode(item, portable, place) for key, item in given.items()}
        # A source turns into None too, if it has no content. So it stays out of the identity.
        return {key: item for key, item in encoded.items() if item is not None}
    if isinstance(value, list | tuple):
        return [encode(item, portable, place) for item in value]
    return str(value) if isinstance(value, Path) else value


@cache
def ancestry(step: Step) -> tuple[Step, ...]:
    """Return the step and all that it depends on, each after its own inputs."""
    return (*steps_behind(step.arguments), step)


def steps_behind(value: Any) -> list[Step]:
    """Return the steps that `value` holds and all that they depend on, each after its inputs."""
    found: list[Step] = []
    for step in steps_in(value):
        found += ancestry(step)
    return list(dict.fromkeys(found))
