"""What a verdict was tested on, and the caveats that limit it.

The report's answers give the same caveats where they rest on the same runs. A function for a caveat
returns a list of one sentence, or an empty list if the caveat does not apply.

`results.head.settings` has the study's settings as plain JSON. A variant's `changes` are a part of
those, such as `variants.pretraining`, with keys that override the section `cscore`.
"""

import pandas as pd

from learnorder.reporting import names, provenance
from learnorder.reporting.text import counted
from learnorder.studies.claims.ordering import finished_networks
from learnorder.studies.report import networks
from learnorder.studies.report.study_results import StudyResults

PAPERS_EPOCHS = 200  # How long the cscore paper trains.
LOW_ACCURACY = 0.5

CHANGED_RULE = (
    "We changed this rule after seeing the runs on CIFAR-100 at cpu scale, and then doubled the "
    "folds of those runs once."
)
CHANGED_DIVERGENCE = (
    "We decided that a run with one score for every image has diverged only after seeing such runs."
)
ONE_RECIPE = "All methods share one recipe and one learning rate. Tuning each could close a gap."
OUR_THRESHOLDS = "The paper does not say what counts as poor, so the thresholds are ours."
NEIGHBOURS_SEE_MORE = (
    "The test favours the neighbours. They read the labels of the images that they score, and some "
    "use features that were pretrained on other data. The paper's methods see only pixels."
)


def cscore_training(results: StudyResults, changes: networks.Section | None = None) -> str:
    """Describe the training of the cscore study, or that of a variant with these `changes`."""
    study = results.head.settings["cscore"]
    changes = changes or {}
    network = changes.get("network", {})
    if "name" not in network:  # A network that is named anew keeps nothing of the study's.
        network = study["network"] | network
    recipe = study["recipe"] | changes.get("recipe", {})
    epochs = counted(int(recipe["epochs"]), "epoch")
    return f"{networks.described(network)}, trained for {epochs}"


def cscore_runs(results: StudyResults, changes: networks.Section | None = None) -> str:
    """Describe the data, training and seeds of the cscore study, or of one of its variants."""
    seeds = counted(len({run.keys["seed"] for run in results.runs}), "seed")
    return f"{results.data}. {cscore_training(results, changes)}, with {seeds}."


def ordering_runs(results: StudyResults) -> str:
    """Describe the data, networks, folds and seeds of a study of the ordering paper."""
    trained = " and ".join(networks.trained(results))
    epochs = counted(results.head.settings["ordering"]["epochs"], "epoch")
    folds = counted(len({run.keys["fold"] for run in results.runs}), "fold")
    seeds = counted(len({run.keys["seed"] for run in results.runs}), "seed")
    return f"{results.data}. {trained}, trained for {epochs}, with {folds} and {seeds}."


def unfinished(results: StudyResults) -> list[str]:
    """Return a caveat if a reference holds only a part of the study's runs."""
    part = results.head.partial
    if not part:
        return []
    return [f"Only {part.runs:,} of the planned {part.planned:,} runs are in so far."]


def unfinished_networks(metrics: pd.DataFrame) -> list[str]:
    """Return a caveat if the rules on the grid leave out a network with too few finished runs."""
    finished = finished_networks(metrics)
    if len(finished) == metrics["model"].nunique():
        return []
    verb = "has" if len(finished) == 1 else "have"
    return [f"Only {' and '.join(map(names.network, finished))} {verb} enough runs to count."]


def accuracy_range(metrics: pd.DataFrame) -> str:
    """Return the range of the settings' mean accuracies, such as "11% to 16%"."""
    means = metrics.groupby("setting")["acc1"].mean()
    lowest = f"{means.min():.0%}"
    highest = f"{means.max():.0%}"
    return highest if lowest == highest else f"{lowest} to {highest}"


def low_accuracy(metrics: pd.DataFrame) -> list[str]:
    """Return a caveat if, in every setting, the networks get most images wrong."""
    best = metrics.groupby("setting")["acc1"].mean().max()
    if best < LOW_ACCURACY:
        return [
            f"The networks reach only {accuracy_range(metrics)} accuracy, "
            "so this speaks for the start of a training."
        ]
    return []


def mixed_machines(results: StudyResults) -> list[str]:
    """Return a caveat if the folds that are compared with each other ran on different machines."""
    if not provenance.mixed_machines(results.runs):
        return []
    return ["Some seeds' folds ran on more than one machine, which can pass for a fold's effect."]


def short_pretraining(variants: StudyResults) -> list[str]:
    """Return a caveat if the test of pretraining is shorter than the paper's training."""
    settings = variants.head.settings
    changes = settings["variants"].get("pretraining") or {}
    recipe = settings["cscore"]["recipe"] | changes.get("recipe", {})
    epochs = int(recipe["epochs"])
    if epochs >= PAPERS_EPOCHS:
        return []
    return [
        f"The test favours pretraining: both networks train for only {counted(epochs, 'epoch')}, "
        f"and the paper's for {PAPERS_EPOCHS}."
    ]
