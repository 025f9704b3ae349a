"""The cscore study: learn to predict C-scores on one task, and test on it and on another.

Each method, which is a loss such as BPR or regression, is trained for each seed on the training
part of the *source* data set. It is tested on the source's test part, and on every scored image of
the *unseen* task. Only a data set's training images have C-scores, so all these rows come from
`images("train")`. The scores are the published ones, or are estimated by training on subsets.

The studies `variants`, `overfitting` and `predictors` plan with the functions here too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from learnorder.difficulty.plan import held_out_runs
from learnorder.difficulty.subsets import models_per_round
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue, Which
from learnorder.planning.datasets import Dataset
from learnorder.planning.runs import PlannedRun, Rows, RunSpec
from learnorder.planning.shared import run_spec
from learnorder.planning.steps import Source, Step
from learnorder.reporting.provenance import Head, StoredFiles
from learnorder.settings import variation
from learnorder.settings.plugged import Method
from learnorder.settings.spec import Curves, Objective
from learnorder.settings.studies import CScore
from learnorder.studies.experiment import (
    VALIDATION,
    Call,
    Experiment,
    Study,
    about,
    of_runs,
    shown_name,
    trained_on,
)
from learnorder.training.plan import plan_run

# A change to these settings leaves the results comparable with the paper's.
FREE_SETTINGS = ("methods", "seeds", "eval_every", "curve_rows", "pretrained_model")
MEASURED = {"metrics": "metrics.csv", "curves": "curves.csv"}
PAPERS_METHODS = ["bpr", "regression", "bins-5", "bins-10", "bins-20", "bins-40"]
STUDY = Study(
    question="Can an example's difficulty be predicted?",
    measurements=[
        "cscore/metrics.csv",
        "cscore/curves.csv",
        "cscore/baselines.csv",
        "cscore/histograms.csv",
        "cscore/provenance.json",
    ],
    tables=["cscore/table1"],
    figures={
        "cscore/fig1": "Figure 1. The distribution of C-scores in each data set.",
        "cscore/fig2": "Figure 2. The squared error of regression, and of predicting the mean.",
        "cscore/fig3": "Figure 3. Accuracy by number of bins, beside chance and the largest bin.",
        "cscore/fig4": "Figure 4. The share of pairs that BPR puts in the right order.",
    },
)


class TrainAndTests(NamedTuple):
    train: Rows
    tests: dict[str, Rows]  # By the keys of their data sets.


@dataclass(frozen=True)
class PlannedTruth:
    """A test set's labels and true scores. The jobs receive it as a `measure.Truth`."""

    data: Step
    scores: Step
    name: str  # The test set's name in tables.


def scores(catalogue: Catalogue, which: Which) -> Step:
    """Plan the true C-scores of a data set's training part."""
    return _scores(catalogue, catalogue.dataset(which))


@lru_cache(maxsize=8)  # Many steps ask for the scores, and estimating them plans many runs.
def _scores(catalogue: Catalogue, dataset: Dataset) -> Step:
    if not dataset.has_estimated_scores():
        return dataset.published_scores()
    estimator = catalogue.settings.estimator
    images = dataset.images("train")
    runs = []
    ratios = []  # For each run, the share of the rows that it trains on.
    for ratio in estimator.ratios:
        # The models of one round together hold out every row at least once.
        models = estimator.repeats * models_per_round(ratio)
        runs += held_out_runs(catalogue, estimator, Rows(images), ratio, models, dataset.has_groups)
        ratios += [ratio] * models
    catalogue.plan.train(f"subsets/{dataset.key}", runs, estimator.models_per_job)
    return catalogue.plan.step(
        "difficulty.estimate",
        "data/estimates",
        dataset.key,
        runs=runs,
        data=images,
        ratios=ratios if dataset.has_groups else None,  # Otherwise each run records its own.
    )


def objective(study: CScore, method: Method) -> Objective:
    """Return a method's loss, with the study's switches (such as `sigmoid`) that apply to it."""
    if method.bins:
        return Objective(name="bins", bins=method.bins, class_weights=study.class_weights)
    if method.name != "bpr":
        return Objective(name=method.name, options=method.options, sigmoid=study.sigmoid)
    return Objective(
        name="bpr",
        sigmoid=study.sigmoid,
        naive=study.naive_log_bpr,
        turned=study.turned_log_bpr,
        logarithmic=study.naive_log_bpr or study.turned_log_bpr or study.log_bpr,
    )


def examples(catalogue: Catalogue, study: CScore) -> TrainAndTests:
    """Return the training rows and the test sets.

    With `evaluate_on: validation`, the only test set is the validation rows, so that a recipe can
    be chosen without seeing the real test sets.
    """
    source = catalogue.dataset(study.source)
    images = source.images("train")
    split = catalogue.split(study.source)
    targets = scores(catalogue, study.source)

    def part(name: str) -> Rows:
        return Rows(images, split, name, targets)

    if study.evaluate_on == "validation":
        return TrainAndTests(part("fit"), {source.key + VALIDATION: part("validation")})
    tests = {source.key: part("test")}
    if study.unseen:
        unseen = catalogue.dataset(study.unseen)
        if unseen.images("train").identity == images.identity:
            raise UserError(f"cscore.unseen, {unseen.name}, holds the same images as the source.")
        tests[unseen.key] = Rows(at_size_of(catalogue, source, unseen))
    return TrainAndTests(part("train"), tests)


def at_size_of(catalogue: Catalogue, source: Dataset, unseen: Dataset) -> Step:
    """Return the unseen task's images, resized if a user's data set makes the sizes differ."""
    images = unseen.images("train")
    are_both_shipped = source.choice.is_shipped and unseen.choice.is_shipped
    if source.choice.has_photographs or are_both_shipped:
        return images
    side = source.shape().side
    if unseen.shape().side == side:
        return images
    return catalogue.plan.step("data.resized", "data/resized", unseen.key, data=images, side=side)


def pretrained(catalogue: Catalogue, study: CScore) -> Source | None:
    """Return the model whose weights the study's networks start from, if any."""
    return catalogue.pretrained(study.pretrained_model) if study.pretrained else None


def training(catalogue: Catalogue, study: CScore, loss: Objective, seed: int) -> RunSpec:
    """Return the specification of one run that learns the source data set's C-scores."""
    train, tests = examples(catalogue, study)
    if study.rows:  # A sample is a split of its own, whose "train" has no validation row.
        train = replace(train, split=catalogue.sample(study.source, study.rows), part="train")
    return replace(
        run_spec(catalogue, study, seed=seed, train=train, tests=tests, objective=loss),
        curves=Curves(every=study.eval_every, rows=study.curve_rows),
        pretrained=pretrained(catalogue, study),
    )


def runs(catalogue: Catalogue, study: CScore) -> list[PlannedRun]:
    """Plan one run, in a job of its own, for each method and seed."""
    planned = []
    for method in study.methods:
        first = training(catalogue, study, objective(study, method), seed=0)
        for seed in range(study.seeds):
            spec = replace(first, seed=seed)
            run = plan_run(catalogue, "cscore", f"{method.file_name}-seed{seed}", spec)
            catalogue.plan.train(f"cscore/{run.name}", [run])
            planned.append(PlannedRun({"setting": method.label, "seed": seed}, run))
    return planned


def truth(catalogue: Catalogue) -> dict[str, PlannedTruth]:
    """Return the labels and true C-scores of each test set, by its key."""
    truths = {}
    for key, rows in examples(catalogue, catalogue.settings.cscore).tests.items():
        true_scores = scores(catalogue, key.removesuffix(VALIDATION))
        truths[key] = PlannedTruth(rows.data, true_scores, shown_name(catalogue, key))
    return truths


def head(catalogue: Catalogue, sections: list[str], comparable: Sequence[str] = ()) -> Head:
    """Return the provenance's header for a study that uses the cscore study's test sets.

    Unlike `about`, it also records the file of each test set's true C-scores.
    """
    truths = truth(catalogue)
    base_head = about(catalogue, list(truths), sections, comparable)
    stored = dict(base_head.stored)
    for key, each in truths.items():
        known = stored.get(each.name, StoredFiles(key))
        stored[each.name] = replace(known, scores=each.scores)
    return replace(base_head, stored=stored)


def measure(truths: dict[str, PlannedTruth]) -> Call:
    """Return the call that measures runs against these true scores."""
    return Call("studies.cscore.measure", {"truth": truths}, MEASURED)


def experiment(catalogue: Catalogue) -> Experiment:
    study = catalogue.settings.cscore
    train, tests = examples(catalogue, study)
    truths = truth(catalogue)
    summarise = Call(
        "studies.cscore.summarise",
        {
            "train": train,
            "tests": tests,
            "truth": truths,
            "bins": [method.bins for method in study.methods if method.bins],
            "imagenet": catalogue.scores_at_hand("imagenet"),  # Figure 1 shows them too.
        },
        {"baselines": "baselines.csv", "histograms": "histograms.csv"},
    )
    has_papers_settings = variation.is_papers(catalogue.settings, "cscore", *FREE_SETTINGS)
    comparable = PAPERS_METHODS if has_papers_settings else []
    provenance_head = trained_on(head(catalogue, ["cscore"], comparable), study.rows)
    return of_runs(STUDY, runs(catalogue, study), measure(truths), provenance_head, summarise)
