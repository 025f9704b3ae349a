"""Each variant's accuracy and gain, and the answer in a sentence: as a table, and as a page."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.difficulty.held_out import check_finished
from learnorder.reporting import page
from learnorder.reporting.tables import with_intervals, write_table
from learnorder.stats.intervals import Interval, paired_accuracy

NEGLIGIBLE = 0.5  # Points of accuracy.
COLUMNS = ["variant", "images", "accuracy", "gain", "ci_low", "ci_high"]
COLUMNS += [f"vs_{name}{end}" for name in ("curated", "random") for end in ("", "_low", "_high")]


def _points(gain: Interval) -> str:
    return f"{gain.value:+.1f} points (95% interval: {gain.low:+.1f} to {gain.high:+.1f})"


def answer(gain: Interval, with_aside: float, is_changed: bool) -> str:
    """`with_aside` is the gain if the images that were set aside count, with their first labels."""
    if not is_changed:
        return "No cleaning to judge yet: no training image is relabelled, dropped or leaked."
    change = f"changes the accuracy by {_points(gain)}"
    if gain.low > 0 and with_aside > 0:
        return f"Yes, cleaning helped: it {change}."
    if gain.low > 0:
        return (
            f"This test cannot tell whether cleaning helped. It {change}, but by {with_aside:+.1f} "
            "if the test images that you changed at our suggestion keep their first labels."
        )
    if gain.high < NEGLIGIBLE:
        return f"No, cleaning {'hurt' if gain.high < 0 else 'did not help'}: it {change}."
    return f"This test cannot tell whether cleaning helped: it {change}."


def main(
    variants: Path,
    runs: dict[str, Path],
    about: dict[str, Any],
    name: str,
    table: Path,
    output: Path,
    probe: Path | None = None,
) -> None:
    stored, counts = files.load_all(variants), files.load_record(variants)
    predicted = files.load_all(probe) if probe else {}
    for key, run in runs.items():
        check_finished(run, "difficulty")
        predicted[key] = files.load(run, "final/test/top5")[:, 0]
    draws = defaultdict(list)
    for key, classes in predicted.items():
        draws[key.partition("/")[0]].append(classes == stored["truth"])
    right, test = {key: np.array(each, float) for key, each in draws.items()}, slice(counts["test"])
    is_changed = counts["relabelled"] + counts["removed"] > 0

    def gain(variant: str, base: str) -> Interval:
        if variant == base or base not in right:
            return Interval()
        if {variant, base} == {"raw", "curated"} and not is_changed:
            return Interval(0.0, 0.0, 0.0)
        pair = right[variant][:, test], right[base][:, test]
        return paired_accuracy(*pair, stored["groups"][test]).map(lambda share: 100 * share)

    rows = []
    for key, each in right.items():
        bases = "raw", "curated" if "-" in key else "", key.replace("keep", "random")
        gains = (end for base in bases for end in gain(key, base))
        rows.append([key, len(stored[f"train/{key}/0"]), 100 * each[:, test].mean(), *gains])
    frame, with_aside = (
        pd.DataFrame(rows, columns=COLUMNS),
        right["curated"].mean() - right["raw"].mean(),
    )
    shown = with_intervals(frame, digits=1).assign(accuracy=frame["accuracy"].map("{:.1f}".format))
    frame.loc[frame["variant"] == "raw", COLUMNS[3:6]] = 0.0
    said = answer(gain("curated", "raw"), 100 * with_aside, is_changed)
    caption = f"Accuracy in percent on {counts['test']:,} held-out images, and the gain over raw."
    write_table(table, frame, f"{said} {caption}", shown)
    values = {"name": name, "said": said, "about": about, "counts": counts}
    page.render("own/evaluate/table.html.j2", output, **values, rows=frame.to_dict("records"))
