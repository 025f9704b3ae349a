"""Accuracy, NDCG and loss, from the true class's rank and probability."""

from pathlib import Path

import numpy as np

from learnorder.core import files

METRICS = ["acc1", "acc5", "ndcg5", "loss"]


def score(rank: np.ndarray, log_probability: np.ndarray) -> dict[str, float]:
    return {
        "acc1": np.mean(rank == 1),
        "acc5": np.mean(rank <= 5),
        "ndcg5": np.mean((rank <= 5) / np.log2(1 + rank)),
        "loss": -np.mean(log_probability, dtype=np.float64),
    }


def score_run(run: Path) -> dict[str, float]:
    """A run that diverged has no scores."""
    if files.load_record(run)["diverged"]:
        return dict.fromkeys(METRICS, np.nan)
    return score(*(files.load(run, f"final/test/{key}") for key in ("rank", "log_probability")))
