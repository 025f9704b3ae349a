"""Write evaluation.csv and evaluation.html: each variant's accuracy and gains, and the answer.

A *variant* is one training set: `raw`, `curated`, the curated one pruned (`keep-0.5`), or a random
share of it (`random-0.5`). A *draw* is one repeat of a variant, with another seed or another random
share. All were tested on the same held-out rows, so gains are paired by image.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.difficulty.held_out import check_finished
from learnorder.own.evaluate.answer import answer
from learnorder.own.evaluate.counts import Counts
from learnorder.reporting import page
from learnorder.reporting.tables import with_intervals, write_table
from learnorder.reporting.text import naming
from learnorder.stats.intervals import Interval, paired_accuracy

GAIN = ["gain", "ci_low", "ci_high"]
VS_CURATED = ["vs_curated", "vs_curated_low", "vs_curated_high"]
VS_RANDOM = ["vs_random", "vs_random_low", "vs_random_high"]
COLUMNS = ["variant", "images", "accuracy", *GAIN, *VS_CURATED, *VS_RANDOM]


class Result(NamedTuple):
    """A row of the table. A gain is None where the comparison does not apply."""

    variant: str
    images: int
    accuracy: float
    over_raw: Interval | None
    over_curated: Interval | None
    over_random: Interval | None  # The gain over a random subset of the same size.

    def cells(self) -> list[object]:
        cells: list[object] = [self.variant, self.images, self.accuracy]
        for gain in (self.over_raw, self.over_curated, self.over_random):
            cells.extend(gain or Interval())  # A value and its two ends, or three NaNs.
        return cells


class Comparison:
    """Compares the variants by which held-out rows they got right. Results are in percent."""

    def __init__(self, predicted: files.Arrays, variants: files.Arrays, counts: Counts) -> None:
        draws = defaultdict(list)
        for key, classes in predicted.items():
            variant, _ = key.split("/")
            draws[variant].append(classes == variants["truth"])
        # For each variant, a (draws, rows) array with 1 where it was right. The last rows are set
        # aside, as the user changed them at our suggestion, which could favour the cleaned data.
        # `with_aside` includes them, and `right` does not.
        self.with_aside = {variant: np.array(each, float) for variant, each in draws.items()}
        self.right = {variant: each[:, : counts.test] for variant, each in self.with_aside.items()}
        self.groups = variants["groups"][: counts.test]  # Copies are not independent evidence.
        self.is_cleaned = counts.cleaned > 0

    def accuracy(self, variant: str) -> float:
        return 100 * self.right[variant].mean()

    def gain(self, variant: str, base: str) -> Interval:
        """Return the gain in accuracy of `variant` over `base`, with its 95% interval."""
        if (variant, base) == ("curated", "raw") and not self.is_cleaned:  # They are the same set.
            return Interval(0.0, 0.0, 0.0)
        found = paired_accuracy(self.right[variant], self.right[base], self.groups)
        return found.map(lambda share: 100 * share)

    def gain_with_aside(self) -> float:
        """Return the gain of cleaning if the rows that are set aside count too."""
        return 100 * (self.with_aside["curated"].mean() - self.with_aside["raw"].mean())

    def seed_share(self) -> float:
        """Return the share by which the gain's interval would narrow if all seeds agreed."""
        curated = self.right["curated"]
        raw = self.right["raw"]
        whole = paired_accuracy(curated, raw, self.groups)
        curated_mean = curated.mean(0, keepdims=True)
        raw_mean = raw.mean(0, keepdims=True)
        narrow = paired_accuracy(curated_mean, raw_mean, self.groups)
        return 1 - (narrow.high - narrow.low) / (whole.high - whole.low)

    def result(self, variant: str, images: int) -> Result:
        over_raw = None
        over_curated = None
        over_random = None
        if variant != "raw":
            over_raw = self.gain(variant, "raw")
        if variant not in ("raw", "curated"):
            over_curated = self.gain(variant, "curated")
        if variant.startswith("keep"):
            over_random = self.gain(variant, variant.replace("keep", "random"))
        return Result(variant, images, self.accuracy(variant), over_raw, over_curated, over_random)


def _predictions(probe: Path | None, runs: dict[str, Path]) -> files.Arrays:
    """Return the predicted class of each held-out row, under the key `<variant>/<draw>`."""
    predicted = files.load_all(probe) if probe else {}
    for key, run in runs.items():
        check_finished(run, "difficulty")  # These runs use that section's recipe.
        predicted[key] = files.load(run, "final/test/top5")[:, 0]  # The likeliest class.
    return predicted


def main(
    variants: Path,
    runs: dict[str, Path],
    about: dict[str, str],
    name: str,
    table: Path,
    output: Path,
    probe: Path | None = None,
) -> None:
    """Write the table and the page.

    Args:
        variants: The stored rows of each variant, and the held-out rows with their true labels.
        runs: The trained networks, by `<variant>/<seed>`. It is empty if there is a `probe`.
        about: Names the probe's `model`, or else the `network`.
        name: The input's name, for the page's title.
        table: Where evaluation.csv goes.
        output: Where evaluation.html goes.
        probe: The stored predictions of the logistic regressions.
    """
    stored = files.load_all(variants)
    counts = Counts(**files.load_record(variants)["counts"])
    comparison = Comparison(_predictions(probe, runs), stored, counts)
    results = []
    for variant in comparison.right:
        images = len(stored[f"train/{variant}/0"])
        results.append(comparison.result(variant, images))
    gain = comparison.gain("curated", "raw")
    said = answer(gain, comparison.gain_with_aside(), counts, comparison.seed_share())

    frame = pd.DataFrame([result.cells() for result in results], columns=COLUMNS)
    shown = with_intervals(frame, digits=1)
    shown["accuracy"] = frame["accuracy"].map("{:.1f}".format)
    frame.loc[frame["variant"] == "raw", GAIN] = 0.0  # `shown` leaves these cells out.
    caption = f"Accuracy in percent on {counts.test:,} held-out images, and the gain over raw."
    write_table(table, frame, f"{said} {caption}", shown)

    page.render(
        "own/evaluate/table.html.j2",
        output,
        name=name,
        answer=said,
        about=about,
        counts=counts,
        notes=[
            *naming("Disputed between the splits", counts.disputed_classes),
            *naming("Changed as a whole, for raw too", counts.changed_classes),
            *naming("Without a training image", counts.untrained_classes),
        ],
        results=results,
    )
