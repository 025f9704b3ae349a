"""Say in ordinary words which settings differ from the scale's own, for a caption.

The changes come from a study's provenance, where `settings.variation.changes` has listed them by
dotted key. A key's first parts give the place, and its last part the noun: see `sentences`.

An option of a user's plug-in is shown as typed, and so is any key that has no words here.
"""

from collections.abc import Callable, Mapping

from learnorder.reporting import names
from learnorder.settings.studies import UsersComparison

# The noun for each setting, by the last part of its dotted key: "lr" for `cscore.recipe.lr`.
NOUNS = {
    "source": "data set",
    "dataset": "data set",
    "unseen": "unseen data set",
    "scores": "choice of scores",
    "rows": "number of training rows",
    "evaluate_on": "evaluation set",
    "test_share": "share of test rows",
    "seeds": "number of seeds",
    "choice_seeds": "number of seeds for choosing the rate",
    "folds": "number of folds",
    "repeats": "number of repeats",
    "resamples": "number of resamples",
    "eval_every": "number of epochs between evaluations",
    "curve_rows": "number of rows behind the curves",
    "only": "selection",
    "network": "network",
    "width": "width",
    "recipe": "recipe",
    "optimizer": "optimiser",
    "lr": "learning rate",
    "batch_size": "batch size",
    "epochs": "number of epochs",
    "steps": "number of steps",
    "momentum": "momentum",
    "weight_decay": "weight decay",
    "schedule": "schedule",
    "warmup_epochs": "number of warm-up epochs",
    "decay": "decay at each milestone",
    "adam_share": "share of the rate that Adam gets",
    "least_batches": "least number of batches in an epoch",
    "smoothing": "label smoothing",
    "pad": "padding",
    "flip": "random flip",
    "rotate": "largest rotation",
    "crop": "crop size",
    "alternate": "alternating flip",
    "fill": "fill of the padding",
    "sigmoid": "sigmoid head",
    "class_weights": "weighting of the classes",
    "log_bpr": "logarithmic BPR loss",
    "naive_log_bpr": "logarithmic BPR loss as printed",
    "turned_log_bpr": "logarithmic BPR loss as coded",
    "pretrained": "pretraining",
    "pretrained_model": "pretrained model",
    "predictor": "predictor",
    "noise": "share of changed labels",
    "first_share": "first share of the pool",
    "growth_share": "share of the steps in which the pool grows",
    "dropped": "share of dropped rows",
    "removed": "share of removed rows",
    "within_classes": "pruning within each class",
    "short_side": "short side",
    "precision": "precision",
    "deterministic": "deterministic mode",
}
PLURAL_NOUNS = {
    "methods": "methods",
    "models": "networks",
    "lrs": "learning rates",
    "batch_sizes": "batch sizes",
    "schedules": "schedules",
    "milestones": "milestones",
    "ratios": "subset ratios",
    "orders": "orders",
    "samples": "samples",
    "arms": "arms",
    "cases": "cases",
    "datasets": "data sets",
    "lengths": "other lengths",
    "predictors": "predictors",
}
# Sentences omit these parts of a dotted key, since the nouns are clear without them.
GROUPS = {"recipe", "augmentation"}
SECTIONS = {"estimator": "the estimator of C-scores", "imagenet": "the store of ImageNet"}
# For some keys, the function that turns a value into a readable name.
PLAIN_NAMES: dict[str, Callable[[str], str]] = {
    "source": names.dataset,
    "dataset": names.dataset,
    "unseen": names.dataset,
    "network": names.network,
    "models": names.network,
    "methods": names.method,
    "predictor": names.predictor,
    "only": names.predictor,
    "datasets": names.dataset,
    "predictors": names.predictor,
}


def sentences(changes: Mapping[str, object]) -> list[str]:
    """Return a sentence for each study, or part of one, whose settings have changed.

    Args:
        changes: The new values, by their dotted keys.

    Example:
        >>> sentences({"cscore.recipe.lr": 0.1})
        ["Changed from the scale's settings in the C-score study: the learning rate is 0.1."]
    """
    clauses_by_place: dict[str, list[str]] = {}
    for dotted_key, value in changes.items():
        *parents, key = dotted_key.split(".")
        if _is_option_of_arms(parents, key):
            # The empty key keeps our own names out: an option `network` need not be one of ours.
            clause = f"{key} is {_value_in_words('', value)}"
        else:
            clause = _clause(key, value)
        clauses_by_place.setdefault(_place(parents), []).append(clause)
    found: list[str] = []
    for place, clauses in clauses_by_place.items():
        opening = "Also" if found else "Changed from the scale's settings"
        found.append(f"{opening}{place}: {'; '.join(clauses)}.")
    return found


def _is_option_of_arms(parents: list[str], key: str) -> bool:
    """Say whether the key is an option of the `arms` function in one of the user's comparisons.

    Such a key is `comparisons.NAME.KEY`, where KEY is none of a comparison's own settings.
    """
    is_in_comparison = len(parents) == 2 and parents[0] == "comparisons"
    return is_in_comparison and key not in UsersComparison.model_fields


def _place(parents: list[str]) -> str:
    """Return where a key lies, such as " in the predictors study (held out, network)"."""
    if not parents:
        return ""
    section, *parts = parents
    if section == "comparisons" and parts:
        place = f"the comparison '{parts.pop(0)}'"
    elif section in SECTIONS:
        place = SECTIONS[section]
    elif section == "cscore":
        place = "the C-score study"
    else:
        place = f"the {section.replace('_', ' ')} study"
    words = [part.replace("_", " ") for part in parts if part not in GROUPS]
    if words:
        return f" in {place} ({', '.join(words)})"
    return f" in {place}"


def _clause(key: str, value: object) -> str:
    words = _value_in_words(key, value)
    if key in PLURAL_NOUNS:
        return f"the {PLURAL_NOUNS[key]} are {words}"
    if key in NOUNS:
        return f"the {NOUNS[key]} is {words}"
    return f"{key} is {words}"


def _value_in_words(key: str, value: object) -> str:
    """Return a value in words. `key` only chooses the function of `PLAIN_NAMES`, if any."""
    if value == "null":  # This stands for None, which a job's arguments would drop.
        return "not set"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return " and ".join(_value_in_words(key, item) for item in value) or "none"
    if isinstance(value, dict):
        return _mapping_in_words(key, value)
    if isinstance(value, str) and key in PLAIN_NAMES:
        return PLAIN_NAMES[key](value)
    return str(value)


def _mapping_in_words(key: str, mapping: dict) -> str:
    """Return words such as "Narrow ResNet (batch sizes 256 and 512)".

    The mapping is usually a choice, such as a network: a `name`, and its fields or `options`.
    """
    fields = dict(mapping)
    name = fields.pop("name", None)
    fields |= fields.pop("options", {})

    details = []
    for field, value in fields.items():
        is_default = value in (None, [], {}) or (field, value) == ("seed", 0)
        if is_default:
            continue
        # A plug-in's options are shown as typed. `batch_sizes` is ours, even on a user's network.
        if names.is_plugin(name or "") and field != "batch_sizes":
            details.append(f"{field} {_value_in_words('', value)}")
        else:
            noun = PLURAL_NOUNS.get(field) or NOUNS.get(field, field)
            details.append(f"{noun} {_value_in_words(field, value)}")
    if name is None:
        return ", ".join(details)
    if details:
        return f"{_value_in_words(key, name)} ({', '.join(details)})"
    return _value_in_words(key, name)
