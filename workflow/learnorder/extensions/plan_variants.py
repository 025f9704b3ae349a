"""The cscore paper's unreported variants, each beside the same method and seeds without it."""

from typing import Any

from learnorder.cscore import plan as cscore
from learnorder.planning.catalogue import Catalogue

METHOD_OF = {
    "sigmoid": "regression",
    "class_weights": "bins-10",
    "pretrained": "bpr",
    "log_bpr": "bpr",
}


def runs(data: Catalogue) -> list[dict[str, Any]]:
    study, planned = data.settings.cscore, []
    plain = dict.fromkeys(METHOD_OF, False) | {"seeds": data.settings.variants.seeds}
    arms = [(method, "none") for method in dict.fromkeys(METHOD_OF.values())]
    arms += [(method, variant) for variant, method in METHOD_OF.items()]
    for method, variant in arms:
        if variant == "pretrained" and study.network.name != "resnet18":
            continue
        changes = plain | {"methods": [method]} | ({} if variant == "none" else {variant: True})
        planned += [
            entry | {"keys": {"variant": variant} | entry["keys"]}
            for entry in cscore.runs(data, study.model_copy(update=changes))
        ]
    return planned
