"""The cscore paper's unreported variants, each beside the same method and seeds without it.

A variant is a switch in the cscore study's settings, such as `sigmoid`, which the paper says that
it tried. Its baseline has the variant "none", and the same `setting`, by which the table pairs
them. The settings `variants.pretraining` and `variants.divergence` may give some variants another
training. Their `setting` then names the network too, such as "bpr-stock_resnet18".
"""

from dataclasses import replace
from typing import NamedTuple

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import PlannedRun
from learnorder.planning.shared import changed
from learnorder.settings.studies import TAKE_PRETRAINED
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.experiment import Experiment, Study, of_runs

STUDY = Study(
    question="Do the variants help that the cscore paper tried but gives no numbers for?",
    measurements=["variants/metrics.csv", "variants/provenance.json"],
    tables=["variants/gains"],
    programs="variants",
)


class Variant(NamedTuple):
    method: str  # The method that it changes.
    # The key under `variants` whose settings, if any, change this variant's training.
    section: str = ""


# Each variant, by the setting of the cscore study that turns it on.
VARIANTS = {
    "sigmoid": Variant("regression"),
    "class_weights": Variant("bins-10"),
    "log_bpr": Variant("bpr"),
    "pretrained": Variant("bpr", "pretraining"),
    "naive_log_bpr": Variant("bpr", "divergence"),
    "turned_log_bpr": Variant("bpr", "divergence"),
}


def runs(catalogue: Catalogue) -> list[PlannedRun]:
    """Plan each variant, and as its baseline the same method with all variants off.

    Variants with the same method and training share that baseline.
    """
    settings = catalogue.settings.variants
    all_off = dict.fromkeys(VARIANTS, False)
    by_arm: dict[tuple[str, str], list[PlannedRun]] = {}
    for switch, (method, section) in VARIANTS.items():
        training_changes = getattr(settings, section, None) or {}
        changes = training_changes | all_off | {"seeds": settings.seeds, "methods": [method]}
        base = changed(catalogue.settings.cscore, changes, f"variants.{section}")
        # Only some networks can load pretrained weights.
        if switch == "pretrained" and base.network.name not in TAKE_PRETRAINED:
            continue
        setting = f"{method}-{base.network.label}" if training_changes else method
        arms = {"none": base, switch: base.model_copy(update={switch: True})}
        if section == "divergence" and training_changes:
            del arms["none"]  # Testing for divergence needs no baseline.
            if ("none", setting) in by_arm:  # That is pretraining's, which may train otherwise.
                setting += "-divergence"
        for arm, study in arms.items():
            by_arm[arm, setting] = [
                replace(each, keys={"variant": arm, **each.keys, "setting": setting})
                for each in cscore.runs(catalogue, study)
            ]
    return [each for planned in by_arm.values() for each in planned]


def experiment(catalogue: Catalogue) -> Experiment:
    head = cscore.head(catalogue, ["variants", "cscore"])
    return of_runs(STUDY, runs(catalogue), cscore.measure(cscore.truth(catalogue)), head)
