"""A classifier's accuracy, NDCG and loss, and the number of classes that a batch lacks."""

from pathlib import Path

import numpy as np

from learnorder.core import files

METRICS = ["acc1", "acc5", "ndcg5", "loss"]


def score(rank: np.ndarray, log_probability: np.ndarray) -> dict[str, float]:
    """Return each of `METRICS`, from the rank (1 is the top) and log probability of each label."""
    return {
        "acc1": np.mean(rank == 1),
        "acc5": np.mean(rank <= 5),
        "ndcg5": np.mean((rank <= 5) / np.log2(1 + rank)),
        "loss": -np.mean(log_probability, dtype=np.float64),
    }


def score_run(run: Path) -> dict[str, float]:
    """Return each of `METRICS` on a stored run's test set. All are NaN if the run diverged."""
    if files.load_record(run)["diverged"]:
        return dict.fromkeys(METRICS, np.nan)
    rank = files.load(run, "final/test/rank")
    log_probability = files.load(run, "final/test/log_probability")
    return score(rank, log_probability)


def expected_missing(shares: np.ndarray, batch_size: int) -> float:
    """Return the expected number of classes that one random batch has and another lacks.

    `shares` holds each class's share of the training rows.
    """
    absent = (1 - shares) ** batch_size  # The chance that a batch lacks each class.
    return float((absent * (1 - absent)).sum())
