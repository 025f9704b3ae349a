"""Plan `difficulty`: the images' features, the search for copies, any trainings, the scores.

Nothing runs here. A `Step` is a planned call of a module's `main`, with the file that it will
write. Its arguments make up its *identity*, which names that file. A `Source` is an argument that
`main` gets as one value, such as a path, but that enters the identity as another, such as a digest.
`own` is the user's input, with its settings, and `own.data` is the catalogue that holds the plan.

Effort `quick` needs only the labels' support. `standard` adds one training, and `full` adds many,
each on a share of the images, its *ratio*.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypedDict

from learnorder.data.models import check_place
from learnorder.difficulty import plan as shared
from learnorder.difficulty.subsets import models_per_round
from learnorder.own.ingest.plan import Input, Listed
from learnorder.planning import lock
from learnorder.planning.models import feature_model, is_dinov2
from learnorder.planning.runs import Rows
from learnorder.planning.shared import run_spec
from learnorder.planning.steps import Source, Step
from learnorder.training.plan import plan_run

# The side that `auto` stands for: first for thumbnails, then for photographs.
MODEL_SIZES = 84, 224
DINOV2_SIZES = 84, 126
GREY_SIZES = 64, 128


class Described(TypedDict):
    """The arguments that the search for copies and the scores share."""

    data: Step  # The images, decoded into small squares for training.
    features: Step
    greys: Source  # Small grey pictures, on which the search for copies compares the images.


class DifficultyPlan(Described):
    """The planned values from which the rules of `difficulty` take their arguments."""

    listing: Path
    copies: Step
    scores: Step
    about: dict[str, str | int]  # The fields of `page.About`.


class Parts(NamedTuple):
    """The user's training images, and their val and test images, as two data sets."""

    train: Step
    held_out: Step


def described_images(own: Listed) -> Described:
    """Plan the prepared images, their features and their grey pictures."""
    study = own.settings.difficulty
    check_place(study.model)
    images = own.images(study.training_size)
    return Described(data=images, features=_features(own, images), greys=_pictures(own, images))


def _features(own: Listed, images: Step) -> Step:
    study = own.settings.difficulty
    model = feature_model(own.data, study.model)
    default_sizes = DINOV2_SIZES if is_dinov2(study.model) else MODEL_SIZES
    size = own.size(study.image_size, default_sizes)
    precision = own.settings.arithmetic["precision"]
    return own.step(
        "own.difficulty.features",
        "data/own_features",
        listing=own.source,
        data=images,
        model=model,
        size=size,
        cache=own.cache("own.features", "own.difficulty.features", model.content, size, precision),
        precision=precision,
    )


def _pictures(own: Listed, images: Step) -> Source:
    """Plan the grey pictures, and return them with the other fields of `copies.Pictures`."""
    stage = "own.difficulty.greys"
    side = own.size("auto", GREY_SIZES)
    cache = own.cache("own.greys", stage, side)
    shrunk = own.step(
        stage, "data/own_greys", listing=own.source, data=images, side=side, cache=cache
    )
    # The cached verdicts on pairs also depend on the version of the code that made the pictures.
    verdicts = own.cache("own.verdicts", "own.difficulty.copies", lock.code(stage), side)
    fields = {"shrunk": shrunk, "listing": own.source, "verdicts": verdicts}
    # These fields follow from the images and from whether they are photographs, so only the latter
    # enters a step's identity. None is left out of it.
    return Source(fields, own.photographs or None, [shrunk])


def grouping(own: Listed) -> Step | None:
    """Plan the step that groups near copies, or return None if they are not to be grouped."""
    return shared.grouping(own.data, "own", **described_images(own))


def _parts(own: Input, images: Step, copies: Step | None) -> Parts:
    def part(name: str) -> Step:
        return own.plan.step(
            "difficulty.parts", "data/own_parts", name, data=images, part=name, copies=copies
        )

    return Parts(part("train"), part("held_out"))


def _tests(parts: Parts | None) -> dict[str, Rows] | None:
    """Return the user's val and test images as a run's extra test set, if there are any."""
    return {"given": Rows(parts.held_out)} if parts else None


def _dynamics(own: Input, images: Step, parts: Parts | None) -> Step:
    """Plan one training on all training images, which records how each of them fares."""
    train = Rows(parts.train if parts else images)
    spec = run_spec(own.data, own.settings.difficulty, seed=0, train=train, tests=_tests(parts))
    run = plan_run(own.data, "own", "dynamics", replace(spec, dynamics=True))
    own.plan.train("own/dynamics", [run])  # This gives the run a job.
    return run


def _held_out_runs(
    own: Input, images: Step, copies: Step | None, parts: Parts | None
) -> list[list[Step]]:
    """Plan, for each ratio, the trainings that predict the images which they left out."""
    study = own.settings.difficulty
    if parts:
        images = parts.train
        copies = None  # The training part already stores its groups.
    by_ratio = []
    for ratio in study.ratios:
        models = study.repeats * models_per_round(ratio)  # Each round leaves out every image.
        runs = shared.held_out_runs(
            own.data,
            study,
            Rows(images),
            ratio,
            models,
            grouped=True,
            copies=copies,
            tests=_tests(parts),
            study="own",
        )
        own.plan.train(f"own/ratio{ratio:g}", runs, study.models_per_job)
        by_ratio.append(runs)
    return by_ratio


def plan(own: Input) -> DifficultyPlan:
    study = own.settings.difficulty
    effort = own.settings.effort
    described = described_images(own)
    images = described["data"]
    has_both_parts = own.has_both_parts()  # Training images, and val or test images.
    support = shared.support(own.data, "own", apart=has_both_parts or None, **described)

    parts = None
    dynamics = None
    runs = []
    if effort == "standard":
        parts = _parts(own, images, copies=None) if has_both_parts else None
        dynamics = _dynamics(own, images, parts)
    elif effort == "full":
        copies = grouping(own)
        parts = _parts(own, images, copies) if has_both_parts else None
        runs = _held_out_runs(own, images, copies, parts)

    scores = own.plan.step(
        "own.difficulty.scores",
        "data/own_scores",
        effort,
        effort=effort,
        support=support,
        runs=runs,
        dynamics=dynamics,
        parts=list(parts) if parts else None,
    )
    about: dict[str, str | int] = {
        "effort": effort,
        "model": study.model,
        "image_size": described["features"].arguments["size"],
        "network": study.network.name,
        "trainings": sum(len(of_ratio) for of_ratio in runs),
    }
    return {
        **described,
        "listing": own.file,
        "copies": shared.find_copies(own.data, "own", **described),
        "scores": scores,
        "about": about,
    }
