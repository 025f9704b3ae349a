"""The studies that there are, and their files: at a scale, and in the committed reference."""

import importlib
from collections.abc import Collection
from pathlib import Path

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import encode
from learnorder.studies.experiment import Experiment, Study

_PLANS = {
    path.parent.name: importlib.import_module(f"learnorder.studies.{path.parent.name}.plan")
    for path in Path(__file__).parent.glob("*/plan.py")
}
STUDIES: dict[str, Study] = {
    name: _PLANS[name].STUDY for name in sorted(_PLANS, key=lambda name: _PLANS[name].STUDY.rank)
}
PAPERS = ["cscore", "ordering"]
EXTENSIONS = [name for name in STUDIES if name not in PAPERS]
# What the verdicts read.
CLAIMED = [*PAPERS, "predictors", "variants", "orders", "more_folds", "paper_recipe"]
FOLDER = Path("results/reference")
TABLE_FORMS, FIGURE_FORMS = ("csv", "md", "tex"), ("png", "pdf")


def plan_all(data: Catalogue) -> dict[str, Experiment]:
    return {name: _PLANS[name].experiment(data) for name in STUDIES}


def measurements(root: str, names: Collection[str]) -> list[str]:
    return [f"{root}/{file}" for name in names for file in STUDIES[name].measurements]


def summaries(root: str, names: Collection[str]) -> list[str]:
    return [f"{root}/{name}/summary.csv" for name in PAPERS if name in names]


def figures(root: str, names: Collection[str] = PAPERS) -> list[str]:
    return [
        f"{root}/{stem}.{form}"
        for n in names
        for stem in STUDIES[n].figures
        for form in FIGURE_FORMS
    ]


def products(root: str, names: Collection[str]) -> list[str]:
    tables = [
        f"{root}/{stem}.{form}" for n in names for stem in STUDIES[n].tables for form in TABLE_FORMS
    ]
    return [*measurements(root, names), *tables, *figures(root, names)]


def contents(root: str, names: Collection[str]) -> list[str]:
    """All that a report of these experiments shows.

    A claim without measurements is inconclusive in a reference. At the active scale its runs would
    be trained, so there the verdicts wait until all that they read has been measured.
    """
    stems = ["table1"] if summaries(root, names) else []
    if Path(root).parent == FOLDER or set(CLAIMED) <= set(names):
        stems.append("claims")
    return [*products(root, names), *(f"{root}/{s}.{form}" for s in stems for form in TABLE_FORMS)]


def experiments(bundle: Path, root: str) -> list[str]:
    """The experiments that a reference has, here or in the package."""
    return [
        name
        for name in STUDIES
        if all(
            Path(file).exists() or (bundle / file).exists() for file in measurements(root, [name])
        )
    ]


def scales(bundle: Path) -> list[str]:
    roots = [f"{FOLDER}/{scale}" for scale in ("demo", "cpu", "gpu", "paper")]
    return [root for root in roots if experiments(bundle, root)]


def packaged(bundle: Path) -> list[str]:
    """The measurements that the package holds and the working folder lacks."""
    paths = [Path(file) for root in scales(bundle) for file in measurements(root, STUDIES)]
    return [str(p.relative_to(FOLDER)) for p in paths if (bundle / p).exists() and not p.exists()]


def left_out(names: Collection[str]) -> list[str]:
    return [
        ", ".join([*STUDIES[name].tables, *STUDIES[name].figures])
        for name in STUDIES
        if name not in names
    ]


def varied(plain: dict[str, Experiment], tagged: dict[str, Experiment]) -> list[str]:
    """The studies that a variation is about: an extension only if its own section has changed."""

    def is_varied(name: str) -> bool:
        first, second = (encode(side[name].measure.arguments, True) for side in (plain, tagged))
        about = (tagged[name].provenance or tagged[name].measure).arguments["about"]
        sections = {key.split(".")[0] for key in about.get("changes", {})}
        return first != second and (name in PAPERS or next(iter(about["settings"])) in sections)

    return list(filter(is_varied, STUDIES))
