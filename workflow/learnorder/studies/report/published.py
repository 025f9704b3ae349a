"""The results that the two papers print, and which of our settings corresponds to each.

They are read from published.csv, beside this file. They are only shown: no measurement and no
verdict depends on them.

The file has both papers' Table 1, and then the results that their text gives. The cscore paper
gives pair accuracy as 14 and 4 points above chance, which the file has as 0.64 and 0.54.
"""

from itertools import product
from pathlib import Path

import pandas as pd

from learnorder.reporting.tables import read_csv

TABLE1_METRICS = ["spearman", "ndcg5_p", "acc1_p", "acc5_p", "significant_pairs"]
CSCORE_SOURCE = "cifar100"  # The cscore paper trains on it.
# The ordering paper's data set, and those that our smaller scales use in its place.
ORDERING_DATASETS = ["imagenet", "tiny-imagenet-200", "cifar100"]
NARROW_NETWORKS = {"resnet18": "narrow_resnet", "densenet121": "narrow_densenet"}
ORDERING_BATCHES = {"resnet18": [256, 512], "densenet121": [98, 196]}
ORDERING_RATES = [0.1, 0.01]
ORDERING_SEEDS = 5
BATCH_DIVISOR = 4  # On CIFAR-100, the narrow networks have a quarter of the paper's batch sizes.


def all_results() -> pd.DataFrame:
    """Return a table with a row for every result of both papers."""
    return read_csv(Path(__file__).with_suffix(".csv")).fillna({"setting": ""})


def published() -> pd.DataFrame:
    """Return both papers' Table 1 in long form."""
    results = all_results()
    return results[results["metric"].isin(TABLE1_METRICS)]


def is_papers_data(dataset: str) -> bool:
    """Say whether either paper has results on this data set."""
    return dataset in set(all_results()["dataset"])


def cscore_result(metric: str, method: str, source: str, dataset: str) -> float | None:
    """Return one result of the cscore paper.

    Args:
        metric: Such as `mse`, `pair_accuracy` or `spearman`.
        method: Such as `regression`, `bpr` or `bins-5`.
        source: The data set that our network was trained on.
        dataset: The data set that it was tested on.

    Returns:
        The paper's value, or None if the paper has no result for this training and test.

    Example:
        >>> cscore_result("mse", "regression", source="cifar100", dataset="cifar10")
        0.16
    """
    if source != CSCORE_SOURCE:
        return None
    values = all_results().set_index(["study", "metric", "setting", "dataset"])["published"]
    value = values.get(("cscore", metric, method, dataset))
    return None if value is None else float(value)


def ordering_grid() -> list[str]:
    """Return the eight settings that the ordering paper ran. Its Table 1 has four of them."""
    settings = []
    for network, batches in ORDERING_BATCHES.items():
        for rate, batch in product(ORDERING_RATES, batches):
            settings.append(f"{network}-lr{rate}-b{batch}")
    return settings


def stand_ins(setting: str) -> list[str]:
    """Return our settings that correspond to one of the ordering paper's, the closest first.

    Example:
        >>> stand_ins("resnet18-lr0.1-b512")
        ['resnet18-lr0.1-b512', 'narrow_resnet-lr0.1-b512', 'narrow_resnet-lr0.1-b128']
    """
    network, rate, batch = setting.split("-")
    narrow = NARROW_NETWORKS[network]
    smaller_batch = int(batch.removeprefix("b")) // BATCH_DIVISOR
    return [setting, f"{narrow}-{rate}-{batch}", f"{narrow}-{rate}-b{smaller_batch}"]


def comparability(comparable: pd.Series) -> str:
    """Return the sentence of a caption that explains a table's column `comparable`."""
    if comparable.any():
        return "A row is comparable if its data, model and schedule are the paper's."
    return "No row has the paper's data, model and schedule."


def with_published(ours: pd.DataFrame) -> pd.DataFrame:
    """Put the paper's values beside one study's rows of Table 1.

    Args:
        ours: The study's rows. The first row's data set is the one that was trained on.

    Returns:
        The same rows, with the columns `published` and `published_std`. Both are undefined where
        the paper has nothing like the row, as after a training on a user's images.
    """
    study = ours["study"].iloc[0]
    trained_on = ours["dataset"].iloc[0]
    theirs = published()
    theirs = theirs[theirs["study"] == study]

    if study == "ordering" and trained_on in ORDERING_DATASETS:
        # Repeat each of the paper's rows under our data set and each stand-in, so that ours match.
        theirs = theirs.assign(dataset=trained_on, setting=theirs["setting"].map(stand_ins))
        theirs = theirs.explode("setting")
    elif study == "ordering" or trained_on != CSCORE_SOURCE:
        theirs = theirs.iloc[:0]  # No row, but the columns are still added.
    return ours.merge(theirs, how="left", on=["study", "dataset", "setting", "metric"])
