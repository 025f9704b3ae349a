"""Figures 1 to 5 of the ordering paper.

They are drawn from the study's CSV files alone. Widths are in inches: `style.room()` is the
figure's, which a user's style sheet may change, and `style.label` wraps a text to fit.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from learnorder.reporting import figure_files, names, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.style import Drawing
from learnorder.reporting.tables import read_csv
from learnorder.stats.classification import expected_missing

LABELS = {
    "acc5": "Accuracy@5 (%)",
    "acc1": "Accuracy@1 (%)",
    "ndcg5": "NDCG@5",
    "loss": "Test loss",
}
PAPERS_BATCHES = [5, 8, 10]  # The batches of an epoch, counted from 1, that Figure 5 shows.
CLASS_GROUPS = 10  # Figure 5 sums the classes into at most this many bars for each fold.
ROOM_FOR_COUNTS = 4.5  # Inches. In a narrower Figure 5, the numbers on the bars would overlap.
# Where each level of the grid's tree stands, as a share of the figure's width.
LEVELS = {"Network": 0.15, "Rate": 0.41, "Batch": 0.56, "Runs": 0.82}


@dataclass
class Results:
    """The study's tables of measurements."""

    metrics: pd.DataFrame  # A row for each run: its setting, fold and seed, and each of `LABELS`.
    folds: pd.DataFrame  # The `row` of the data set at each of a fold's first positions.
    # For the first batches of two folds: each label's `count`, and its `share` of all rows.
    batches: pd.DataFrame


class Point(NamedTuple):
    x: float
    y: float


def shuffles(results: Results) -> Drawing:
    """Draw Figure 1: which rows of the data set each fold begins with."""
    figure = style.canvas(2.3)
    axes = figure.subplots()
    rows = results.folds.pivot(index="fold", columns="position", values="row")
    mesh = axes.pcolormesh(rows.columns, rows.index, rows, ec="white", lw=0.5)
    axes.set(xlabel="Position in the epoch", ylabel="Fold", yticks=rows.index)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label="Row of the data set", pad=0.02)
    note = f"The first {rows.shape[1]} examples of each fold. All folds hold the same rows."
    return Drawing(figure, "How the folds shuffle the data.", note)


def _node(axes: Axes, point: Point, text: str, colour: str, parent: Point | None = None) -> None:
    """Draw a box of the tree, and the line from its parent."""
    if parent:
        middle = (parent.x + point.x) / 2
        across = [parent.x, middle, middle, point.x]
        down = [parent.y, parent.y, point.y, point.y]
        axes.plot(across, down, color=style.GREY, linewidth=0.8)
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": colour}
    axes.text(point.x, point.y, text, ha="center", va="center", bbox=box)


def grid(results: Results) -> Drawing:
    """Draw Figure 2: the grid of settings as a tree, with a line for each setting."""
    leaves = results.metrics.groupby(["model", "lr", "batch_size"], sort=False).agg(
        folds=("fold", "nunique"), seeds=("seed", "nunique"), runs=("fold", "size")
    )
    leaves = leaves.reset_index()
    leaves["y"] = range(len(leaves))
    box_width = 0.25 * style.room()
    models = {name: style.label(names.network(name), box_width) for name in leaves["model"]}
    counts = [
        style.label(f"{leaf.runs}: {leaf.folds} folds × {leaf.seeds} seeds", box_width)
        for leaf in leaves.itertuples()
    ]
    lines = max(text.count("\n") + 1 for text in [*models.values(), *counts])
    figure = style.canvas(0.5 + (0.15 + 0.12 * lines) * len(leaves))
    axes = figure.subplots()

    for place, (model, family) in enumerate(leaves.groupby("model", sort=False)):
        colour = style.colour(place)
        root = Point(LEVELS["Network"], family["y"].mean())
        _node(axes, root, models[model], colour)
        for rate, branch in family.groupby("lr", sort=False):
            fork = Point(LEVELS["Rate"], branch["y"].mean())
            _node(axes, fork, f"{rate:g}", colour, root)
            for leaf in branch.itertuples():
                twig = Point(LEVELS["Batch"], leaf.y)
                _node(axes, twig, str(leaf.batch_size), colour, fork)
                _node(axes, Point(LEVELS["Runs"], leaf.y), counts[leaf.y], colour, twig)
    for heading, x in LEVELS.items():
        axes.text(x, -1, heading, ha="center", va="center", weight="bold")
    axes.set(xlim=(0, 1), ylim=(len(leaves) - 0.4, -1.4))
    axes.set_axis_off()
    subject = "The grid of networks, learning rates and batch sizes."
    return Drawing(figure, subject, f"{leaves['runs'].sum()} runs in all.")


def _boxes(axes: Axes, runs: pd.DataFrame, metric: str) -> None:
    """Draw a box for each seed and batch size."""
    seeds = sorted(runs["seed"].unique())
    sizes = runs["batch_size"].unique()
    width = 0.8 / len(sizes)
    unit = 100 if metric in ("acc1", "acc5") else 1
    for place, size in enumerate(sizes):
        runs_of_size = runs[runs["batch_size"] == size]
        values = unit * runs_of_size[metric]
        colour = style.colour(place)
        axes.boxplot(
            [values[runs_of_size["seed"] == seed].dropna().to_numpy() for seed in seeds],
            positions=np.arange(len(seeds)) + (place + 0.5) * width - 0.4,
            widths=0.8 * width,
            patch_artist=True,
            showcaps=False,
            manage_ticks=False,
            boxprops={"facecolor": colour, "edgecolor": "none", "alpha": 0.75},
            whiskerprops={"color": colour, "linewidth": 0.8},
            medianprops={"color": "black", "linewidth": 0.8},
            flierprops={"markersize": 2, "markeredgecolor": colour},
            label=f"Batch size {size}",
        )
    axes.set_xticks(range(len(seeds)), map(str, seeds))
    axes.set(xlabel="Seed", ylabel=LABELS[metric], xlim=(-0.7, len(seeds) - 0.3))
    axes.grid(True, axis="y")


def _spreads(metrics: pd.DataFrame) -> Drawing:
    """Draw a block of panels for each network and rate, with a panel for each metric."""
    blocks = metrics.groupby(["model", "lr"], sort=False)
    across = style.side_by_side(len(LABELS), least_width=1.4)
    down = math.ceil(len(LABELS) / across)
    figure = style.canvas(blocks.ngroups * (0.3 + 1.6 * down))
    parts = figure.subfigures(blocks.ngroups, squeeze=False).flat
    for part, ((model, rate), runs) in zip(parts, blocks, strict=True):
        part.suptitle(style.label(f"{names.network(model)}, rate {rate:g}"), size="medium")
        panels = part.subplots(down, across, squeeze=False).flat
        for axes, metric in zip(panels, LABELS, strict=True):
            _boxes(axes, runs, metric)
    style.legend(figure)
    networks = " and ".join(map(names.network, metrics["model"].unique()))
    subject = f"The results of {networks} over folds, for each seed."
    note = "Each box spans the quartiles over folds, with the median in black."
    return Drawing(figure, subject, note)


def first_network(results: Results) -> Drawing:
    """Draw Figure 3: how the first network's results spread over the folds."""
    models = results.metrics["model"]
    return _spreads(results.metrics[models == models.iloc[0]])


def other_networks(results: Results) -> Drawing:
    """Draw Figure 4: how the other networks' results spread over the folds."""
    models = results.metrics["model"]
    if models.nunique() > 1:
        return _spreads(results.metrics[models != models.iloc[0]])
    figure = style.empty_figure("Only one network was run.")
    return Drawing(figure, "The results of a second network over folds, for each seed.")


def _batch_size(counts: pd.DataFrame) -> int:
    """Return the size of the batches. Each row of `counts` has one batch's count of each class."""
    return counts.iloc[0].sum()


def _classes_in_batch(axes: Axes, counts: pd.DataFrame, shares: np.ndarray) -> None:
    """Draw one batch's class counts in each fold. `counts` is folds x classes."""
    # Neighbouring classes are summed in groups. Group i is from edges[i] up to edges[i + 1].
    edges = np.unique(np.linspace(0, len(shares), CLASS_GROUPS + 1).round().astype(int))
    spans = edges - 0.5  # A class's bars are centred on its number.
    widths = 0.42 * np.diff(edges)
    for side, fold_counts in enumerate(counts.to_numpy()):
        heights = np.add.reduceat(fold_counts, edges[:-1])
        starts = spans[:-1] + (0.19 + side) * widths
        axes.bar(starts, heights, widths, align="edge", color=style.colour(side))
    expected = _batch_size(counts) * np.add.reduceat(shares, edges[:-1])
    axes.stairs(expected, spans, baseline=None, **style.BASELINE)
    axes.set_xlabel("Class" if len(shares) <= CLASS_GROUPS else "Class, grouped")
    axes.locator_params(integer=True, nbins="auto")


def _missing_classes(axes: Axes, counts: pd.DataFrame, shares: np.ndarray) -> None:
    """Draw, for each batch, how many classes one fold has and the other lacks."""
    first, second = counts.index.unique("fold")
    for side, (fold, other) in enumerate([(first, second), (second, first)]):
        is_only_here = (counts.loc[fold] > 0) & (counts.loc[other] == 0)
        only = is_only_here.sum(axis="columns")
        places = only.index + 0.4 * side - 0.2
        bars = axes.bar(places, only, 0.4, color=style.colour(side), label=f"Fold {fold}")
        if style.room() >= ROOM_FOR_COUNTS:
            axes.bar_label(bars, size="small", padding=1, bbox={"fc": "white", "lw": 0, "pad": 0})
    chance = expected_missing(shares, _batch_size(counts))
    axes.axhline(chance, label="Chance", **style.BASELINE)
    axes.set(xlabel="Batch", xticks=counts.index.unique("batch"), ylabel="Classes")
    _, top = axes.get_ylim()
    axes.set_ylim(0, max(1.1 * top, 1))
    axes.locator_params("y", integer=True)
    axes.set_title(style.label("Classes that one fold's batch has and the other's lacks"))


def class_counts(results: Results) -> Drawing:
    """Draw Figure 5: the classes in three batches, and below it the classes that batches lack."""
    table = results.batches
    counts = table.pivot(index=["fold", "batch"], columns="label", values="count")
    shares = table.groupby("label")["share"].first().to_numpy()
    batches = list(table["batch"].unique())
    shown = PAPERS_BATCHES
    if PAPERS_BATCHES[-1] not in batches:  # An epoch has too few batches, so show its last ones.
        shown = batches[-len(PAPERS_BATCHES) :]

    figure = style.canvas(3.6)
    layout = figure.add_gridspec(2, len(shown))
    for place, batch in enumerate(shown):
        axes = figure.add_subplot(layout[0, place])
        _classes_in_batch(axes, counts.xs(batch, level="batch"), shares)
        axes.set_title(f"Batch {batch}")
    style.name_y_axis(figure, "Images")
    _missing_classes(figure.add_subplot(layout[1, :]), counts, shares)
    style.legend(figure)
    subject = "The classes in some batches of two folds, beside chance."
    return Drawing(figure, subject, f"Batches of {_batch_size(counts)}.")


FIGURES: dict[int, Callable[[Results], Drawing]] = {
    1: shuffles,
    2: grid,
    3: first_network,
    4: other_networks,
    5: class_counts,
}


def main(
    number: int,
    metrics: Path,
    folds: Path,
    batches: Path,
    provenance: Path,
    png: Path,
    pdf: Path,
    caption: Path,
    style_sheet: str = "",
) -> None:
    """Draw and save the figure that has this number in the paper."""
    about, runs = origin.read(provenance)
    results = Results(read_csv(metrics), read_csv(folds), read_csv(batches))
    with style.applied(style_sheet):
        drawing = FIGURES[number](results)
        note = origin.scope(about)
        if number in (3, 4):  # Only these show the runs' results.
            note += origin.divergence(runs)
        figure_files.save(drawing.noting(note), png, pdf, caption)
