"""Plan a comparison: several arms, each of which changes something in the same training.

A *case* is one condition, such as a number of epochs, under which all arms are compared with the
first. Each arm is tried at each learning rate on the validation rows: those runs are its *trials*.
It is then tested at its best rate, with fresh seeds. Without `lrs` there are no trials. A study
only passes its cases to `compare`: the Snakemake rules, the table and the figure are shared.

Nothing has run when this is planned, so the best rate is not known yet. A test run therefore names
the step that will choose it, as `tuned_lr`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from learnorder.core import plugins
from learnorder.errors import UserError
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.runs import Keys, PlannedRun, Rows
from learnorder.planning.shared import run_spec
from learnorder.planning.steps import Step, steps_behind
from learnorder.reporting.provenance import Design
from learnorder.settings.fields import Changes
from learnorder.settings.layers import merge
from learnorder.settings.studies import ByEpochs, Comparison
from learnorder.studies.comparison.arms import Arms, with_changes
from learnorder.studies.experiment import Experiment, Study, about, of_runs, trained_on
from learnorder.studies.ordering.plan import MEASURE
from learnorder.studies.predictors.prediction import work_behind
from learnorder.training.plan import plan_run

SCORING = ("difficulty.predict", "studies.pruning.herding")  # The steps that give scores.
TEST = "test"  # The stage of the final runs. A trial's stage is its rate, such as "lr0.1".


@dataclass(frozen=True)
class Case:
    """Arms that are compared with each other."""

    keys: Keys  # What distinguishes this case, such as {"epochs": 3}.
    train: Rows  # The training part of a split that also has a validation part and a test part.
    arms: Callable[[int], Arms]  # Returns the arms for a seed.
    changes: Changes = field(default_factory=dict)  # Applied to the runs of every arm.


def study(name: str, question: str, table: str = "", caption: str = "") -> Study:
    """Return the `Study` that names a comparison's files.

    Its table and its figure are `<name>/gains` by default. `caption` is the figure's.
    """
    table = table or f"{name}/gains"
    caption = caption or f"Each arm's gain in accuracy over the first, in the comparison '{name}'."
    return Study(
        question=question,
        measurements=[f"{name}/metrics.csv", f"{name}/provenance.json"],
        tables=[table],
        figures={table: caption},
        programs="comparison",
    )


def compare(
    catalogue: Catalogue,
    study: Study,
    settings: Comparison,
    cases: Sequence[Case],
    sections: list[str],
    columns: Sequence[str] = ("arm",),
    control: Keys | None = None,
    legend: str = "",
) -> Experiment:
    """Plan the trials and the tests of every arm in every case.

    Args:
        study: What the function `study` returned.
        settings: The training that the arms change, with the rates and the numbers of seeds.
        sections: The sections of the settings that the provenance records, the study's own first.
        columns: The columns of the table that name an arm.
        control: Also compare each arm with a control arm: the one that has these values, such as
            {"arm": "balanced"}, and agrees with it in the other `columns`.
        legend: Sentences for the captions, which explain the arms' names.

    Raises:
        UserError: If an arm's changes are not valid, or it sets a rate although rates are tuned.
    """
    name = study.measurements[0].partition("/")[0]  # That path is "<name>/metrics.csv".
    runs = []
    for case in cases:
        runs += _CasePlanner(catalogue, name, settings, case, columns).runs()

    networks = ", ".join(dict.fromkeys(each.spec.network.label for each in runs))
    sentences = [study.question, legend, f"Trained: {networks}."]  # `table.opening` parses this.
    design = Design(
        cases=list(cases[0].keys),
        base={column: runs[0].keys[column] for column in columns},  # The first arm.
        opening=" ".join(filter(None, sentences)),
        control=control or {},
        lrs=settings.lrs or [],
    )
    datasets = list(dict.fromkeys(case.train.dataset for case in cases))
    head = trained_on(about(catalogue, datasets, sections), settings.rows)
    return of_runs(study, runs, MEASURE, replace(head, comparison=design))


@dataclass(frozen=True)
class _CasePlanner:
    """Plans the runs of one case of the comparison `name`."""

    catalogue: Catalogue
    name: str
    settings: Comparison
    case: Case
    columns: Sequence[str]

    def runs(self) -> list[PlannedRun]:
        """Return the trials at each rate, and then the tests."""
        lrs = self.settings.lrs or []
        test_seeds = range(self.settings.seeds)
        trial_seeds = range(test_seeds.stop, test_seeds.stop + self.settings.choice_seeds)

        planned = []
        trials: dict[Any, dict[float, list[Step]]] = {}  # By arm, then by rate.
        for lr in lrs:
            for seed in trial_seeds:
                for arm, trial in self._job(f"lr{lr:g}", seed, lr, {}).items():
                    by_rate = trials.setdefault(arm, {})
                    by_rate.setdefault(lr, []).append(trial.run)
                    planned.append(trial)

        choices = {arm: self._choice(arm, by_rate) for arm, by_rate in trials.items()}
        placeholder = lrs[0] if lrs else None  # The chosen rate replaces it when the run starts.
        for seed in test_seeds:
            planned += self._job(TEST, seed, placeholder, choices).values()
        return planned

    def _job(
        self, stage: str, seed: int, lr: float | None, choices: Mapping[Any, Step]
    ) -> dict[Any, PlannedRun]:
        """Plan a run for each arm. They are compared with each other, so one job trains them.

        `choices` has the step that chooses each arm's rate. It is empty for a trial.
        """
        train = self.case.train
        # A run calls its held-out rows "test". For a trial, those are the validation rows.
        held_out = Rows(train.data, train.split, "test" if stage == TEST else "validation")
        base = run_spec(
            self.catalogue, self.settings, seed=seed, train=train, tests={"test": held_out}
        )
        parts = [_label(self.case.keys), stage if self.settings.lrs else "", f"seed{seed}"]
        job = "-".join(filter(None, parts))

        planned = {}
        for arm, arm_changes in self.case.arms(seed).items():
            place = f"The arm '{arm}' of {self.name}"
            changes = merge(self.case.changes, arm_changes)
            if lr:
                if "lr" in arm_changes.get("recipe", {}):
                    raise UserError(
                        f"{place} has its own rate, so it cannot be tuned. Set lrs: null."
                    )
                changes = merge(changes, {"recipe": {"lr": lr}})
            spec = replace(with_changes(base, changes, place), tuned_lr=choices.get(arm))
            arm_keys = dict(zip(self.columns, _key_values(arm), strict=True))
            run = plan_run(self.catalogue, self.name, f"{_label(arm_keys)}-{job}", spec)
            keys = {**self.case.keys, **arm_keys, "stage": stage, "seed": seed}
            # None, unlike [], is left out of the measuring job's arguments.
            planned[arm] = PlannedRun(keys, run, scoring=self._scoring(arm_changes) or None)
        self.catalogue.plan.train(f"{self.name}/{job}", [each.run for each in planned.values()])
        return planned

    def _choice(self, arm: Any, trials: Mapping[float, list[Step]]) -> Step:
        """Plan the choice of an arm's learning rate, from its trials at each rate."""
        name = "-".join([*map(str, _key_values(arm)), _label(self.case.keys)])
        return self.catalogue.plan.step(
            "studies.comparison.choose",
            "data/rates",
            name,
            lrs=list(trials),
            trials=list(trials.values()),
        )

    def _scoring(self, changes: Changes) -> list[Step]:
        """Return the steps that compute an arm's scores. They count towards its cost."""
        work = []
        for step in steps_behind(changes):
            if step.module in SCORING:
                work += work_behind(self.catalogue, step, self.case.train.dataset)
        return list(dict.fromkeys(work))


def _key_values(arm: Any) -> tuple[Any, ...]:
    """Return an arm's name as a tuple, with a value for each column that identifies an arm."""
    return arm if isinstance(arm, tuple) else (arm,)


def _label(keys: Keys) -> str:
    """Return a part of a file name: {"arm": "easy", "noise": 0.2} gives "easy-noise0.2"."""
    parts = [value if isinstance(value, str) else f"{key}{value:g}" for key, value in keys.items()]
    return "-".join(parts)


def noisy_rows(catalogue: Catalogue, split: Step, noise: float = 0.0) -> Rows:
    """Return a split's training rows, with the share `noise` of their labels changed."""
    images = catalogue.images(split.name, "train")  # A split is named by its data set's key.
    labels = catalogue.plan.step(
        "data.noise", "data/labels", split.name, data=images, split=split, share=noise
    )
    return Rows(images, split, "train", labels)


def as_one_epoch(settings: Comparison, section: str) -> Changes:
    """Return the changes for a case whose length is given in steps.

    Each arm's order then lists the rows of all those steps, and every further epoch would repeat
    it. The warm-up keeps its share of the training.

    Raises:
        UserError: If the settings, which are those under `section`, need real epochs.
    """
    recipe = settings.recipe
    refusal = f"The study {section} trains for a number of steps, and has no epochs"
    if recipe.schedule == "steps" and recipe.milestones:
        raise UserError(f"{refusal} for milestones. Under {section}.recipe, set another schedule.")
    if recipe.least_batches > 1:
        raise UserError(f"{refusal} to fill. Under {section}.recipe, set least_batches to 1.")
    if 0 < settings.augmentation.windowed < 1:
        raise UserError(f"{refusal} to crop in. Under {section}.augmentation, set windowed to 0.")
    return {"recipe": {"epochs": 1, "warmup_epochs": recipe.warmup_epochs / recipe.epochs}}


def by_epochs(catalogue: Catalogue, settings: ByEpochs, arms: Callable[..., Arms]) -> list[Case]:
    """Return a case for each length of training.

    Args:
        arms: A function that returns the arms. It is given whichever of these parameters it has:
            `data` (the catalogue), `train`, `epochs` and `seed`.
    """
    images = catalogue.images(settings.dataset, "train")
    train = Rows(images, catalogue.sample(settings.dataset, settings.rows), "train")

    def named_arms(epochs: int, seed: int) -> Arms:
        """Return the arms, adding the epochs to the name of any arm that overrides them."""
        asked = plugins.asked(arms, data=catalogue, train=train, epochs=epochs, seed=seed)
        named = {}
        for name, changes in arms(**asked).items():
            arm_epochs = changes.get("recipe", {}).get("epochs", epochs)
            if arm_epochs != epochs:
                name = f"{name} (epochs: {arm_epochs})"
            named[name] = changes
        return named

    return [
        Case({"epochs": epochs}, train, partial(named_arms, epochs), {"recipe": {"epochs": epochs}})
        for epochs in settings.epochs
    ]


def users(catalogue: Catalogue, name: str) -> Experiment:
    """Plan one of the user's `comparisons`. Its function's docstring gives the question."""
    settings = catalogue.settings.comparisons[name]
    arms = plugins.function("comparisons", settings.arms)
    question = (inspect.getdoc(arms) or name).splitlines()[0]
    cases = by_epochs(catalogue, settings, partial(arms, **settings.options))
    return compare(catalogue, study(name, question), settings, cases, [f"comparisons.{name}"])
