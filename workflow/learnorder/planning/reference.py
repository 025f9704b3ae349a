"""Which files each experiment measures, and which tables and figures are made from them."""

from collections.abc import Collection
from pathlib import Path

FOLDER = Path("results/reference")
PAPERS = ["cscore", "ordering"]
EXTENSIONS = ["predictors", "variants", "curriculum", "orders"]

MEASUREMENTS = {
    "cscore": [
        *(f"cscore/{name}.csv" for name in ("metrics", "curves", "baselines", "histograms")),
        "cscore/provenance.json",
    ],
    "ordering": [
        *(f"ordering/{name}.csv" for name in ("metrics", "folds", "batches")),
        "ordering/provenance.json",
    ],
    "predictors": ["cscore/predictors.csv", "cscore/predictors.json"],
    **{name: [f"{name}/metrics.csv", f"{name}/provenance.json"] for name in EXTENSIONS[1:]},
}
TABLES = {
    "cscore": ["cscore/table1"],
    "ordering": ["ordering/table1", "ordering/anova", "ordering/variance"],
    "predictors": [],
    "variants": ["variants/gains"],
    "curriculum": ["curriculum/gains"],
    "orders": ["orders/variance", "orders/choice", "orders/gains"],
}
FIGURES = {
    "cscore": [f"cscore/fig{number}" for number in range(1, 5)],
    "ordering": [f"ordering/fig{number}" for number in range(1, 6)],
    "predictors": ["cscore/predictors"],
    "variants": [],
    "curriculum": ["curriculum/gains"],
    "orders": ["orders/arms"],
}
TABLE_FORMS, FIGURE_FORMS = ("csv", "md", "tex"), ("png", "pdf")


def measurements(root: str, names: Collection[str]) -> list[str]:
    return [f"{root}/{file}" for name in names for file in MEASUREMENTS[name]]


def summaries(root: str, names: Collection[str]) -> list[str]:
    return [f"{root}/{name}/summary.csv" for name in PAPERS if name in names]


def figures(root: str, names: Collection[str] = PAPERS) -> list[str]:
    return [f"{root}/{stem}.{form}" for n in names for stem in FIGURES[n] for form in FIGURE_FORMS]


def products(root: str, names: Collection[str]) -> list[str]:
    tables = [f"{root}/{stem}.{form}" for n in names for stem in TABLES[n] for form in TABLE_FORMS]
    return [*measurements(root, names), *tables, *figures(root, names)]


def contents(root: str, names: Collection[str]) -> list[str]:
    """All that a report of these experiments shows.

    A claim without measurements is inconclusive in a reference. At the active scale its runs would
    be trained, so there the verdicts wait until every experiment has been measured.
    """
    stems = ["table1"] if summaries(root, names) else []
    if Path(root).parent == FOLDER or len(names) == len(MEASUREMENTS):
        stems.append("claims")
    return [*products(root, names), *(f"{root}/{s}.{form}" for s in stems for form in TABLE_FORMS)]


def experiments(bundle: Path, root: str) -> list[str]:
    """The experiments that a reference has, here or in the package."""
    return [
        name
        for name in MEASUREMENTS
        if all(
            Path(file).exists() or (bundle / file).exists() for file in measurements(root, [name])
        )
    ]


def scales(bundle: Path) -> list[str]:
    roots = [f"{FOLDER}/{scale}" for scale in ("demo", "cpu", "gpu", "paper")]
    return [root for root in roots if experiments(bundle, root)]


def packaged(bundle: Path) -> list[str]:
    """The measurements that the package holds and the working folder lacks."""
    paths = [Path(file) for root in scales(bundle) for file in measurements(root, MEASUREMENTS)]
    return [str(p.relative_to(FOLDER)) for p in paths if (bundle / p).exists() and not p.exists()]


def left_out(names: Collection[str]) -> list[str]:
    return [
        ", ".join([*TABLES[name], *FIGURES[name]]) for name in MEASUREMENTS if name not in names
    ]
