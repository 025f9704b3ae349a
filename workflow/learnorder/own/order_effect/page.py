"""One page that says in plain words what order and seed do to the result."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnorder.core import files
from learnorder.own import warnings
from learnorder.own.ingest.rows import Joined
from learnorder.reporting import page, provenance, style
from learnorder.reporting.tables import read_csv
from learnorder.stats.intervals import Interval
from learnorder.training.schedule import batches


def findings(found: dict[str, Interval], better: str) -> dict[str, str]:
    """Each question's answer. It says yes or no only where the interval does."""
    order, seed, gain = found["order_sd"], found["seed_sd"], found["better_order_gain"]
    if np.isnan(order.low):
        return {"order": "Too few runs finished to tell."}
    if not order.value:
        return {
            "order": "Under each seed, every order gave the same accuracy.",
            "seed": _seed(seed, order),
            "better": _better(gain, better),
        }
    return {
        "order": f"Changing nothing but the order moves the accuracy by {_points(order)}.",
        "seed": _seed(seed, order),
        "carried": _carried(found["carried_share"]),
        "better": _better(gain, better),
    }


def _points(found: Interval) -> str:
    return f"{found.value:.2f} points (95% interval: {found.low:.2f} to {found.high:.2f})"


def _seed(seed: Interval, order: Interval) -> str:
    if not seed.high:
        return "No effect of the seed shows, apart from what it does together with the order."
    if seed.low > order.high:
        which = "The seed matters more than the order."
    elif seed.high < order.low:
        which = "The order matters more than the seed."
    else:
        which = "These runs cannot tell whether the order or the seed matters more."
    return f"Averaged over orders, the seed moves it by {_points(seed)}. {which}"


def _carried(share: Interval) -> str:
    if np.isnan(share.value):
        return "All of it: the orders differ in exactly the same way under every seed."
    if share.low > 0.5:
        meaning = "A good order mostly stays good under another seed, so it is worth keeping."
    elif share.low > 0:
        meaning = "A good order keeps some of its lead under another seed."
    elif share.high < 0.25:
        meaning = "An order that is good for one seed says little about the next."
    else:
        meaning = "These runs do not show that a good order stays good under another seed."
    size = f"{share.value:.0%} of the variance from order ({share.low:.0%} to {share.high:.0%})"
    return f"{size} carries across seeds. {meaning}"


def _better(gain: Interval, better: str) -> str:
    if np.isnan(gain.low):
        return "Too few runs finished to tell."
    if gain.low > 0:
        return f"Yes. Over a random order, '{better}' gains {_points(gain)}."
    if gain.high < 0:
        loss = Interval(-gain.value, -gain.high, -gain.low)
        return f"No, it hurts. Against a random order, '{better}' loses {_points(loss)}."
    if gain.low == gain.high:
        return f"No: '{better}' gave the same accuracy as the random orders."
    return f"Not measurably. With '{better}', accuracy minus a random order's is {_points(gain)}."


def _chart(runs: pd.DataFrame) -> str:
    figure = style.canvas(2.8)
    for axes, (kind, arm) in zip(
        figure.subplots(1, 2, sharey=True), runs.groupby("order", sort=False), strict=True
    ):
        accuracy = 100 * arm.pivot(index="fold", columns="seed", values="acc1")
        axes.plot(accuracy, color=style.COLOURS[5], linewidth=0.7, marker="o", markersize=2)
        axes.lines[0].set_label("One seed")
        axes.plot(accuracy.mean(axis=1), color=style.COLOURS[1], label="Mean over seeds")
        axes.set(title=f"{str(kind).capitalize()} orders", xlabel="Order")
        axes.locator_params("x", integer=True)
        axes.grid(True, axis="y")
    figure.axes[0].set_ylabel("Held-out accuracy (%)")
    style.legend(figure)
    return page.picture(figure)


def main(
    listing: Path,
    data: Path,
    split: Path,
    runs: list[provenance.Entry],
    about: dict[str, Any],
    metrics: Path,
    table: Path,
    name: str,
    output: Path,
) -> None:
    joined, parts, measured = Joined(listing, data), files.load_all(split), read_csv(metrics)
    found = {row[0]: Interval(*row[1:]) for row in read_csv(table).itertuples(index=False)}
    recipe = about["recipe"]
    steps = recipe["epochs"] * len(batches(len(parts["train"]), recipe["batch_size"]))
    random = 100 * measured.loc[measured["order"] == "random", "acc1"]
    records = [provenance.describe(entry) for entry in runs]
    warnings.log_all(notes := warnings.of_orders(joined, parts, measured, found["accuracy"], steps))
    page.render(
        "own/order_effect/page.html.j2",
        output,
        name=name,
        about=about,
        steps=steps,
        train=len(parts["train"]),
        test=len(parts["test"]),
        given=files.load_record(split)["given"],
        found=found,
        span=(random.min(), random.max()) if random.count() else None,
        answers=findings(found, about["better_order"]),
        notes=notes,
        machines=sorted({machine["device"] for run in records for machine in run["machines"]}),
        chart=_chart(measured),
        skipped=joined.skipped,
        skipped_file="orders/skipped.csv",
    )
