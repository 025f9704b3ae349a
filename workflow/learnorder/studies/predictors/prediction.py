"""Plan one predictor's scores for some rows, with all the evidence that it asks for.

A predictor's module declares in `USES` which *evidence* it needs: features, neighbours, a recorded
training and so on. Each becomes a step here, and the step `difficulty.predict` then calls the
predictor. A *blend* has other predictors' scores as its `parts`, which are planned in the same way.

A *fitted* predictor also uses "source": it learns from the true C-scores of `cscore.source`. That
data set is split into "train" and "test", and "train" again into "fit" and "validation". It is
fitted on "train", except that:

- under `evaluate_on: validation`, it is fitted on "fit";
- a blend with a network that learnt those C-scores is *stacked*: the network trains on "fit", and
  the blend's weights are fitted on "validation".
"""

from dataclasses import dataclass, replace

from learnorder.core import plugins
from learnorder.difficulty.plan import held_out_runs, support
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Rows
from learnorder.planning.shared import changed, features, run_spec
from learnorder.planning.steps import Step, ancestry
from learnorder.settings.plugged import Predictor
from learnorder.settings.studies import HeldOut
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.predictors.trained import PlannedTrained, trained_network
from learnorder.training.plan import plan_run

HELD_OUT_RUNS_PER_JOB = 2


@dataclass
class PlannedEvidence:
    """A predictor's inputs for some rows. Of the optional evidence, it gets what `USES` names."""

    data: Step
    split: Step | None = None
    targets: Step | None = None
    dynamics: Step | None = None  # A classifier's run that records how it learns each row.
    margins: list[Step] | None = None  # Classifiers that each predict the rows that they left out.
    features: Step | None = None
    neighbours: Step | None = None
    support: Step | None = None
    trained: PlannedTrained | None = None  # A network that learnt the source's C-scores.
    truth: Step | None = None  # The true C-scores.
    parts: list[Step] | None = None  # The scores of the predictors that a blend combines.


@dataclass(frozen=True)
class SourceTask:
    """What a fitted predictor learns from: the evidence and true scores of `cscore.source`."""

    evidence: PlannedEvidence
    split: Step
    scores: Step
    part: str | None  # The part of the split to fit on, if it is not the training part.


def prediction(
    catalogue: Catalogue, name: str, dataset: str, rows: Rows | None = None, repeat: int = 0
) -> Step:
    """Plan the scores that the predictor `name` gives to a data set.

    Args:
        dataset: The data set's key.
        rows: The training part of a split, if the predictor is to see no other rows.
        repeat: Which of the predictor's `seeds` to take, counted from 0.
    """
    rows = rows or Rows(catalogue.images(dataset, "train"))
    return _Planner(catalogue, name, repeat).scores(dataset, rows)


def scored(catalogue: Catalogue, predictor: str, train: Rows) -> Step:
    """Plan scores for a split's training rows. The predictor gets only those rows and targets."""
    return prediction(catalogue, predictor, train.dataset, train)


def work_behind(catalogue: Catalogue, scores: Step, dataset: str) -> list[Step]:
    """Return the steps that count towards the cost of scores: all work on the data set's images.

    The source's true scores are taken as given, so estimating them does not count.
    """
    images = catalogue.images(dataset, "train")
    given: tuple[Step, ...] = ()
    if dataset == catalogue.dataset(catalogue.settings.cscore.source).key:
        given = ancestry(cscore.scores(catalogue, dataset))
    # A step's ancestry is the step itself, and all that it depends on.
    return [step for step in ancestry(scores) if step not in given and images in ancestry(step)]


@dataclass(frozen=True)
class _Planner:
    """Plans the steps of the predictor `name`."""

    catalogue: Catalogue
    name: str
    repeat: int
    # Whether networks must not train on the source's validation rows, because a blend of their
    # outputs will be fitted on those rows.
    spares_validation: bool = False

    @property
    def method(self) -> Predictor:
        return self.catalogue.settings.predictors.named(self.name)

    @property
    def seed(self) -> int:
        # A blend passes its `repeat` on to its parts, which may have fewer seeds than it has.
        return self.method.seed + self.repeat % self.method.seeds

    @property
    def file_name(self) -> str:
        return self.name.replace(":", ".")

    def scores(self, dataset: str, rows: Rows) -> Step:
        method = self.method
        planner = self
        source = None
        if "source" in method.uses:
            # A blend that includes a trained network is fitted on the validation rows. On its
            # training rows, the network would look far better than it is.
            is_stacked = "trained" in self.catalogue.settings.predictors.all_uses(self.name)
            planner = replace(self, spares_validation=is_stacked or self.spares_validation)
            source = planner._source_task(is_stacked)
        return self.catalogue.plan.step(
            "difficulty.predict",
            "data/predictions",
            f"{dataset}-{self.file_name}",
            [plugins.stage("predictors", method.kind)],
            kind=method.kind,
            task=planner._evidence(dataset, rows),
            source=source,
            k=method.k,
            measure=method.measure,
            # None, unlike {}, is left out of the step's identity.
            options=method.options or None,
        )

    def _source_task(self, is_stacked: bool) -> SourceTask:
        catalogue = self.catalogue
        study = catalogue.settings.cscore
        source = catalogue.dataset(study.source).key
        part = "validation" if is_stacked else None
        # The validation rows are then the test set, so nothing may be fitted on them.
        if study.evaluate_on == "validation":
            if is_stacked:
                raise UserError(
                    f"The predictor {self.name} blends a trained network, so it is fitted on the "
                    "validation rows and cannot be measured on them. Set cscore.evaluate_on: test."
                )
            part = "fit"
        return SourceTask(
            evidence=self._evidence(source, Rows(catalogue.images(source, "train"))),
            split=catalogue.split(source),
            scores=cscore.scores(catalogue, source),
            part=part,
        )

    def _evidence(self, dataset: str, rows: Rows) -> PlannedEvidence:
        """Plan what the predictor asks to know about the rows."""
        catalogue = self.catalogue
        method = self.method
        uses = method.uses
        if method.clusters:
            rows = replace(rows, targets=self._clusters(dataset, rows, method.clusters))

        evidence = PlannedEvidence(rows.data, rows.split, rows.targets)
        if "dynamics" in uses:
            evidence.dynamics = self._dynamics_run(dataset, rows)
        if "margins" in uses:
            evidence.margins = self._held_out_runs(dataset, rows)
        if "features" in uses:
            evidence.features = self._features(dataset, method.space)
        if "neighbours" in uses:
            evidence.neighbours = self._neighbours(dataset, rows, method.space)
        if "support" in uses:
            evidence.support = support(
                catalogue,
                dataset,
                data=rows.data,
                features=self._features(dataset, method.space),
                split=rows.split,
                targets=rows.targets,
            )
        if "trained" in uses:
            evidence.trained = trained_network(
                catalogue, self.file_name, method, self.seed, dataset, self.spares_validation
            )
        if "truth" in uses:
            evidence.truth = cscore.scores(catalogue, dataset)
        if "parts" in uses:
            evidence.parts = [replace(self, name=part).scores(dataset, rows) for part in method.of]
        return evidence

    def _features(self, dataset: str, space: str | None) -> Step:
        """Plan the data set's frozen features. `space` names one of `predictors.backbones`."""
        assert space  # Validation of the settings ensures that this predictor has a `space`.
        backbone = self.catalogue.settings.predictors.backbones[space]
        return features(self.catalogue, dataset, backbone)

    def _neighbours(self, dataset: str, rows: Rows, space: str | None) -> Step:
        return self.catalogue.plan.step(
            "features.neighbours",
            "data/neighbours",
            dataset,
            features=self._features(dataset, space),
            split=rows.split,
            precision=self.catalogue.settings.arithmetic["precision"],
        )

    def _clusters(self, dataset: str, rows: Rows, space: str) -> Step:
        """Plan pseudo-labels, by clustering the images' features."""
        return self.catalogue.plan.step(
            "difficulty.clusters",
            "data/labels",
            f"{dataset}-clusters",
            data=rows.data,
            neighbours=self._neighbours(dataset, rows, space),
            split=rows.split,
        )

    def _classifier(self) -> HeldOut:
        """Return the settings of the classifiers that the predictor trains."""
        settings_key = f"predictors.methods.{self.name}.training"
        usual = self.catalogue.settings.predictors.held_out
        return changed(usual, self.method.training or {}, settings_key)

    def _dynamics_run(self, dataset: str, rows: Rows) -> Step:
        """Plan a run that records the training dynamics of each row."""
        name = f"{dataset}-clusters" if self.method.clusters else f"{dataset}-dynamics"
        if self.seed:
            name += f"-seed{self.seed}"
        spec = run_spec(self.catalogue, self._classifier(), seed=self.seed, train=rows)
        run = plan_run(self.catalogue, "subsets", name, replace(spec, dynamics=True))
        self.catalogue.plan.train(f"subsets/{name}", [run])
        return run

    def _held_out_runs(self, dataset: str, rows: Rows) -> list[Step]:
        training = self._classifier()
        runs = held_out_runs(self.catalogue, training, rows, training.ratio, training.models)
        self.catalogue.plan.train(f"subsets/{dataset}-held-out", runs, HELD_OUT_RUNS_PER_JOB)
        return runs
