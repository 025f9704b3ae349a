"""Figures 1 to 5 of the ordering paper."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

LABELS = {
    "acc5": "Accuracy@5 (%)",
    "acc1": "Accuracy@1 (%)",
    "ndcg5": "NDCG@5",
    "loss": "Test loss",
}
PAPERS_BATCHES = [5, 8, 10]


@dataclass
class Results:
    metrics: pd.DataFrame
    folds: pd.DataFrame
    batches: pd.DataFrame


def shuffles(results: Results) -> tuple[Figure, str]:
    figure = style.canvas(2.6)
    axes = figure.subplots()
    rows = results.folds.pivot(index="fold", columns="position", values="row")
    mesh = axes.pcolormesh(rows.columns, rows.index, rows, cmap="viridis", ec="white", lw=0.5)
    axes.set(xlabel="Position in the epoch", ylabel="Fold", yticks=rows.index)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label="Row of the data set", pad=0.02)
    return figure, f"The first {rows.shape[1]} examples of each fold. All folds hold the same rows."


def grid(results: Results) -> tuple[Figure, str]:
    leaves = results.metrics.groupby(["model", "lr", "batch_size"], sort=False).agg(
        folds=("fold", "nunique"), seeds=("seed", "nunique"), runs=("fold", "size")
    )
    leaves = leaves.reset_index().reset_index(names="y")
    figure = style.canvas(0.9 + 0.27 * len(leaves))
    axes = figure.subplots()

    def node(
        x: float, y: float, text: str, colour: str, parent: tuple[float, float] | None
    ) -> None:
        if parent:
            middle = (parent[0] + x) / 2
            axes.plot(
                [parent[0], middle, middle, x], [parent[1]] * 2 + [y] * 2, c=style.GREY, lw=0.8
            )
        box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": colour}
        axes.text(x, y, text, ha="center", va="center", bbox=box)

    for place, (model, family) in enumerate(leaves.groupby("model", sort=False)):
        colour, root = style.COLOURS[place % len(style.COLOURS)], (0, family["y"].mean())
        node(*root, str(model), colour, None)
        for lr, branch in family.groupby("lr", sort=False):
            fork = (1, branch["y"].mean())
            node(*fork, f"{lr:g}", colour, root)
            for leaf in branch.itertuples():
                node(2, leaf.y, str(leaf.batch_size), colour, fork)
                runs = f"{leaf.runs}: {leaf.folds} folds × {leaf.seeds} seeds"
                node(3, leaf.y, runs, colour, (2, leaf.y))
    for x, heading in enumerate(["Network", "Learning rate", "Batch size", "Runs"]):
        axes.text(x, -1, heading, ha="center", va="center", weight="bold")
    axes.set(xlim=(-0.45, 3.55), ylim=(len(leaves) - 0.4, -1.4))
    axes.set_axis_off()
    return figure, f"{leaves['runs'].sum()} runs in all."


def _boxes(axes: Axes, runs: pd.DataFrame, metric: str) -> None:
    seeds, sizes = sorted(runs["seed"].unique()), runs["batch_size"].unique()
    width = 0.8 / len(sizes)
    for place, size in enumerate(sizes):
        values = runs.loc[runs["batch_size"] == size, metric] * (100 if "acc" in metric else 1)
        colour = style.COLOURS[place % len(style.COLOURS)]
        axes.boxplot(
            [values[runs["seed"] == seed].dropna() for seed in seeds],
            positions=np.arange(len(seeds)) + (place + 0.5) * width - 0.4,
            widths=0.8 * width,
            patch_artist=True,
            showcaps=False,
            boxprops={"facecolor": colour, "edgecolor": "none", "alpha": 0.75},
            whiskerprops={"color": colour, "linewidth": 0.8},
            medianprops={"color": "black", "linewidth": 0.8},
            flierprops={"markersize": 2, "markeredgecolor": colour},
            label=f"Batch size {size}",
        )
    axes.set_xticks(range(len(seeds)), map(str, seeds))
    axes.set(xlabel="Seed", ylabel=LABELS[metric])
    axes.grid(axis="y")


def spreads(place: int, results: Results) -> tuple[Figure, str]:
    """Figure 3 shows the first network, and Figure 4 the others."""
    first = results.metrics["model"] == results.metrics["model"].iloc[0]
    groups = results.metrics[first == (place == 0)].groupby(["model", "lr"], sort=False)
    figure = style.canvas(0.6 + 1.9 * max(groups.ngroups, 1))
    if not groups.ngroups:
        style.message(figure.subplots(), "Only one network was run.")
        return figure, ""
    rows = figure.subplots(groups.ngroups, len(LABELS), squeeze=False)
    for panels, ((model, lr), runs) in zip(rows, groups, strict=True):
        for axes, metric in zip(panels, LABELS, strict=True):
            _boxes(axes, runs, metric)
        panels[0].set_title(f"{model}, rate {lr:g}", loc="left", weight="bold")
    style.legend(figure)
    return figure, "Each box spans the quartiles over folds, with the median in black."


def expected_missing(shares: np.ndarray, batch_size: int) -> float:
    """How many classes chance puts in one random batch and not in another."""
    absent = (1 - shares) ** batch_size
    return float((absent * (1 - absent)).sum())


def class_counts(results: Results) -> tuple[Figure, str]:
    table = results.batches
    counts = table.pivot(index=["fold", "batch"], columns="label", values="count")
    folds, batches = list(table["fold"].unique()), list(table["batch"].unique())
    shown = PAPERS_BATCHES if PAPERS_BATCHES[-1] in batches else batches[-3:]
    size, shares = counts.iloc[0].sum(), table.groupby("label")["share"].first().to_numpy()
    figure = style.canvas(4)
    layout: Any = [shown, ["missing"] * len(shown)]
    panels: dict[Any, Axes] = figure.subplot_mosaic(layout)
    edges = np.unique(np.linspace(0, len(shares), 11).round().astype(int))
    spans = edges - 0.5  # A class's bars are centred on its number.
    for side, (fold, other) in enumerate([folds, folds[::-1]]):
        look: dict[str, Any] = {"color": style.COLOURS[side], "label": f"Fold {fold}"}
        for batch in shown:
            heights = np.add.reduceat(counts.loc[fold, batch].to_numpy(), edges[:-1])
            width = 0.42 * np.diff(edges)
            panels[batch].bar(
                spans[:-1] + (0.19 + side) * width, heights, width, align="edge", **look
            )
        only = ((counts.loc[fold] > 0) & (counts.loc[other] == 0)).sum(axis=1)
        bars = panels["missing"].bar(only.index + 0.36 * side - 0.18, only, 0.36, **look)
        panels["missing"].bar_label(
            bars, size=6.5, padding=1, bbox={"fc": "white", "lw": 0, "pad": 0}
        )
    for batch in shown:
        even = size * np.add.reduceat(shares, edges[:-1])
        panels[batch].stairs(even, spans, baseline=None, **style.BASELINE)
        group = "Class" if len(edges) > len(shares) else "Class, in ten groups"
        panels[batch].set(title=f"Batch {batch}", xlabel=group, ylabel="Images")
        panels[batch].locator_params(integer=True)
    panels["missing"].axhline(expected_missing(shares, size), label="Chance", **style.BASELINE)
    panels["missing"].set(xlabel="Batch", xticks=batches, ylabel="Classes")
    panels["missing"].set_ylim(0, max(1.1 * panels["missing"].get_ylim()[1], 1))
    panels["missing"].locator_params("y", integer=True)
    panels["missing"].set_title("Classes that one fold's batch has and the other's lacks")
    style.legend(figure)
    return figure, f"Batches of {size}."


FIGURES: dict[int, Callable[[Results], tuple[Figure, str]]] = {
    1: shuffles,
    2: grid,
    3: partial(spreads, 0),
    4: partial(spreads, 1),
    5: class_counts,
}


def main(
    number: int, metrics: Path, folds: Path, batches: Path, provenance: Path, png: Path, pdf: Path
) -> None:
    about, runs = origin.read(provenance)
    figure, note = FIGURES[number](Results(*map(read_csv, (metrics, folds, batches))))
    note += origin.divergence(runs) if number in (3, 4) else ""
    style.save(figure, f"{origin.scope(about)} {note}", png, pdf)
