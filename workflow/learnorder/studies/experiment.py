"""What a study's `plan.py` declares: `STUDY`, and `experiment(catalogue) -> Experiment`.

A `Study` names the files of the study, whatever the settings. An `Experiment` is the study as it is
planned under the active settings: its runs, and the calls that turn them into measurements.

A data set has three labels. Its *key* is used in stored runs, its *name* in tables, and its *title*
in captions. For CIFAR-100 they are "cifar100", "cifar100" and "CIFAR-100". For a folder of a user's
images, the key is "images-<digest>". Here, a test set goes by its data set's key, perhaps with the
suffix `VALIDATION`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from learnorder.core import plugins
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.datasets import Dataset
from learnorder.planning.runs import PlannedRun
from learnorder.planning.steps import Arguments, encode
from learnorder.reporting.provenance import Head, StoredFiles
from learnorder.settings import variation
from learnorder.settings.model import Settings
from learnorder.studies import originals

VALIDATION = "-validation"  # The suffix of a test set that consists of the validation rows.


@dataclass(frozen=True)
class Study:
    """A study's files, by their paths under a scale's folder, such as results/cpu.

    The paths of tables and figures have no suffix, since each is written in several formats.
    """

    question: str
    # The files that are committed under results/reference. The last one is the provenance.
    measurements: Sequence[str]
    tables: Sequence[str] = ()
    figures: Mapping[str, str] = field(default_factory=dict)  # Each figure's caption, by its path.
    # The package under studies/ whose table.py and figures.py the shared Snakemake rules run for
    # this study. It is empty if the study has rules of its own.
    programs: str = ""


@dataclass(frozen=True)
class Call:
    """A call of a module's `main`. `outputs` has a file name for each output parameter.

    `module` is named within the package, such as "studies.ordering.measure". `arguments` may hold
    planned steps, which `main` receives as the paths of their files.
    """

    module: str
    arguments: Arguments
    outputs: Mapping[str, str]


@dataclass(frozen=True)
class Experiment:
    """A study as it is planned under the active settings."""

    study: Study
    runs: list[PlannedRun]
    head: Head  # The provenance's header, which describes the data and the settings.
    measure: Call  # Writes the metrics of the runs.
    provenance: Call | None = None  # Writes the provenance. None if `measure` writes it.
    # Writes the statistics of the data that the figures need, such as histograms of the scores.
    summarise: Call | None = None


def of_runs(
    study: Study,
    runs: Sequence[PlannedRun],
    measure: Call,
    head: Head,
    summarise: Call | None = None,
) -> Experiment:
    """Return an `Experiment` that measures these runs and writes their provenance.

    Its `measure` is the given call, with the runs added as the argument `runs`.
    """
    # Flag the runs that an older version of the code trained (see `keep_old_runs`). The others get
    # None rather than False, because `encode` leaves None out of a job's arguments.
    runs = [replace(each, older_code=each.run.is_older or None) for each in runs]
    measure = replace(measure, arguments={"runs": runs, **measure.arguments})
    provenance = Call(
        "reporting.provenance",
        {"runs": runs, "about": head, "data": runs[0].spec.train.data},
        {"output": "provenance.json"},
    )
    return Experiment(study, runs, head, measure, provenance, summarise)


def shown_name(catalogue: Catalogue, key: str) -> str:
    """Return the name that tables show for the test set that stored runs call `key`."""
    name = _dataset_of(catalogue, key).name
    return name + VALIDATION if key.endswith(VALIDATION) else name


def about(
    catalogue: Catalogue,
    test_sets: Sequence[str],
    sections: Sequence[str],
    comparable: Sequence[str] = (),
) -> Head:
    """Return the header of a study's provenance: its scale, data sets and settings.

    Args:
        test_sets: The keys of the test sets. The first belongs to the data set that is trained on.
        sections: The sections of the settings that the study reads, the study's own first.
        comparable: The rows of Table 1 whose settings are the paper's. This list is emptied if
            any of the data sets differs from the original.
    """
    settings = catalogue.settings
    sections = list(sections)
    if "cscore" in sections and _estimates_scores(catalogue):
        sections.append("estimator")

    titles = {}
    stored = {}
    for key in test_sets:
        dataset = _dataset_of(catalogue, key)
        name = shown_name(catalogue, key)
        titles[name] = f"{dataset.title} validation" if key.endswith(VALIDATION) else dataset.title
        if originals.difference(catalogue, dataset.key):
            titles[name] += " (not the original)"
            comparable = ()
        if row_files := dataset.row_files():
            stored[name] = StoredFiles(key, row_files.listing, row_files.images)
        # A data set of large photographs has a settings section of its own, such as `imagenet`. The
        # constant PHOTOGRAPHS in the data set's module holds that section's name.
        if dataset.choice.has_photographs:
            sections.append(plugins.declared("datasets", dataset.key, "PHOTOGRAPHS"))

    values = {name: _section_as_json(settings, name) for name in sections}
    return Head(
        scale=settings.scale,
        changes=_changes(settings, sections),
        datasets=titles,
        comparable=list(comparable),
        # `arithmetic` adds `precision` and `deterministic`, unless they have their defaults.
        settings=values | encode(settings.arithmetic),
        stored=stored,
    )


def trained_on(head: Head, rows: int | None) -> Head:
    """Return a copy of `head` whose first data set's title says how many rows were trained on.

    If `rows` is None, training used all rows, and `head` is returned unchanged.
    """
    if not rows:
        return head
    name = head.first_dataset
    title = f"{head.datasets[name]} (trained on {rows:,} rows)"
    return replace(head, datasets=head.datasets | {name: title})


def _dataset_of(catalogue: Catalogue, test_set: str) -> Dataset:
    return catalogue.dataset(test_set.removesuffix(VALIDATION))


def _estimates_scores(catalogue: Catalogue) -> bool:
    """Whether the cscore study has a data set whose C-scores the workflow must estimate."""
    study = catalogue.settings.cscore
    choices = [choice for choice in (study.source, study.unseen) if choice]
    return any(catalogue.dataset(choice).has_estimated_scores() for choice in choices)


def _section_as_json(settings: Settings, name: str) -> Any:
    """Return a section of the settings as JSON, with methods and networks named as in tables."""
    if name.startswith("comparisons."):
        return encode(settings.comparisons[name.removeprefix("comparisons.")])
    values = encode(getattr(settings, name))
    if name == "cscore":
        values["methods"] = [method.label for method in settings.cscore.methods]
    if name == "ordering":
        for written, model in zip(values["models"], settings.ordering.models, strict=True):
            written["name"] = model.label
    return values


def _changes(settings: Settings, sections: Sequence[str]) -> dict[str, Any]:
    """Return the settings that differ from the scale's and affect these sections, by dotted key."""
    relevant = [*sections, *settings.arithmetic]  # `precision` and `deterministic` affect any run.
    if "predictors" in sections:  # Predictors are fitted and measured on the cscore study's scores.
        relevant += ["cscore", "estimator"]
    prefixes = tuple(f"{name}." for name in relevant)
    changes = variation.changes(settings)
    return {key: value for key, value in changes.items() if f"{key}.".startswith(prefixes)}
