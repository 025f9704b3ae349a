"""Per-example predictions of a trained model.

`run.py` calls this for each test set. The `Task` is the run's objective: it decides what is stored
for an example, such as its predicted score or the rank of its label. The `Feed` gives the images.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from learnorder.core.files import Arrays
from learnorder.training import schedule
from learnorder.training.engine import Engine
from learnorder.training.feed import Feed
from learnorder.training.task import Task


@torch.no_grad()
def predict(
    model: nn.Module,
    task: Task,
    feed: Feed,
    rows: np.ndarray,
    targets: np.ndarray,
    batch_size: int,
    engine: Engine,
    after_batch: Callable[[], None],
) -> Arrays:
    """Predict each of `rows` once, in evaluation mode, and call `after_batch` after each batch.

    `targets` has one entry for each row of the whole data set. The result holds the arrays of
    `task.describe`, and "finite", which says whether all of a row's outputs were finite. Each of
    these arrays has one entry for each of `rows`.
    """
    model.eval()
    batches = schedule.batches(len(rows), batch_size)
    row_targets = torch.from_numpy(targets[rows]).to(engine.device)
    batch_results: dict[str, list[Tensor]] = defaultdict(list)
    for batch, images in zip(batches, feed.plain(rows, batches), strict=True):
        with engine.autocast():
            outputs = task.look(model, images)
        batch_results["finite"].append(outputs.isfinite().all(1))
        for key, values in task.describe(outputs, row_targets[batch]).items():
            batch_results[key].append(values)
        after_batch()
    return {key: torch.cat(values).cpu().numpy() for key, values in batch_results.items()}
