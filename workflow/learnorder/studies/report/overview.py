"""The report's opening: what each paper ran and found, beside what we ran and found."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from learnorder.core import files
from learnorder.reporting.tables import read_csv
from learnorder.reporting.text import counted
from learnorder.stats.intervals import ALPHA
from learnorder.studies.report.published import published

PAPER = "The paper's claim"
# A claim that is not the paper's own, or whose evidence is not in its paper's section.
CLAIMS = {
    "A sigmoid": (PAPER, "variants"),
    "Class weights": (PAPER, "variants"),
    "Pretraining": (PAPER, "variants"),
    "The logarithmic": (PAPER, "variants"),
    "Neighbours'": ("The paper's conjecture", "predictors"),
    **dict.fromkeys(["Order changes", "A good order", "The effect is"], (PAPER, "more_folds")),
    "Classes missing": ("Our test of the paper's explanation", "noise"),
}


def verdicts(claims: pd.DataFrame) -> list[dict[str, Any]]:
    rows = []
    for row in claims.to_dict("records"):
        start = next((start for start in CLAIMS if row["claim"].startswith(start)), "")
        origin, section = CLAIMS.get(start, (PAPER, row["study"]))
        rows.append(row | {"origin": origin, "section": section})
    return rows


def networks(settings: Any) -> list[str]:
    """The networks that some settings name, with the sizes of those that we ship."""
    sizes = read_csv(Path(__file__).with_name("networks.csv")).fillna(0)
    known = {(name, width): f" ({count:,} parameters)" for name, width, count in sizes.to_numpy()}

    def named(value: Any, key: str = "") -> Iterator[str]:
        if isinstance(value, list):
            yield from (name for each in value for name in named(each, key))
        elif isinstance(value, dict) and key in ("network", "models"):
            width = int(value.get("width") or 0)
            size = known.get((value["name"], width), f" (width {width})" * bool(width))
            yield value["name"] + size
        elif isinstance(value, dict):
            yield from (name for inner, each in value.items() for name in named(each, inner))

    return list(dict.fromkeys(named(settings)))


def trained(study: str, settings: dict[str, Any]) -> list[str]:
    """A study with no network of its own trains those of the paper that it extends."""
    own, every = networks(settings.get(study) or {}), networks(settings)
    return {"variants": every, "noise": every[:1]}.get(study, own or every)


def _rest(study: dict[str, Any], about: dict[str, Any]) -> str:
    seeds = len({run["keys"]["seed"] for run in about["runs"]})
    so_far = f"{seeds} of the planned " * (seeds < study["seeds"])
    datasets = " and ".join(about["datasets"].values())
    return f"{so_far}{counted(study['seeds'], 'seed')}, on {datasets}."


def cscore(about: dict[str, Any], ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, str]:
    study = about["settings"]["cscore"]

    def best(rows: pd.DataFrame, column: str) -> str:
        tops = (
            each.loc[each[column].idxmax()]
            for _, each in rows.dropna(subset=column).groupby("dataset", sort=False)
        )
        titles = about["datasets"] | {"cifar100": "CIFAR-100", "cifar10": "CIFAR-10"}
        found = [
            f"{top[column]:.3f} on {titles[top['dataset']]} ({top['setting']})" for top in tops
        ]
        return " and ".join(found) or "not defined"

    epochs = counted(study["recipe"]["epochs"], "epoch")
    return {
        "ran": f"The network '{study['network']['name']}', {epochs} and {_rest(study, about)}",
        "table": f"Our best Spearman is {best(ours, 'value')}; "
        f"the paper's is {best(theirs, 'published')}.",
    }


def ordering(about: dict[str, Any], ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, str]:
    study = about["settings"]["ordering"]

    def rejections(rows: pd.DataFrame, column: str) -> str:
        values = rows.loc[rows["metric"] == "acc1_p", column].dropna()
        return f"{(values < ALPHA).sum()} of {len(values)}"

    networks = " and ".join(f"'{model['name']}'" for model in study["models"])
    return {
        "ran": f"{networks}, {counted(study['epochs'], 'epoch')}, {study['folds']} folds and "
        + _rest(study, about),
        "table": f"At {ALPHA}, the paper's test finds that folds differ in accuracy@1 in "
        f"{rejections(ours, 'value')} of our settings, "
        f"and in {rejections(theirs, 'published')} of its own.",
    }


def papers(root: Path, built: list[str]) -> dict[str, dict[str, str]]:
    found = {}
    for name, describe in {"cscore": cscore, "ordering": ordering}.items():
        if name in built:
            tables = (t[t["study"] == name] for t in (read_csv(root / "table1.csv"), published()))
            found[name] = describe(files.read_json(root / name / "provenance.json"), *tables)
    return found
