"""A training job: claim a device, and finish each of its runs in turn."""

import signal
from pathlib import Path

import torch

from learnorder.core.files import write_json
from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Run, Strict
from learnorder.training import hardware
from learnorder.training.engine import start_engine
from learnorder.training.run import execute


class Assignment(Strict):
    spec: Run
    output: Path
    code: str


def main(runs: list[Assignment], receipt: Path, machine: Machine) -> None:
    if not all(run.output.exists() for run in runs):
        _train(runs, machine)
    write_json(receipt, {"runs": [str(run.output) for run in runs]})


def _train(runs: list[Assignment], machine: Machine) -> None:
    with hardware.claimed(machine) as device:
        for run in runs:
            if run.output.exists():
                continue
            engine = start_engine(device, machine, run.spec.precision, run.spec.deterministic)
            try:
                terminated = execute(run.spec, run.output, run.code, engine)
            except RuntimeError as error:
                if isinstance(error, torch.OutOfMemoryError) or "can't allocate" in str(error):
                    raise UserError(_out_of_memory(run, machine)) from None
                raise
            if terminated:
                raise SystemExit(128 + signal.SIGTERM)


def _out_of_memory(run: Assignment, machine: Machine) -> str:
    remedies = []
    if machine.jobs_per_gpu > 1:
        remedies.append(f"lower jobs_per_gpu (now {machine.jobs_per_gpu})")
    if run.spec.precision == "float32":
        remedies.append("set precision=auto")
    remedies.append(
        f"lower the study's batch_size or batch_sizes (now {run.spec.recipe.batch_size}), "
        "which makes it another experiment"
    )
    advice = ", or ".join(["Use a larger device", *remedies])
    return f"{run.output.parent.name} ran out of memory. {advice}."
