"""Where and how fast a job runs. None of it changes what a run is."""

from typing import Annotated, Literal

from pydantic import Field

from learnorder.settings.fields import (
    Text,
)
from learnorder.settings.spec import Count, Strict


class Machine(Strict):
    """Recorded with a run, but no part of its identity."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    compile: Literal["auto"] | bool = "auto"
    decode: Literal["auto", "cpu", "cuda"] = "auto"
    jobs_per_gpu: Count = 1
    checkpoint_minutes: Annotated[float, Field(gt=0)] = 5


class Resources(Strict):
    threads: Count
    mem_mb: Count
    minutes: Count


class Slurm(Strict):
    account: Text | None
    partition: Text | None
    gpu_type: Text | None
