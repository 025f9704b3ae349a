"""Write order_effect.html, which says in plain words what order and seed do to the result."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from learnorder.core import files
from learnorder.core.progress import log
from learnorder.own import warnings
from learnorder.own.ingest.rows import Joined
from learnorder.own.order_effect.about import About
from learnorder.own.order_effect.answer import answer, findings
from learnorder.own.order_effect.table import read_effects
from learnorder.reporting import page, provenance, style
from learnorder.reporting.tables import read_csv
from learnorder.training.schedule import batches, fitted


def main(
    listing: Path,
    data: Path,
    split: Path,
    runs: list[provenance.Entry],
    about: About,
    metrics: Path,
    table: Path,
    name: str,
    output: Path,
) -> None:
    """Write the page.

    Args:
        listing: The user's files.
        data: Their prepared images.
        split: The rows that were trained and tested on.
        runs: The stored runs, which are read only for the devices that they ran on.
        about: The settings of those runs.
        metrics: Each run's kind of `order`, its `fold` (which order), `seed` and accuracy `acc1`.
        table: order_effect.csv, with the estimated effects.
        name: The input's name, for the title.
        output: Where the page goes.
    """
    joined = Joined(listing, data)
    parts = files.load_all(split)
    measured = read_csv(metrics)
    effects = read_effects(table)
    # On a small set, the training shrinks the recipe's batches. The page gives the real size.
    about = replace(about, recipe=fitted(about.recipe, len(parts["train"])))
    steps = about.recipe.epochs * len(batches(len(parts["train"]), about.recipe.batch_size))

    notes = warnings.of_orders(joined, parts, measured, steps)
    warnings.log_all(notes)
    main_answer = answer(effects, measured, about.better_order, about.better_file)
    log.info("Does order matter? %s %s", main_answer.verdict, main_answer.reason)
    page.render(
        "own/order_effect/page.html.j2",
        output,
        name=name,
        about=about,
        steps=steps,
        train=len(parts["train"]),
        test=len(parts["test"]),
        given_split=files.load_record(split)["given"],
        effects=effects,
        answer=main_answer,
        classes=len(joined.names),
        span=_span(measured),
        findings=findings(effects, about.better_order),
        notes=notes,
        devices=_devices(runs),
        chart=_chart(measured),
        skipped=joined.skipped,
        skipped_file="orders/skipped.csv",
    )


def _span(measured: pd.DataFrame) -> tuple[float, float] | None:
    """Return the lowest and highest accuracy in a random order, or None if no such run finished."""
    accuracies = 100 * measured.loc[measured["order"] == "random", "acc1"].dropna()
    if accuracies.empty:
        return None
    return accuracies.min(), accuracies.max()


def _devices(runs: list[provenance.Entry]) -> list[str]:
    devices = set()
    for entry in runs:
        for machine in provenance.describe(entry).machines:
            devices.add(machine["device"])
    return sorted(devices)


def _chart(measured: pd.DataFrame) -> str:
    """Return a chart of every run's accuracy as a data URL, with a panel for each kind of order."""
    figure = style.canvas(2.8)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (kind, runs) in zip(panels, measured.groupby("order", sort=False), strict=True):
        accuracy = 100 * runs.pivot(index="fold", columns="seed", values="acc1")
        axes.plot(accuracy, color=style.COLOURS[5], linewidth=0.7, marker="o", markersize=2)
        axes.lines[0].set_label("One seed")
        axes.plot(accuracy.mean(axis=1), color=style.COLOURS[1], label="Mean over seeds")
        axes.set(title=f"{str(kind).capitalize()} orders", xlabel="Order")
        axes.locator_params("x", integer=True)
        axes.grid(True, axis="y")
    panels[0].set_ylabel("Held-out accuracy (%)")
    style.legend(figure)
    return page.picture(figure)
