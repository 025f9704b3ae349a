"""Do neighbours' labels explain C-scores? Each predictor scores the source and the unseen task."""

from typing import Any

from learnorder import plugins
from learnorder.cscore import plan as cscore
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import features, subset_run
from learnorder.planning.steps import Step, ancestry


def _evidence(data: Catalogue, name: str, dataset: str, rows: dict[str, Step]) -> dict[str, Any]:
    settings = data.settings.predictors
    method = settings.methods[name]
    assert method
    uses = plugins.load("predictors", method.kind).USES
    evidence: dict[str, Any] = {"data": data.images(dataset, "train"), **rows}
    if "margins" in uses:
        train = evidence | ({"part": "train"} if rows else {})
        runs = [
            subset_run(data, settings.held_out, train, 0.5, index)
            for index in range(settings.held_out.models)
        ]
        data.plan.train("subsets", f"{dataset}-halves", runs, 2)
        evidence["margins"] = runs
    if method.space:
        vectors = features(data, dataset, settings.backbones[method.space])
        if "features" in uses:
            evidence["features"] = vectors
        if "neighbours" in uses:
            evidence["neighbours"] = data.plan.step(
                "extensions.neighbours",
                "data/neighbours",
                dataset,
                features=vectors,
                split=rows.get("split"),
            )
    if "parts" in uses:
        evidence["parts"] = [prediction(data, part, dataset, rows) for part in method.of]
    return evidence


def prediction(data: Catalogue, name: str, dataset: str, rows: dict[str, Step]) -> Step:
    """`rows` may hold a `split`, to see only its training rows, and `targets`, to change labels."""
    method, origin = data.settings.predictors.methods[name], data.settings.cscore.source
    assert method
    source = None
    if "source" in plugins.load("predictors", method.kind).USES:
        source = {
            "evidence": _evidence(data, name, origin, {}),
            "split": data.split(origin),
            "scores": cscore.scores(data, origin),
        }
    return data.plan.step(
        "extensions.predict",
        "data/predictions",
        f"{dataset}-{name}",
        [f"predictors.{method.kind}"],
        kind=method.kind,
        task=_evidence(data, name, dataset, rows),
        source=source,
        k=method.k,
    )


def predictions(data: Catalogue) -> list[dict[str, Any]]:
    study, planned = data.settings.cscore, []
    for name, method in data.settings.predictors.methods.items():
        for dataset in (study.source, study.unseen) if method else ():
            step, images = prediction(data, name, dataset, {}), data.images(dataset, "train")
            # The cost of scoring a data set is all the work that was done on its images.
            scores = ancestry(cscore.scores(data, dataset))
            work = [s for s in ancestry(step) if s not in scores and images in ancestry(s)]
            trains = any(item in data.plan.job_of for item in work)
            planned.append(
                {"name": name, "dataset": dataset, "file": step, "work": work, "trains": trains}
            )
    return planned
