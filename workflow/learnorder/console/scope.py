"""Which studies or analyses `check` and `status` are about, and which stored files those read.

Beside `check` or `status`, other targets are not built. They only choose the subject:
`snakemake check pruning` is about the pruning study, and `snakemake status results/table1.csv`
about both papers. A study is an experiment, and an analysis works on the user's `images=`.
"""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from learnorder.errors import UserError
from learnorder.settings import bundle
from learnorder.settings.model import Settings
from learnorder.studies.experiment import Experiment
from learnorder.studies.reference import CLAIMED, PAPERS, STUDIES

if TYPE_CHECKING:  # A command without images= need not load the readers of images.
    from learnorder.own.plan import Own

ANALYSES = ["difficulty", "order_effect", "evaluate"]  # The analyses of a user's own images.


def scope(targets: Collection[str], settings: Settings) -> list[str]:
    """Return the names of the studies and analyses behind the targets beside `check` or `status`.

    With no such target, these are the analyses of images=, if that is given. Otherwise they are
    both papers, the user's comparisons, and each further study whose settings are changed.
    """
    studies = [*STUDIES, *settings.comparisons]
    names: set[str] = set()
    for target in targets:
        if target != "compare":  # `compare` is treated like giving no target.
            names |= _behind_target(Path(target), studies)
    if not names and settings.images:
        names = {"difficulty", "order_effect"}
    elif not names:
        names = {*PAPERS, *settings.comparisons, *_changed_studies(settings)}
    return [name for name in [*studies, *ANALYSES] if name in names]


def _behind_target(target: Path, studies: list[str]) -> set[str]:
    """Return the studies and analyses that a target's folders or name mention, or both papers."""
    names = set()
    for word in [*target.parent.parts, target.stem]:
        if word in studies or word in ANALYSES:
            names.add(word)
        elif word == "extensions":
            names.update(studies)
        elif word == "claims":  # The verdicts rest on several studies.
            names.update(CLAIMED)
        elif word == "curate":  # It works from the scores of `difficulty`.
            names.add("difficulty")
    return names or set(PAPERS)


def _changed_studies(settings: Settings) -> list[str]:
    plain = bundle.shipped(bundle.root(), {"scale": settings.scale})
    return [name for name in STUDIES if getattr(settings, name) != getattr(plain, name)]


def stored_files(
    names: Iterable[str], experiments: Mapping[str, Experiment], own: "Own | None"
) -> dict[str, object]:
    """Return, for each study or analysis, the part of the plan that holds the steps which it reads.

    The parts differ in type. Callers only search them for steps, as `steps_behind` does.

    Args:
        names: What `scope` returned.
        experiments: Each study's plan.
        own: The plan for images=, if given. It has an attribute for each of the `ANALYSES`.

    Raises:
        UserError: An analysis is named, but the settings give no images.
    """
    planned: dict[str, object] = {}
    for name in names:
        if name not in ANALYSES:
            experiment = experiments[name]
            calls = [experiment.measure, experiment.summarise]
            planned[name] = [call.arguments for call in calls if call]
        elif own:
            planned[name] = getattr(own, name)
        else:
            raise UserError("Name your images with --config images=PATH.")
    return planned
