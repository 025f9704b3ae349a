"""Plain names for the keys in CSV files, such as "5 bins" for `bins-5`.

Only what the package ships has a plain name. Any other key is a user's, and is shown as typed.
"""

import re
from collections.abc import Callable

import pandas as pd

DATASETS = {
    "cifar100": "CIFAR-100",
    "cifar10": "CIFAR-10",
    "imagenet": "ImageNet",
    "digits": "digits",
    "digits0to5": "digits 0–5",
    "digits6to9": "digits 6–9",
}
# A folder or file of images is titled by its own name, unless a shipped tag names it.
TAGS_DATA = {"tiny-imagenet-200": "Tiny ImageNet", "fashion-mnist.npz": "Fashion-MNIST"}
NETWORKS = {
    "resnet18": "ResNet-18",
    "stock_resnet18": "Stock ResNet-18",
    "narrow_resnet": "Narrow ResNet",
    "densenet121": "DenseNet-121",
    "narrow_densenet": "Narrow DenseNet",
    "inception": "Inception",
    "swift": "Swift",
    "small": "Small CNN",
}
METHODS = {"bpr": "BPR", "log_bpr": "Logarithmic BPR", "regression": "Regression"}
FEATURES = {"dinov2": "DINOv2", "resnet18": "ResNet-18"}
PREDICTORS = {
    "class-mean": "Class mean",
    "ridge-dinov2": "Ridge (DINOv2)",
    "neighbours-pixels-50": "50 neighbours (pixels)",
    "neighbours-resnet18-50": "50 neighbours (ResNet-18)",
    "neighbours-dinov2-50": "50 neighbours (DINOv2)",
    "discriminant-dinov2": "Discriminant (DINOv2)",
    "frozen-weighted": "Frozen blend",
    "density-dinov2": "Density (DINOv2)",
    "clusters-dinov2": "Dynamics on clusters",
    "label-free-blend": "Label-free blend",
    "joint": "Classes and scores",
    "published": "True scores",
    "held-out": "Held out",
    "dynamics-confidence": "Dynamics (confidence)",
    "dynamics-el2n": "Dynamics (EL2N)",
    "dynamics-short": "Dynamics (short)",
    "dynamics-weak": "Dynamics (weak)",
    "dynamics-long": "Dynamics (long)",
    "dynamics-frozen": "Dynamics + frozen",
    "difficulty-quick": "Difficulty (quick)",
    "difficulty-standard": "Difficulty (standard)",
    "three-trainings": "Three trainings",
    "three-trainings-frozen": "Three trainings + frozen",
}
VARIANTS = {
    "sigmoid": "Sigmoid head",
    "class_weights": "Class weights",
    "pretrained": "Pretraining",
    "log_bpr": "Logarithmic BPR",
    "naive_log_bpr": "Logarithm, as printed",
    "turned_log_bpr": "Logarithm, as coded",
}
METRICS = {
    "spearman": "Spearman",
    "spearman_within_class": "Spearman within classes",
    "spearman_expected": "Spearman of the expected score",
    "pair_accuracy": "Pair accuracy",
    "pair_accuracy_exact": "Pair accuracy, all pairs",
    "bin_accuracy": "Bin accuracy",
    "mse": "MSE",
    "acc1": "Accuracy@1",
    "acc5": "Accuracy@5",
    "ndcg5": "NDCG@5",
    "loss": "Test loss",
    "acc1_p": "Accuracy@1 p-value",
    "acc5_p": "Accuracy@5 p-value",
    "ndcg5_p": "NDCG@5 p-value",
    "significant_pairs": "Significant pairs",
}
SOURCES = {"same_start": "same start", "same_end": "same end"}
ARMS = {"grab": "GraB", "infobatch": "InfoBatch"}

# `HEADINGS` gives some columns a whole heading. In any other column's name, `HEADING_WORDS`
# replaces single words.
HEADINGS = {
    "n": "n",
    "acc1": "Accuracy@1",
    "carried": "Share carried across seeds",
    "vs_infobatch": "Over InfoBatch",
    "vs_published": "Over the true scores",
    "saved_is": "Steps saved is",
    "train_spearman": "Training Spearman",
}
HEADING_WORDS = {
    "acc1": "accuracy@1",
    "acc5": "accuracy@5",
    "ndcg5": "NDCG@5",
    "spearman": "Spearman",
    "mse": "MSE",
    "std": "SD",
    "sd": "SD",
    "p": "p-value",
    "tukey": "Tukey's",
    "lr": "rate",
    "vs": "over",
    "dataset": "data",
}

BINS = re.compile(r"bins-(?P<count>\d+)")
METHOD_WITH_NETWORK = re.compile(r"(?P<method>bpr|regression|bins-\d+)-(?P<network>.+)")
GRID_SETTING = re.compile(
    r"(?P<network>.+)-lr(?P<rate>[\d.]+(e[-+]\d+)?)-b(?P<batch>\d+)(?P<whole>-whole)?"
)


def is_plugin(name: str) -> bool:
    """Say whether a method or a network is a user's `module:function`."""
    return ":" in name


def dataset(name: str) -> str:
    """Return the title of a data set, or of its validation rows."""
    whole = name.removesuffix("-validation")
    if whole != name and whole in DATASETS:
        return f"{DATASETS[whole]} validation"
    return DATASETS.get(name) or title(name)


def title(stored: str) -> str:
    """Return the title to show for a data set, given the title in a study's provenance."""
    return TAGS_DATA.get(stored, stored)


def network(name: str) -> str:
    """Return the plain name of a network."""
    return NETWORKS.get(name, name)


def method(name: str) -> str:
    """Return the plain name of a way to learn C-scores, with its network if the key has one."""
    if match := BINS.fullmatch(name):
        return f"{match['count']} bins"
    if match := METHOD_WITH_NETWORK.fullmatch(name):
        return f"{method(match['method'])}, {network(match['network'])}"
    return METHODS.get(name, name)


def setting(name: str) -> str:
    """Return the plain name of a setting of the ordering grid, or else of a method."""
    match = GRID_SETTING.fullmatch(name)
    if not match:
        return method(name)
    words = f"{network(match['network'])}, rate {match['rate']}, batch {match['batch']}"
    if match["whole"]:
        return f"{words}, full batches only"
    return words


def predictor(name: str) -> str:
    """Return the plain name of a predictor, or of a backbone or method that is used as one."""
    return PREDICTORS.get(name) or FEATURES.get(name) or method(name)


def arm(name: str) -> str:
    """Return the plain name of an arm. A curriculum's arm may be named after its predictor."""
    return ARMS.get(name) or predictor(name)


def study(name: str) -> str:
    """Return the name of a study, as it would begin a sentence."""
    if name == "cscore":
        return "C-score"
    return name.replace("_", " ").capitalize()


def _lookup(known: dict[str, str]) -> Callable[[str], str]:
    """Return a function that gives a key's plain name, or an unknown key as it is."""
    return lambda name: known.get(name, name)


def in_sentence(text: str) -> str:
    """Replace each key of a data set, method or grid setting in the text by its plain name."""

    def plain(word: re.Match[str]) -> str:
        if word[0] == "regression":  # It is an ordinary word already.
            return word[0]
        return dataset(setting(word[0]))

    # A word is a run of non-spaces, without its trailing punctuation.
    return re.sub(r"\S*[^\s.,;]", plain, text)


BY_COLUMN: dict[str, Callable[[str], str]] = {
    "study": study,
    "dataset": dataset,
    "setting": setting,
    "method": method,
    "loss": method,
    "predictor": predictor,
    "score": predictor,
    "variant": _lookup(VARIANTS),
    "metric": _lookup(METRICS),
    "source": _lookup(SOURCES),
    "arm": arm,
    "case": in_sentence,
}


def of_key(column: str, key: object) -> object:
    """Return the plain name of a key in the named column. Any other value stays as it is."""
    if column in BY_COLUMN and isinstance(key, str):
        return BY_COLUMN[column](key)
    return key


def in_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the table with plain names in place of its keys."""
    named = frame.copy()
    for column in frame.columns.intersection(list(BY_COLUMN)):
        named[column] = [of_key(column, key) for key in frame[column]]
    return named


def heading(column: str) -> str:
    """Return the heading of a column. A name with a capital or a space is a heading already."""
    if column in HEADINGS:
        return HEADINGS[column]
    if not re.fullmatch(r"[a-z0-9_()%?]+", column):
        return column
    words = " ".join(HEADING_WORDS.get(word, word) for word in column.split("_"))
    return words[0].upper() + words[1:]
