"""Figures 1 to 4 of the cscore paper.

They are drawn from the study's CSV files alone. In those, the column `setting` names the method:
"bpr" (the pairwise ranking loss), "regression", a number of bins such as "bins-5", or a user's.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from learnorder.reporting import figure_files, names, style
from learnorder.reporting import provenance as origin
from learnorder.reporting.style import Drawing
from learnorder.reporting.tables import read_csv
from learnorder.studies.report.published import cscore_result

SPREAD = "Lines are means over seeds on a fixed sample; bands and bars are one standard deviation."
PUBLISHED = "A star is the approximate value in the paper's text, after the paper's own training."
PAIRS_BY_CHANCE = 0.5
PANEL_WIDTH = 2.4  # Inches, at least.


@dataclass
class Results:
    """The study's tables of measurements."""

    # Each test set's title, by its name. The first is the held-out part of the training data set.
    datasets: dict[str, str]
    metrics: pd.DataFrame  # The final `value` for each method, seed, test set and metric.
    curves: pd.DataFrame  # The same by `epoch`, on a fixed sample of each test set.
    baselines: pd.DataFrame  # What a predictor that never sees the images would reach.
    # The `count` of true C-scores in each bin, which starts at `low`. `sample` is true if only a
    # sample of the data set was counted.
    histograms: pd.DataFrame

    @property
    def source(self) -> str:
        """The data set that was trained on."""
        return next(iter(self.datasets))

    @property
    def methods(self) -> list[str]:
        return list(self.metrics["setting"].unique())

    def title(self, dataset: str) -> str:
        role = "held-out rows" if dataset == self.source else "unseen task"
        return f"{self.datasets[dataset]} ({role})"

    def baseline(self, name: str, **key_values: str) -> float:
        """Return a trivial baseline's mean value over the rows that match `key_values`."""
        return _where(self.baselines, baseline=name, **key_values)["value"].mean()

    def published(self, metric: str, method: str) -> dict[str, float]:
        """Return the paper's value on each test set for which it has one."""
        if method not in self.methods:
            return {}
        values = {}
        for dataset in self.datasets:
            value = cscore_result(metric, method, self.source, dataset)
            if value is not None:
                values[dataset] = value
        return values


def _where(frame: pd.DataFrame, **key_values: str) -> pd.DataFrame:
    """Return the rows in which each named column has the given value."""
    for column, value in key_values.items():
        frame = frame[frame[column] == value]
    return frame


def histograms(results: Results) -> Drawing:
    """Draw Figure 1. As in the paper it includes ImageNet, unless a data set is the user's."""
    titles = dict(reversed(results.datasets.items()))  # The unseen task, then the source.
    note = "A high C-score is an easy image."
    # Where a validation part stands in for a data set's test part, its name has this suffix.
    is_shipped_data = all(name.removesuffix("-validation") in names.DATASETS for name in titles)
    if is_shipped_data:
        if (results.histograms["dataset"] == "imagenet").any():
            titles["imagenet"] = names.dataset("imagenet")
        else:
            note += " ImageNet is left out, since its C-scores were not at hand."

    figure, panels = style.panels(len(titles), height=2, least_width=2)
    for axes, (dataset, title) in zip(panels, titles.items(), strict=True):
        bars = _where(results.histograms, dataset=dataset)
        total = bars["count"].sum()
        axes.bar(bars["low"], 100 * bars["count"] / total, 1 / len(bars), align="edge")
        size = f"a sample of {total:,}" if bars["sample"].any() else f"{total:,} images"
        style.title(axes, f"{title}\n{size}")
        axes.set(xlabel="C-score", xlim=(0, 1))
    style.name_y_axis(figure, "Share of images (%)")
    return Drawing(figure, "The distribution of C-scores in each data set.", note)


def _over_epochs(
    axes: Axes, results: Results, dataset: str, methods: list[str], metric: str
) -> None:
    """Draw each method's curve, and at its end the value on the whole test set."""
    style.title(axes, results.title(dataset))
    for place, method in enumerate(methods):
        key_values = {"dataset": dataset, "setting": method, "metric": metric}
        curve = _where(results.curves, **key_values)
        if not curve["value"].count():
            continue
        colour = style.colour(place)
        style.band(axes, curve, colour, style.label(names.method(method)))
        final = _where(results.metrics, **key_values)["value"]
        end = curve["epoch"].max()
        axes.errorbar(end, final.mean(), final.std(), fmt="D", color=colour, mec="black", capsize=2)
    if axes.has_data():
        axes.plot([], "D", color="white", mec="black", label="Whole test set")  # For the legend.
    else:
        style.message(axes, "No run has a curve.")


def _draw_published(axes: Axes, results: Results, value: float, label: str) -> None:
    """Draw the paper's value as a star at our last epoch, with the number to its left."""
    end = results.curves["epoch"].max()
    axes.plot(end, value, "*", color="black", markersize=8, label=label)
    axes.annotate(
        f"{value:g}",
        (end, value),
        xytext=(-7, 0),
        textcoords="offset points",
        ha="right",
        va="center",
        size="small",
        bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
    )


def _note(published: dict[str, float]) -> str:
    if published:
        return f"{SPREAD} {PUBLISHED}"
    return SPREAD


def regression(results: Results) -> Drawing:
    """Draw Figure 2: the squared error over the epochs, on each test set."""
    subject = "The squared error of regression, and of predicting the mean."
    if "regression" not in results.methods:
        return Drawing(style.empty_figure("Regression was not run."), subject)
    published = results.published("mse", "regression")
    figure, panels = style.panels(len(results.datasets), 2.2, PANEL_WIDTH, sharey=True)
    for axes, dataset in zip(panels, results.datasets, strict=True):
        _over_epochs(axes, results, dataset, ["regression"], "mse")
        if not axes.has_data():
            continue
        level = results.baseline("constant", dataset=dataset, metric="mse")
        axes.axhline(level, label="Predicting the training mean", **style.BASELINE)
        if dataset in published:
            _draw_published(axes, results, published[dataset], "The paper")
    style.name_y_axis(figure, "Mean squared error")
    style.legend(figure)
    return Drawing(figure, subject, _note(published))


def pairs(results: Results) -> Drawing:
    """Draw Figure 4: the pair accuracy over the epochs, for BPR and each plug-in loss."""
    subject = "The share of pairs of images that are put in the right order."
    methods = [name for name in results.methods if name == "bpr" or names.is_plugin(name)]
    if not methods:
        return Drawing(style.empty_figure("BPR was not run."), subject)
    published = results.published("pair_accuracy", "bpr")
    figure, panels = style.panels(len(results.datasets), 2.2, PANEL_WIDTH, sharey=True)
    for axes, dataset in zip(panels, results.datasets, strict=True):
        _over_epochs(axes, results, dataset, methods, "pair_accuracy")
        if not axes.has_data():
            continue
        axes.axhline(PAIRS_BY_CHANCE, label="Chance", **style.BASELINE)
        if dataset in published:
            _draw_published(axes, results, published[dataset], "The paper's BPR")
    style.name_y_axis(figure, "Pair accuracy")
    style.legend(figure)
    return Drawing(figure, subject, _note(published))


def _by_bins(axes: Axes, results: Results, dataset: str, methods: list[str]) -> None:
    """Draw a bar for each number of bins, with lines for chance and for the majority class."""
    key_values = {"dataset": dataset, "metric": "bin_accuracy"}
    places = np.arange(len(methods))
    final = _where(results.metrics, **key_values).groupby("setting")["value"].agg(["mean", "std"])
    final = final.reindex(methods)
    colours = [style.colour(place) for place in range(len(methods))]
    axes.bar(places, final["mean"], 0.6, yerr=final["std"], color=colours, capsize=2)

    def draw_baseline(name: str, label: str, dash_length: float) -> None:
        levels = [results.baseline(name, setting=method, **key_values) for method in methods]
        dashes = (0, (dash_length, 1.5))
        axes.hlines(levels, places - 0.42, places + 0.42, "black", dashes, label=label, lw=1)

    draw_baseline("majority", "Largest bin", dash_length=4)
    draw_baseline("chance", "1 / bins", dash_length=1)
    axes.set_xticks(places, [method.removeprefix("bins-") for method in methods])
    axes.set_xlabel("Number of bins")
    style.title(axes, results.title(dataset))


def bins(results: Results) -> Drawing:
    """Draw Figure 3: the final accuracy of each binned method, and below it the curves."""
    subject = "Accuracy by the number of bins, beside chance and the largest bin."
    methods = [name for name in results.methods if names.BINS.fullmatch(name)]
    if not methods:
        return Drawing(style.empty_figure("No binned method was run."), subject)
    figure = style.canvas(height=4)
    tops, bottoms = figure.subplots(2, len(results.datasets), sharey="row", squeeze=False)
    for top, bottom, dataset in zip(tops, bottoms, results.datasets, strict=True):
        _by_bins(top, results, dataset, methods)
        for place, method in enumerate(methods):
            curve = _where(results.curves, dataset=dataset, setting=method, metric="bin_accuracy")
            if not curve.empty:
                style.band(bottom, curve, style.colour(place), names.method(method))
    tops[0].set_ylabel("Bin accuracy, last epoch")
    bottoms[0].set(ylabel="Bin accuracy", ylim=(0, None))
    style.legend(figure, columns=6)
    return Drawing(figure, subject, SPREAD)


FIGURES = {1: histograms, 2: regression, 3: bins, 4: pairs}


def main(
    number: int,
    metrics: Path,
    curves: Path,
    baselines: Path,
    histograms: Path,
    provenance: Path,
    png: Path,
    pdf: Path,
    caption: Path,
    style_sheet: str = "",
) -> None:
    """Draw and save the figure that has this number in the paper."""
    about, runs = origin.read(provenance)
    results = Results(
        datasets=about.datasets,
        metrics=read_csv(metrics),
        curves=read_csv(curves),
        baselines=read_csv(baselines),
        histograms=read_csv(histograms),
    )
    with style.applied(style_sheet):
        drawing = FIGURES[number](results)
        note = origin.scope(about)
        if number > 1:  # Figure 1 shows the true scores, and no run.
            note += origin.divergence(runs)
        elif "estimator" in about.settings:
            note += " Where no C-scores were given, they are the workflow's own estimates."
        figure_files.save(drawing.noting(note), png, pdf, caption)
