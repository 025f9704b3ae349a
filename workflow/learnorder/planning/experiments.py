"""What one configuration asks for: the runs of each experiment, and how they are measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from learnorder.cscore import plan as cscore
from learnorder.extensions import plan_curriculum, plan_orders, plan_predictors, plan_variants
from learnorder.ordering import plan as ordering
from learnorder.own.plan import Own
from learnorder.planning.catalogue import Catalogue, title
from learnorder.planning.papers import comparable_settings
from learnorder.planning.steps import Plan, Step, encode
from learnorder.settings.model import Settings


@dataclass(frozen=True)
class Call:
    """A module's `main`, its arguments, and the file name that each of its outputs takes."""

    module: str
    arguments: Mapping[str, Any]
    outputs: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Experiment:
    runs: list[dict[str, Any]]
    measure: Call
    provenance: Call
    summarise: Call | None = None

    @property
    def calls(self) -> list[Call]:
        return [call for call in (self.measure, self.provenance, self.summarise) if call]


class Experiments:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.plan = settings, Plan(settings.keep_old_runs)
        self.data = data = Catalogue(self.plan, settings)
        grid, study = settings.ordering, settings.cscore
        self.truth = truth = cscore.truth(data)
        scored = Call(
            "cscore.measure", {"truth": truth}, {"metrics": "metrics.csv", "curves": "curves.csv"}
        )
        classified = Call("ordering.measure", {}, {"metrics": "metrics.csv"})
        make = self._experiment
        self.all = {
            "cscore": make(
                cscore.runs(data, study), scored, list(truth), ["cscore"], self._cscore_summary()
            ),
            "ordering": make(
                ordering.runs(data), classified, [grid.dataset], ["ordering"], self._fold_summary()
            ),
            "variants": make(plan_variants.runs(data), scored, list(truth), ["variants", "cscore"]),
            "curriculum": make(
                plan_curriculum.runs(data), classified, [study.unseen], ["curriculum", "predictors"]
            ),
            "orders": make(
                plan_orders.runs(data), classified, [grid.dataset], ["order_study", "ordering"]
            ),
        }
        self.predictors = Call(
            "extensions.measure_predictors",
            {
                "predictions": plan_predictors.predictions(data),
                "runs": self.all["cscore"].runs,
                "truth": truth,
                "train": cscore.examples(data)[0],
                "tests": cscore.examples(data)[1],
                "resamples": settings.predictors.resamples,
                "about": self._about(list(truth), ["predictors", "cscore"]),
            },
            {"table": "predictors.csv", "provenance": "predictors.json"},
        )
        self.orders: dict[str, Step] = {
            f"{kind}-{fold}": step
            for kind, steps in (plan_orders.orders(data) | {"fold": self._folds()}).items()
            for fold, step in enumerate(steps, start=1)
        }
        self.own = Own(data) if settings.images else None

    def _about(self, datasets: list[str], sections: list[str]) -> dict[str, Any]:
        settings, first = self.settings, sections[0]
        if "cscore" in sections and settings.cscore.scores == "estimated":
            sections = [*sections, "estimator"]
        if "imagenet" in datasets:
            sections = [*sections, "imagenet"]
        values = {name: encode(getattr(settings, name)) for name in sections}
        titles = {
            name: title(name.removesuffix("-validation"))
            + " validation" * name.endswith("-validation")
            for name in datasets
        }
        if first == "ordering" and settings.ordering.rows:
            titles[datasets[0]] += f", trained on {settings.ordering.rows:,} rows"
        is_paper = first in ("cscore", "ordering")
        return {
            "scale": settings.scale,
            "datasets": titles,
            "comparable": comparable_settings(getattr(settings, first)) if is_paper else [],
            "settings": values | encode(settings.arithmetic),
        }

    def _experiment(
        self,
        runs: list[dict[str, Any]],
        measure: Call,
        datasets: list[str],
        sections: list[str],
        summarise: Call | None = None,
    ) -> Experiment:
        runs = [entry | {"older_code": entry["run"].is_older or None} for entry in runs]
        record = {
            "runs": runs,
            "about": self._about(datasets, sections),
            "data": runs[0]["run"].arguments["spec"]["train"]["data"],
        }
        return Experiment(
            runs,
            Call(measure.module, {"runs": runs, **measure.arguments}, measure.outputs),
            Call("reporting.provenance", record, {"output": "provenance.json"}),
            summarise,
        )

    def _cscore_summary(self) -> Call:
        train, tests = cscore.examples(self.data)
        methods = self.settings.cscore.methods
        arguments = {
            "train": train,
            "tests": tests,
            "truth": self.truth,
            "bins": [int(method[5:]) for method in methods if method.startswith("bins-")],
            "imagenet": self.data.imagenet_histogram(),
        }
        outputs = {"baselines": "baselines.csv", "histograms": "histograms.csv"}
        return Call("cscore.summarise", arguments, outputs)

    def _folds(self) -> list[Step]:
        return ordering.folds(self.data, ordering.training_rows(self.data))

    def _fold_summary(self) -> Call:
        grid = self.settings.ordering
        arguments = {
            "orders": self._folds(),
            "data": self.data.images(grid.dataset, "train"),
            "batch_size": max(grid.models[0].batch_sizes),
        }
        return Call(
            "ordering.summarise", arguments, {"folds": "folds.csv", "batches": "batches.csv"}
        )
