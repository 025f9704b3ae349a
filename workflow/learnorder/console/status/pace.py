"""How long the runs that are not stored will take, at the pace of those that are.

Runs are of one kind if they train the same network on the same rows, and so take about as long for
an epoch. If stored runs of a kind took 100 s for 10 epochs, one of 30 epochs is given 300 s. A run
that has begun has a `meter`: its log's last line of progress, with an estimate of its own.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable

from learnorder.console.status.states import RunStatus, State
from learnorder.core.files import digest
from learnorder.planning.steps import Step, encode


class Pace:
    """The seconds of an epoch, for each kind of run that has been seen to train."""

    def __init__(self, statuses: Iterable[RunStatus]) -> None:
        self.epoch_seconds: dict[str, list[float]] = defaultdict(list)
        for status in statuses:
            seconds = status.seconds
            meter = status.meter
            if meter and meter.share < 1:  # The whole run, at the pace that it has now.
                seconds = meter.seconds_left / (1 - meter.share)
            if seconds is not None:
                for kind in _kinds(status.run):
                    self.epoch_seconds[kind].append(seconds / _epochs(status.run))

    def seconds_left(self, status: RunStatus) -> float | None:
        """Return the seconds that a run still needs, or None if no similar run has trained yet."""
        if status.state is State.STORED:
            return 0
        if status.meter and (status.is_running or status.has_checkpoint):
            return status.meter.seconds_left
        for kind in _kinds(status.run):
            if kind in self.epoch_seconds:
                return statistics.median(self.epoch_seconds[kind]) * _epochs(status.run)
        return None


def _epochs(run: Step) -> int:
    return run.spec.recipe.epochs


def _kinds(run: Step) -> tuple[str, str]:
    """Return two keys that the run shares with those whose epochs take as long.

    The first, better one includes the batch size. The second is the fallback.
    """
    spec = run.spec
    order = spec.order
    subset = spec.subset
    work = {
        "network": spec.network,
        "rows": [spec.train.data, spec.train.split, spec.train.part],
        # Either can change the number of rows in an epoch.
        "share": subset.ratio if subset else None,
        "length": order.arguments.get("length") if order else None,
    }
    any_batch = encode(work, portable=True)
    return digest([any_batch, spec.recipe.batch_size]), digest(any_batch)
