"""The training rows of each variant, as `train/<variant>/<draw>`, and the rows that judge them.

`judged` holds the test rows, and then those that are set `aside`: the user dropped or relabelled
them as our features suggested, so a probe on those features would only agree with itself. `truth`
has the first labels of these, and the curated labels of the others.
"""

from pathlib import Path

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.orders.pruning import kept
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.curate.pruning import label_numbers, pruned, remaining
from learnorder.settings.machine import Machine


def _parts(outcome: Outcome, split: Path | None) -> tuple[str, list[int], list[int]]:
    """The name of the held-out part, the training rows, and its rows."""
    if split:
        return "drawn", files.load(split, "train").tolist(), files.load(split, "test").tolist()
    name = "test" if "test" in outcome.ties.splits else "val"
    held_out = [row for row, each in enumerate(outcome.ties.splits) if each == name]
    return name, outcome.training_rows(), held_out


def main(
    curation: Curation,
    features: Path,
    support: Path,
    shares: list[float],
    seeds: int,
    output: Path,
    machine: Machine,
    split: Path | None = None,
) -> None:
    outcome, votes = Outcome(curation), files.load_all(support)
    name, raw, held_out = _parts(outcome, split)
    first, labels, train = outcome.joined.labels, label_numbers(outcome), remaining(outcome, raw)
    if len(np.unique(labels[train])) < 2:
        raise UserError("Fewer than two classes are left among the training images.")
    # The raw variant has seen these, and would look the better for it.
    leaking = outcome.ties.matches({*raw, *held_out}, later=False)
    is_dropped = ~np.isin(np.arange(len(first)), list(outcome.undropped))
    suggested = (votes["support"] < 0.5) & (is_dropped | (labels == votes["rival"]))
    rows = np.array([row for row in held_out if row not in leaking], int)
    test, aside = rows[~(suggested | is_dropped)[rows]], rows[suggested[rows]]
    if len(test) < 2:
        raise UserError(
            f"Of {len(held_out):,} held-out images, {len(leaking):,} have a copy or a member of "
            f"their group in training, and {len(test)} remain to judge by. Give another split."
        )
    parts = {"raw/0": np.array(raw), "curated/0": train}
    staying = pruned(outcome, features, train, shares, machine) if shares else []
    for share, own in zip(shares, staying, strict=True):
        parts[f"keep-{share:g}/0"] = own
        for seed in range(seeds):
            draw = kept(
                "random", 0.0 * train, labels[train], 1 - share, stream(seed, "random share")
            )
            parts[f"random-{share:g}/{seed}"] = np.sort(train[draw])
    judged = np.r_[test, aside]
    arrays = {"judged": judged, "truth": np.r_[labels[test], first[aside]], "targets": labels}
    arrays["groups"] = groups_of(curation.data, curation.copies)[judged]
    counts = {"part": name, "test": len(test), "aside": len(aside), "leaking": len(leaking)}
    counts |= {"relabelled": int((labels != first)[train].sum()), "removed": len(raw) - len(train)}
    files.save(output, arrays | {f"train/{key}": rows for key, rows in parts.items()}, counts)
