"""Choose the training rows of each variant, and the held-out rows on which all are tested.

A *variant* is one training set that `evaluate` compares: `raw`, `curated`, the curated one pruned
(`keep-0.5`), or a random share of it (`random-0.5`).

The stored file has the training rows as `train/<variant>/<draw>`, where only the random variants
have more than one draw. `judged` holds the test rows, and then the rows that are *set aside*: the
user dropped or relabelled them as our features suggested, so testing a probe on them would be
circular. `truth` has the curated labels of the test rows, and the raw labels of the others.

Two stored inputs recur below, each as a mapping of arrays:

    task    `targets`, each row's raw label after any renaming or merging of whole classes;
            `successors`, what each original class has become; and `train`, the raw training rows
    votes   what similar images say of each row's original label: its `support`, and the best other
            class, or *rival*. If the input has both training and held-out images, `best_by_train`
            is the class in which the training images alone would put the row.
"""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from learnorder.core import files
from learnorder.core.streams import stream
from learnorder.difficulty.confusion import disagreements, rivals
from learnorder.errors import UserError
from learnorder.features.groups import groups_of
from learnorder.orders.pruning import kept
from learnorder.own.curate.outcome import Curation, Outcome
from learnorder.own.curate.pruning import rows_that_stay
from learnorder.own.evaluate.counts import Counts
from learnorder.own.evaluate.task import parts_of
from learnorder.settings.machine import Machine

WHOLE_CLASS = 0.9  # If this share of a class's images got one new label, it was relabelled whole.


class Judges(NamedTuple):
    """The held-out rows on which accuracy is measured, and those that are set aside."""

    test: np.ndarray
    aside: np.ndarray


def _mended_whole(outcome: Outcome, rows: np.ndarray, votes: files.Arrays) -> np.ndarray:
    """Return the held-out `rows` whose class disagreed with train, and was relabelled as a whole.

    Their new label does not depend on what our features say of each one, so they stay test rows.
    """
    if "best_by_train" not in votes:
        return np.array([], int)
    first = outcome.joined.labels
    labels = outcome.label_numbers()
    splits = np.array(outcome.ties.splits)
    found: list[int] = []
    for dispute in disagreements(first, splits, votes["best_by_train"]):
        is_member = (first[rows] == dispute.label) & (splits[rows] == dispute.split)
        members = rows[is_member]
        mended = members[labels[members] == dispute.rival]
        if len(mended) >= WHOLE_CLASS * len(members):
            found += mended.tolist()
    return np.array(found, int)


def _judges(outcome: Outcome, rows: np.ndarray, task: files.Arrays, votes: files.Arrays) -> Judges:
    """Divide the held-out `rows` into those that count and those that are set aside."""
    labels = outcome.label_numbers()
    raw_labels = task["targets"]
    is_kept = outcome.is_kept()

    suggested = task["successors"][rivals(outcome.joined.labels, votes)]
    took_suggestion = (labels == suggested) & (labels != raw_labels)
    kept_rows = rows[is_kept[rows]]
    took_suggestion[_mended_whole(outcome, kept_rows, votes)] = False
    fits_another_class = votes["support"] < 0.5
    is_aside = fits_another_class & (~is_kept | took_suggestion)

    is_test = is_kept & ~is_aside
    # A row that is set aside is judged by its raw label, so that class must still be trained on.
    trained_classes = raw_labels[task["train"]]
    is_aside_in_task = is_aside & np.isin(raw_labels, trained_classes)
    return Judges(test=rows[is_test[rows]], aside=rows[is_aside_in_task[rows]])


def _class_names(outcome: Outcome, rows: np.ndarray) -> list[str]:
    return sorted({outcome.label(row) for row in rows.tolist()})


def _disputed_classes(
    outcome: Outcome, rows: np.ndarray, task: files.Arrays, votes: files.Arrays
) -> list[str]:
    """Return the classes whose curated held-out labels disagree with train, among `rows`."""
    if "best_by_train" not in votes:
        return []
    labels = outcome.label_numbers()[rows]
    splits = np.array(outcome.ties.splits)[rows]
    best_first_class = votes["best_by_train"][rows]
    best = task["successors"][best_first_class]
    disputed = [dispute.label for dispute in disagreements(labels, splits, best)]
    return _class_names(outcome, rows[np.isin(labels, disputed)])


def _random_share(train: np.ndarray, labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    no_scores = np.zeros(len(train))
    draw = kept("random", no_scores, labels[train], 1 - share, stream(seed, "random share"))
    return np.sort(train[draw])


def main(
    curation: Curation,
    task: Path,
    features: Path,
    support: Path,
    shares: list[float],
    seeds: int,
    output: Path,
    machine: Machine,
    split: Path | None = None,
) -> None:
    """Store the variants. `support` holds the votes, and `split` is given if we drew one.

    Each of `shares` gives one pruned variant, and a random one with `seeds` draws.
    """
    outcome = Outcome(curation)
    parts = parts_of(outcome, split)
    raw = files.load_all(task)
    labels = outcome.label_numbers()
    train = outcome.remaining(parts.train.tolist())
    if len(np.unique(labels[train])) < 2:
        raise UserError("Fewer than two classes are left among the training images.")

    # A held-out row leaks if it has a copy or a member of its group among the raw training rows.
    # It is left out, as it would inflate the raw variant's accuracy.
    held_out = parts.held_out.tolist()
    leaking = outcome.ties.matches({*parts.train.tolist(), *held_out}, later=False)
    unseen = np.array([row for row in held_out if row not in leaking], int)
    votes = files.load_all(support)
    test, aside = _judges(outcome, unseen, raw, votes)
    if len(test) < 2:
        raise UserError(
            f"Of {len(held_out):,} held-out images, {len(leaking):,} have a copy or a member of "
            f"their group in training, and {len(test)} remain to judge by. Give another split."
        )

    variants = {"raw/0": raw["train"], "curated/0": train}
    staying = rows_that_stay(outcome, features, train, shares, machine) if shares else []
    for share, rows in zip(shares, staying, strict=True):
        variants[f"keep-{share:g}/0"] = rows
        for seed in range(seeds):
            variants[f"random-{share:g}/{seed}"] = _random_share(train, labels, share, seed)

    untrained = test[~np.isin(labels[test], labels[train])]
    as_curated = np.concatenate([train, outcome.remaining(unseen.tolist())])
    is_relabelled = labels != raw["targets"]
    counts = Counts(
        part=parts.name,
        test=len(test),
        aside=len(aside),
        leaking=len(leaking),
        train=len(raw["train"]),
        relabelled=int(is_relabelled[train].sum()),
        removed=len(np.setdiff1d(raw["train"], train)),
        decisions=len(outcome.decided) + len(outcome.ties.verdicts),
        changed_classes=files.load_record(task)["changed"],
        untrained_classes=_class_names(outcome, untrained),
        disputed_classes=_disputed_classes(outcome, as_curated, raw, votes),
    )
    judged = np.concatenate([test, aside])
    arrays = {
        "judged": judged,
        "truth": np.concatenate([labels[test], raw["targets"][aside]]),
        "targets": labels,
        "groups": groups_of(curation.data, curation.copies)[judged],
    }
    arrays |= {f"train/{name}": rows for name, rows in variants.items()}
    files.save(output, arrays, {"counts": asdict(counts)})
