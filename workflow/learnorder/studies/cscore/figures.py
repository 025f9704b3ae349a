"""Figures 1 to 4 of the cscore paper."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnorder.reporting import provenance as origin
from learnorder.reporting import style
from learnorder.reporting.tables import read_csv

SPREAD = "Lines are means over seeds on a fixed sample; bands and bars are one standard deviation."


@dataclass
class Results:
    datasets: dict[str, str]
    metrics: pd.DataFrame
    curves: pd.DataFrame
    baselines: pd.DataFrame
    histograms: pd.DataFrame

    def title(self, dataset: str) -> str:
        role = "held-out rows" if dataset == next(iter(self.datasets)) else "unseen task"
        return f"{self.datasets[dataset]} ({role})"

    def baseline(self, name: str, **cells: str) -> float:
        return _where(self.baselines, baseline=name, **cells)["value"].iloc[0]


def _where(frame: pd.DataFrame, **cells: str) -> pd.DataFrame:
    return frame[(frame[list(cells)] == pd.Series(cells)).all(axis=1)]


def histograms(results: Results) -> tuple[Figure, str]:
    figure = style.canvas(2.3)
    titles = dict(reversed(results.datasets.items())) | {"imagenet": "ImageNet"}
    panels = figure.subplots(1, len(titles), squeeze=False)[0]
    for axes, (dataset, title) in zip(panels, titles.items(), strict=True):
        bars = _where(results.histograms, dataset=dataset)
        if bars.empty:
            axes.set_title(title)
            style.message(axes, "Not drawn: data_dir holds\nno ImageNet C-scores.")
            continue
        total = bars["count"].sum()
        axes.bar(bars["low"], 100 * bars["count"] / total, 1 / len(bars), align="edge")
        size = f"a sample of {total:,}" if bars["sample"].any() else f"{total:,} images"
        axes.set(title=f"{title}\n{size}", xlabel="C-score", xlim=(0, 1))
    panels[0].set_ylabel("Share of images (%)")
    return figure, "A high C-score is an easy image."


def _over_epochs(results: Results, setting: str, metric: str, baseline: str, label: str) -> Figure:
    figure = style.canvas(2.6)
    panels = figure.subplots(1, len(results.datasets), sharey=True, squeeze=False)[0]
    for axes, dataset in zip(panels, results.datasets, strict=True):
        cells = {"dataset": dataset, "setting": setting, "metric": metric}
        axes.set_title(results.title(dataset))
        curve, final = _where(results.curves, **cells), _where(results.metrics, **cells)["value"]
        if not curve["value"].count():
            style.message(axes, f"No {setting} run has a curve.")
            continue
        style.band(axes, curve, style.COLOURS[0], "Fixed sample of the test set")
        end = curve["epoch"].max()
        axes.errorbar(
            end,
            final.mean(),
            final.std(),
            fmt="D",
            color=style.COLOURS[1],
            capsize=2,
            label="Whole test set",
        )
        axes.axhline(results.baseline(baseline, **cells), label=label, **style.BASELINE)
    style.legend(figure)
    return figure


def regression(results: Results) -> tuple[Figure, str]:
    figure = _over_epochs(results, "regression", "mse", "constant", "Predicting the training mean")
    figure.axes[0].set_ylabel("Mean squared error")
    return figure, SPREAD


def pairs(results: Results) -> tuple[Figure, str]:
    figure = _over_epochs(results, "bpr", "pair_accuracy", "chance", "Chance")
    figure.axes[0].set_ylabel("Pair accuracy of BPR")
    return figure, SPREAD


def _by_bins(axes: Axes, results: Results, dataset: str, settings: list[str]) -> None:
    cells, places = {"dataset": dataset, "metric": "bin_accuracy"}, np.arange(len(settings))
    final = _where(results.metrics, **cells).groupby("setting")["value"].agg(["mean", "std"])
    final = final.loc[settings]
    colours = [style.COLOURS[place % len(style.COLOURS)] for place in places]
    axes.bar(places, final["mean"], 0.6, yerr=final["std"], color=colours, capsize=2)
    for name, label, dash in [("majority", "Largest bin", 4), ("chance", "1 / bins", 1)]:
        levels = [results.baseline(name, setting=setting, **cells) for setting in settings]
        axes.hlines(
            levels, places - 0.42, places + 0.42, "black", (0, (dash, 1.5)), label=label, lw=1
        )
    axes.set_xticks(places, [setting[5:] for setting in settings])
    axes.set(title=results.title(dataset), xlabel="Number of bins")


def bins(results: Results) -> tuple[Figure, str]:
    figure = style.canvas(4.4)
    settings = [name for name in results.metrics["setting"].unique() if name.startswith("bins-")]
    if not settings:
        style.message(figure.subplots(), "No binned method was run.")
        return figure, ""
    panels = figure.subplots(2, len(results.datasets), sharey="row", squeeze=False)
    for (top, bottom), dataset in zip(panels.T, results.datasets, strict=True):
        _by_bins(top, results, dataset, settings)
        for place, setting in enumerate(settings):
            curve = _where(results.curves, dataset=dataset, setting=setting, metric="bin_accuracy")
            colour = style.COLOURS[place % len(style.COLOURS)]
            style.band(bottom, curve, colour, f"{setting[5:]} bins")
    panels[0, 0].set_ylabel("Bin accuracy, last epoch")
    panels[1, 0].set(ylabel="Bin accuracy", ylim=(0, None))
    style.legend(figure, 6)
    return figure, SPREAD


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
) -> None:
    about, runs = origin.read(provenance)
    tables = map(read_csv, (metrics, curves, baselines, histograms))
    figure, note = FIGURES[number](Results(about["datasets"], *tables))
    if number == 1 and about["settings"]["cscore"]["scores"] == "estimated":
        note += " These scores are the workflow's own estimates."
    if number > 1:
        note += origin.divergence(runs)
    style.save(figure, f"{origin.scope(about)} {note}", png, pdf)
