"""Settings for where and how a job runs.

None of them is part of a run's identity, the digest in its file's name. So changing one retrains
nothing.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from learnorder.settings.fields import Studies, Text
from learnorder.settings.spec import Count, Strict


class Machine(Strict):
    """How a job uses the machine. It is recorded with a run, but is no part of its identity."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    compile: Literal["auto"] | bool = "auto"  # Whether to use `torch.compile`.
    decode: Literal["auto", "cpu", "cuda"] = "auto"  # Where a GPU job decodes JPEG files.
    jobs_per_gpu: Count = 1
    checkpoint_minutes: Annotated[float, Field(gt=0)] = 5
    # The studies whose runs store their final weights. True means all of them, and false none.
    keep_weights: bool | Studies = ("cscore",)
    tensorboard: bool = True  # Log each run as it trains, if TensorBoard is installed.


class Resources(Strict):
    """What one job asks the scheduler for."""

    threads: Count
    mem_mb: Count
    minutes: Count


class Slurm(Strict):
    """Options for SLURM. For jobs with no GPU, `cpu_account` overrides `account`, and so on."""

    account: Text | None
    partition: Text | None
    qos: Text | None = None
    constraint: Text | None = None
    gpu_type: Annotated[Text, Field(pattern=r"^[\w.+-]*$")] | None
    gres: Annotated[Text, Field(pattern=r"^[\w.+:,-]*$")] | None = None
    cpu_account: Text | None = None
    cpu_partition: Text | None = None
    cpu_qos: Text | None = None
    cpu_constraint: Text | None = None

    @model_validator(mode="after")
    def _asks_once(self) -> Self:
        if self.gres and self.gpu_type:
            raise ValueError(f"give gres or gpu_type, not both. As gres: gpu:{self.gpu_type}:1")
        return self

    def options(self, gpu: bool) -> dict[str, str]:
        """Return the options that are set for a job. The cluster's defaults fill in the rest."""
        options = self._gpu_options() if gpu else self._cpu_options()
        return {key: value for key, value in options.items() if value}

    def _gpu_options(self) -> dict[str, str | None]:
        return {
            "account": self.account,
            "partition": self.partition,
            "qos": self.qos,
            "constraint": self.constraint,
            "gpu_type": self.gpu_type,
            "gres": self.gres,
        }

    def _cpu_options(self) -> dict[str, str | None]:
        # `constraint` describes the nodes of `partition`, so it does not hold in another one.
        constraint = None if self.cpu_partition else self.constraint
        return {
            "account": self.cpu_account or self.account,
            "partition": self.cpu_partition or self.partition,
            "qos": self.cpu_qos or self.qos,
            "constraint": self.cpu_constraint or constraint,
        }
