"""The cscore paper's optimiser, schedule and epochs, with the loss that it saw diverge."""

from typing import Any

from learnorder.planning.catalogue import Catalogue
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.experiment import Experiment, Study, about, of_runs, trained_on
from learnorder.studies.variants.plan import PLAIN

STUDY = Study(
    rank=9,
    question="In the paper's recipe, does BPR overtake regression, and its logarithm diverge?",
    measurements=[
        "paper_recipe/metrics.csv",
        "paper_recipe/curves.csv",
        "paper_recipe/provenance.json",
    ],
    tables=["paper_recipe/leads"],
    figures={"paper_recipe/curves": "Each loss's Spearman over the epochs of the paper's recipe."},
)
LOSSES: dict[str, dict[str, Any]] = {
    "regression": {"methods": ["regression"]},
    "bpr": {"methods": ["bpr"]},
    "naive_log_bpr": {"methods": ["bpr"], "naive_log_bpr": True},
}


def runs(data: Catalogue) -> list[dict[str, Any]]:
    study, planned = data.settings.paper_recipe, []
    shared = PLAIN | {key: value for key, value in study if key != "rows"}
    if data.settings.cscore.augmentation.crop:  # Photographs can only be cropped.
        del shared["augmentation"]
    for loss, changes in LOSSES.items():
        varied = data.settings.cscore.model_copy(update=shared | changes)
        variant = "+paper_recipe" + "+naive_log_bpr" * varied.naive_log_bpr
        planned += [
            entry | {"keys": entry["keys"] | {"setting": loss}}
            for entry in cscore.runs(data, varied, variant, study.rows)
        ]
    return planned


def experiment(data: Catalogue) -> Experiment:
    head = about(data, list(cscore.truth(data)), ["paper_recipe", "cscore"])
    rows = data.settings.paper_recipe.rows
    return of_runs(runs(data), cscore.measure(data), trained_on(head, rows))
