"""Count the work that is still to do, in images, and sort it into kinds that cost the same.

This is a part of `check`'s survey. Each run that is not stored becomes a `Task`: how many images it
trains on over all epochs, and how many it predicts. Tasks that cost the same for each image, such
as the seeds of one network, share a `Kind`, so the timing job need time only one of them. A task
whose data is not at hand is empty, and the report then gives its group's time as unknown.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from learnorder.console.check.records import (
    Group,
    Kind,
    Shape,
    Survey,
    Task,
    TimedFeatures,
    TimedRun,
)
from learnorder.console.scope import ANALYSES
from learnorder.core import files
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import resources_for
from learnorder.planning.runs import Rows
from learnorder.planning.steps import Job, Step, encode, steps_behind
from learnorder.settings.machine import Resources
from learnorder.studies import status

FEATURES = ("features.frozen", "own.difficulty.features")  # The stages that run a pretrained model.
WINDOW_COST = 0.75**2  # The share of the pixels in the smaller crops of early epochs.


class Workload:
    """Fills a survey's `groups` and `kinds`."""

    def __init__(
        self,
        catalogue: Catalogue,
        shapes: Mapping[Step, Shape],
        due: Iterable[Step],
        survey: Survey,
    ) -> None:
        """`shapes` are those of the data sets at hand, and `due` the steps still to be made."""
        self.catalogue = catalogue
        self.shapes = shapes
        self.due = set(due)
        self.survey = survey
        self.counted: set[Step | Job] = set()

    def add(self, study: str, planned: object) -> None:
        """Count the runs and features behind a study. Shared work counts for the first study.

        `planned` is the part of the plan that holds the study's steps: see `scope.stored_files`.
        """
        for step in steps_behind(planned):
            if step in self.counted:
                continue
            self.counted.add(step)
            if step in self.catalogue.plan.training:
                self._add_run(study, step)
            elif step.module in FEATURES and step.arguments.get("model"):
                self._add_features(study, step)

    def _add_run(self, study: str, run: Step) -> None:
        """Count a run as stored, or else count its whole job as still to do."""
        # `status.group` gives the run's folder under results/runs/, such as "cscore".
        group = self._group(study if study in ANALYSES else status.group(run))
        job = self.catalogue.plan.training[run]
        if run.is_stored():
            group.stored += 1
        elif run in self.due and job not in self.counted:
            self.counted.add(job)
            untrained = [each for each in job.steps if not each.is_stored()]
            group.jobs.append([self._run_task(study, each) for each in untrained])

    def _add_features(self, study: str, step: Step) -> None:
        group = self._group("features")
        if step.is_stored():
            group.stored += 1
        elif step in self.due:
            group.jobs.append([self._features_task(study, step)])

    def _group(self, name: str) -> Group:
        return self.survey.groups.setdefault(name, Group())

    def _resources(self, study: str, step: Step) -> Resources:
        settings = self.catalogue.settings
        return settings.own_resources if study in ANALYSES else resources_for([step], settings)

    def _features_task(self, study: str, step: Step) -> Task:
        shape = self.shapes.get(step.arguments["data"])
        if not shape:
            return Task()
        fields = encode({key: step.arguments.get(key) for key in TimedFeatures.model_fields})
        name = files.digest(fields)
        resources = self._resources(study, step)
        self.survey.kinds[name] = Kind(
            work=TimedFeatures(**fields), shape=shape, resources=resources
        )
        return Task(kind=name, predicted=shape.rows)

    def _run_task(self, study: str, run: Step) -> Task:
        """Count the images that a run trains on over all epochs, and those that it predicts."""
        spec = run.spec
        train = spec.train
        tests = list((spec.tests or {}).values())
        if any(part.data not in self.shapes for part in [train, *tests]):
            return Task()

        recipe = spec.recipe
        training_rows = self._rows(train)
        test_rows = [self._rows(test) for test in tests]
        if subset := spec.subset:  # It trains on a share of the rows, and predicts the others.
            held_out = round(training_rows * (1 - subset.ratio))
            test_rows.append(held_out)
            training_rows -= held_out
        if order := spec.order:  # A curriculum or a pruned order sets its own number of visits.
            training_rows = order.arguments.get("length") or training_rows

        predicted = sum(test_rows)
        if curves := spec.curves:
            points = recipe.epochs // curves.every
            predicted += points * sum(min(rows, curves.rows) for rows in test_rows)
        # `windowed` is the share of the epochs that train on the smaller crops.
        image_cost = 1 - spec.augmentation.windowed * (1 - WINDOW_COST)
        trained = round(training_rows * recipe.epochs * image_cost)
        return Task(kind=self._kind_of(study, run), trained=trained, predicted=predicted)

    def _kind_of(self, study: str, run: Step) -> str:
        """Return the name of a run's kind, and add the kind to the survey if it is new."""
        spec = run.spec
        recipe = spec.recipe
        shape = self.shapes[spec.train.data]
        fields = encode({key: getattr(spec, key) for key in TimedRun.model_fields})
        # A loss costs next to nothing beside its network, so the first one stands for all.
        costly = fields | {"recipe": [recipe.batch_size, recipe.optimizer], "objective": None}
        name = files.digest([costly, shape.side, shape.classes])
        if name not in self.survey.kinds:
            resources = self._resources(study, run)
            self.survey.kinds[name] = Kind(
                work=TimedRun(**fields), shape=shape, resources=resources
            )
        return name

    def _rows(self, examples: Rows) -> int:
        """Count some examples. A split that is not drawn yet is judged by its arguments.

        That is only an estimate: the part `fit` counts as `train`, of which it is nine tenths, and
        any held-out part as all the other rows.
        """
        all_rows = self.shapes[examples.data].rows
        split = examples.split
        if not split:
            return all_rows
        part = examples.part or ""
        if split.is_stored():
            return len(files.load(split.path, part))

        asked = split.arguments
        if split.module == "data.sample":  # Another split, perhaps with fewer training rows.
            if part == "train" and asked.get("rows"):
                return asked["rows"]
            return self._rows(replace(examples, split=asked["split"]))
        if asked.get("train_rows"):
            training_rows = asked["train_rows"]
        elif "ratio" in asked:  # Random subsets, whose parts are train0, held_out0 and so on.
            training_rows = all_rows * asked["ratio"]
        else:
            training_rows = all_rows * (1 - asked.get("test_share", 0))
        if part.startswith(("train", "fit")):
            return round(training_rows)
        return round(all_rows - training_rows)
