"""A training job: claim a device, and finish each of its runs in turn.

The planning gives runs that belong together to one job, such as all folds of a seed. A run counts
as finished once its file exists, so a job that is started again skips those runs.
"""

import signal
from pathlib import Path
from typing import Any

import torch

from learnorder.errors import UserError
from learnorder.settings.machine import Machine
from learnorder.settings.spec import Run
from learnorder.training import hardware
from learnorder.training.engine import start_engine
from learnorder.training.run import execute


def main(runs: list[dict[str, Any]], machine: Machine, **shared: Any) -> None:
    """Train the runs whose files do not exist yet.

    Args:
        runs: For each run, its `output` path and the fields of `Run` that are not in `shared`.
        machine: The settings of the device.
        **shared: The fields of a `Run` that all the runs have in common.
    """
    with hardware.claimed(machine) as device:
        for run_fields in runs:
            fields = shared | run_fields
            output = Path(fields.pop("output"))
            run = Run.model_validate(fields)
            if output.exists():
                continue
            engine = start_engine(device, machine, run.precision, run.deterministic)
            try:
                # A run's file is named by the digest of its code.
                terminated = execute(run, output, output.stem, engine)
            except RuntimeError as error:
                if _is_out_of_memory(error):
                    raise UserError(_advice_on_memory(run, output, machine)) from None
                raise
            if terminated:
                raise SystemExit(128 + signal.SIGTERM)


def _is_out_of_memory(error: RuntimeError) -> bool:
    # Only on a GPU does torch have a class for this error. On the CPU, only the message tells.
    return isinstance(error, torch.OutOfMemoryError) or "can't allocate" in str(error)


def _advice_on_memory(run: Run, output: Path, machine: Machine) -> str:
    remedies = ["Use a larger device"]
    if machine.jobs_per_gpu > 1:
        remedies.append(f"lower jobs_per_gpu (now {machine.jobs_per_gpu})")
    if run.precision == "float32":
        remedies.append("set precision=auto")
    remedies.append(
        f"lower the study's batch_size or batch_sizes (now {run.recipe.batch_size}), "
        "which makes it another experiment"
    )
    advice = ", or ".join(remedies)
    return f"{output.parent.name} ran out of memory. {advice}."
