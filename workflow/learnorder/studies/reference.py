"""The list of all studies, and the paths of their files.

A *root* is a folder with one set of results: that of a scale (results/cpu), of a tag
(results/cpu/tags/hinge), or of either in the committed reference (results/reference/cpu).
A *bundle* is the folder with the Snakefile. It also holds the committed reference, for users who
run the workflow from another working folder.
"""

import importlib
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import get_args

from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.steps import encode
from learnorder.settings.bundle import root as own_bundle
from learnorder.settings.model import Scale
from learnorder.studies.comparison.plan import users
from learnorder.studies.experiment import Experiment, Study

PAPERS = ["cscore", "ordering"]
# The studies that the verdicts on the papers' claims are based on.
CLAIMED = [*PAPERS, "predictors", "variants", "more_folds", "noise"]
COMPARISONS = ["orders", "curriculum", "pruning", "transfer", "adaptive"]
_PLANS = {
    name: importlib.import_module(f"learnorder.studies.{name}.plan")
    for name in [*CLAIMED, "overfitting", "persistence", *COMPARISONS]
}
STUDIES: dict[str, Study] = {name: plan.STUDY for name, plan in _PLANS.items()}
FOLDER = Path("results/reference")
OURS = FOLDER / "cpu"  # The results that the project itself has measured.
# By study, the tags that repeat it under other conditions. Each has a section in our report.
FOLLOW_UPS = {
    "ordering": ["tiny-imagenet"],
    "adaptive": ["same-rate", "higher-rates", "fashion-mnist"],
}
JOINED_TABLES = ["table1", "published"]  # The tables that combine both papers.
TABLE_FORMS = ("csv", "md", "tex")
FIGURE_FORMS = ("png", "pdf", "caption.tex")


def plan_all(catalogue: Catalogue) -> dict[str, Experiment]:
    """Plan the shipped studies, and then the user's comparisons."""
    comparisons = catalogue.settings.comparisons
    taken = comparisons.keys() & STUDIES.keys()
    if taken:
        raise UserError(f"comparisons.{min(taken)} needs another name: a study has that one.")
    planned = {name: plan.experiment(catalogue) for name, plan in _PLANS.items()}
    return planned | {name: users(catalogue, name) for name in comparisons}


def _in_forms(root: str, stems: Iterable[str], forms: Iterable[str]) -> list[str]:
    return [f"{root}/{stem}.{form}" for stem, form in product(stems, forms)]


def measurements(root: str, names: Iterable[str]) -> list[str]:
    """Return the paths under `root` of the named studies' measurement files."""
    paths = []
    for name in names:
        paths += [f"{root}/{file}" for file in STUDIES[name].measurements]
    return paths


def figures(root: str, study: Study) -> list[str]:
    """Return the paths of a study's figures, in every file format."""
    return _in_forms(root, study.figures, FIGURE_FORMS)


def tables(root: str, stems: Iterable[str]) -> list[str]:
    """Return the paths of the named tables, in every file format."""
    return _in_forms(root, stems, TABLE_FORMS)


def products(root: str, studies: Iterable[Study]) -> list[str]:
    """Return the paths of the measurements, tables and figures of these studies."""
    paths = []
    for study in studies:
        paths += [f"{root}/{file}" for file in study.measurements]
        paths += tables(root, study.tables)
        paths += figures(root, study)
    return paths


def contents(root: str, studies: dict[str, Study]) -> list[str]:
    """Return every file that goes with a report of these studies."""
    papers = [name for name in PAPERS if name in studies]
    is_reference = Path(root).is_relative_to(FOLDER)
    stems = []
    # Outside the reference, a joined table would start the training of a paper that is missing.
    if papers == PAPERS or (papers and is_reference):
        stems += JOINED_TABLES
    if any(name in studies for name in CLAIMED):
        stems += ["claims", "power"]
    paths = products(root, studies.values()) + tables(root, stems)
    for name in studies:
        for tag in follow_ups(Path(root), name):
            paths += products(str(tag), [STUDIES[name]])
            paths.append(f"{tag}/report.html")
    return paths


def follow_ups(root: Path, study: str) -> list[Path]:
    """Return the roots of the tags that follow a study's section in the report of `root`."""
    if root != OURS:
        return []
    tags = [OURS / "tags" / tag for tag in FOLLOW_UPS.get(study, [])]
    return [tag for tag in tags if study in experiments(own_bundle(), str(tag))]


def experiments(bundle: Path, root: str) -> list[str]:
    """Return the studies with all their measurements under `root`, a root of the reference.

    Each file may be in the working folder or in the bundle.
    """
    present = []
    for name in STUDIES:
        paths = map(Path, measurements(root, [name]))
        if all(path.exists() or (bundle / path).exists() for path in paths):
            present.append(name)
    return present


def roots(bundle: Path) -> list[str]:
    """Return the roots of the reference that hold measurements: each scale's, then its tags'."""
    candidates = []
    for scale in get_args(Scale):
        tags = FOLDER / scale / "tags"
        folders = [*tags.glob("*"), *(bundle / tags).glob("*")]
        candidates.append(str(FOLDER / scale))
        candidates += sorted({str(tags / folder.name) for folder in folders})
    return [root for root in candidates if experiments(bundle, root)]


def packaged(bundle: Path) -> list[str]:
    """Return the measurements that only the bundle has, by their paths within the reference."""
    lacking = []
    for root in roots(bundle):
        for path in map(Path, measurements(root, STUDIES)):
            if (bundle / path).exists() and not path.exists():
                lacking.append(str(path.relative_to(FOLDER)))
    return lacking


def _measure_arguments(experiment: Experiment) -> dict[str, object]:
    """Return what an experiment's measuring job is given, in a form that can be compared."""
    return encode(experiment.measure.arguments, portable=True)


def differ(first: Experiment, second: Experiment) -> bool:
    """Say whether two experiments differ in their runs, or in the data to measure them against."""
    # The predictors' job is also given a description of the settings, which it does not measure.
    ignored = {"about": None}
    return _measure_arguments(first) | ignored != _measure_arguments(second) | ignored


def _is_varied(name: str, plain: Experiment, tagged: Experiment) -> bool:
    """Say whether `varied` lists this study. `plain` is the study without the variation."""
    if _measure_arguments(plain) == _measure_arguments(tagged):
        return False
    own_section = next(iter(tagged.head.settings))
    changed_sections = {key.partition(".")[0] for key in tagged.head.changes}
    return name in PAPERS or own_section in changed_sections


def varied(plain: dict[str, Experiment], tagged: dict[str, Experiment]) -> list[str]:
    """Return the studies to compare between the scale's settings (`plain`) and a variation.

    A paper counts if any of its runs has changed. Any other study counts only if the variation
    also changes that study's own section of the settings.

    Raises:
        UserError: If such a study has no data set that both `plain` and `tagged` use.
    """
    studies = [name for name in STUDIES if _is_varied(name, plain[name], tagged[name])]
    for name in studies:
        before = plain[name].head.datasets
        after = tagged[name].head.datasets
        if before.keys().isdisjoint(after):
            raise UserError(
                f"compare pairs results on one data set, but the {name} study has "
                f"{' and '.join(before)} at this scale, and {' and '.join(after)} under this tag."
            )
    return studies
