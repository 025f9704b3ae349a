"""Random subsets that between them hold out every image. Copies and groups stay together.

C-scores are estimated by models that each train on the share `ratio` of the rows. A *round* is as
many models as it takes to leave out every row: five for a ratio of 0.8. The groups are shuffled,
and each model leaves out the next *window* of them. `repeat` numbers the round, and each round has
its own shuffle.
"""

import math
from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.settings.spec import Subset
from learnorder.training.examples import held_out_mask

# Each model keeps two groups for training. So of three groups, a round of two models would leave
# out only two.
FEWEST_GROUPS = 4


def models_per_round(ratio: float) -> int:
    """Return how many models, each trained on this share of the rows, hold out every row."""
    return math.ceil(1 / (1 - ratio) - 1e-9)


def main(data: Path, ratio: float, repeat: int, output: Path, copies: Path | None = None) -> None:
    """Store the training and the held-out rows of each model in one round."""
    groups = groups_of(data, copies)
    distinct = int(groups.max()) + 1  # The groups are numbered from 0, without gaps.
    if distinct < FEWEST_GROUPS:
        raise UserError(
            f"Copies and groups join the images into {distinct} sets, and the trainings need "
            f"{FEWEST_GROUPS}. Use effort=quick, give finer groups, or set group_near_copies=false."
        )
    # With few groups, rounding lets fewer subsets cover them all. The round then starts again.
    held_out_groups = held_out_mask(distinct, Subset(ratio=ratio, index=0)).sum()
    windows = math.ceil(distinct / held_out_groups)
    parts = {}
    for model in range(models_per_round(ratio)):
        subset = Subset(ratio=ratio, index=repeat * windows + model % windows)
        held_out = held_out_mask(distinct, subset)[groups]
        parts[f"train{model}"] = np.flatnonzero(~held_out)
        parts[f"held_out{model}"] = np.flatnonzero(held_out)
    files.save(output, parts, compress=True)
