"""Each loss at each length of training, scored on its own training rows and on the test rows.

The networks learn C-scores as in the cscore study, but from a sample of its training rows and with
this study's augmentation, so that the longer runs can memorise them. Each run has two test sets:
the source's test rows, and "train", which is the sample itself.
"""

from dataclasses import replace
from itertools import product
from math import ceil

from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, PlannedRun
from learnorder.planning.shared import changed, run_spec
from learnorder.settings.fields import Changes
from learnorder.settings.model import Settings
from learnorder.settings.spec import Objective
from learnorder.settings.studies import CScore, Sample
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.experiment import Experiment, Study, about, of_runs
from learnorder.training.plan import plan_run

STUDY = Study(
    question="Does BPR lead only once the network memorises?",
    measurements=["overfitting/metrics.csv", "overfitting/provenance.json"],
    tables=["cscore/overfitting"],
    figures={"cscore/overfitting": "Spearman on held-out rows, against that on the training rows."},
    programs="overfitting",
)
LOSSES = {
    "regression": Objective(name="regression"),
    "bpr": Objective(name="bpr"),
    "log_bpr": Objective(name="bpr", logarithmic=True),
}


def _losses(study: CScore) -> dict[str, Objective]:
    """Return the shipped losses and the user's own, by their names in the table.

    BPR and its logarithm each have a row, so the switches such as `log_bpr` do not apply.
    """
    losses = {}
    for label, loss in LOSSES.items():
        losses[label] = loss.model_copy(update={"sigmoid": study.sigmoid})
    for method in study.methods:
        if method.is_users:
            losses[method.label] = cscore.objective(study, method)
    return losses


def _training(settings: Settings, epochs: int) -> CScore:
    """Return the cscore study's settings, with these `epochs` and this study's augmentation."""
    full = settings.cscore.recipe
    recipe: Changes = {"epochs": epochs, "warmup_epochs": min(full.warmup_epochs, epochs)}
    if full.schedule == "steps":
        # The rate must decay within a shorter run too, so each milestone keeps its share of it.
        recipe["milestones"] = [ceil(epoch * epochs / full.epochs) for epoch in full.milestones]
    changes = {"recipe": recipe, "augmentation": settings.overfitting.augmentation}
    return changed(settings.cscore, changes, "overfitting")


def _runs(catalogue: Catalogue, sample: Sample, source: str) -> list[PlannedRun]:
    """Plan the runs on one sample of the training rows. `source` is the key of the test set."""
    settings = catalogue.settings
    examples = cscore.examples(catalogue, settings.cscore)
    split = catalogue.sample(settings.cscore.source, sample.rows)
    train = replace(examples.train, split=split, part="train")
    tests = {source: examples.tests[source], "train": train}
    losses = _losses(settings.cscore)
    pretrained = cscore.pretrained(catalogue, settings.cscore)

    planned = []
    for epochs, label, seed in product(sample.epochs, losses, range(settings.overfitting.seeds)):
        loss = losses[label]
        training = _training(settings, epochs)
        spec = run_spec(catalogue, training, seed=seed, train=train, tests=tests, objective=loss)
        spec = replace(spec, pretrained=pretrained)
        stem = loss.file_name if loss.is_users else label
        name = f"{stem}-rows{sample.rows}-epochs{epochs}-seed{seed}"
        run = plan_run(catalogue, "overfitting", name, spec)
        catalogue.plan.train(f"overfitting/{name}", [run])
        keys: Keys = {"loss": label, "rows": sample.rows, "epochs": epochs, "seed": seed}
        planned.append(PlannedRun(keys, run))
    return planned


def experiment(catalogue: Catalogue) -> Experiment:
    truths = cscore.truth(catalogue)
    source = next(iter(truths))  # The first test set is the held-out part of `cscore.source`.
    runs = []
    for sample in catalogue.settings.overfitting.samples:
        runs += _runs(catalogue, sample, source)
    truth = truths[source]  # It covers all rows of the data set, and so the training rows too.
    measure = cscore.measure({source: truth, "train": replace(truth, name="train")})
    return of_runs(STUDY, runs, measure, about(catalogue, [source], ["overfitting", "cscore"]))
