"""The steps of both analyses. No stored step has a user's name in its path."""

from pathlib import Path
from typing import Any

from learnorder.files import digest
from learnorder.own.home import check_outside
from learnorder.own.listing import survey
from learnorder.own.subsets import models_per_round
from learnorder.planning import lock
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.shared import CLASSES, order, run_fields
from learnorder.planning.steps import RESULTS, Source, Step, encode

SHELVES = RESULTS / "data" / "shelves"
# What `auto` stands for: with thumbnails, and with photographs.
MODEL_SIZES, TRAINING_SIZES = (84, 224), (32, 64)


class Own:
    """`difficulty` and `order_effect` hold the arguments of each analysis's last job."""

    def __init__(self, data: Catalogue) -> None:
        assert data.settings.images
        self.data, self.plan, self.settings = data, data.plan, data.settings
        check_outside(data.settings.images, RESULTS)
        self.listing = survey(data.settings.images, RESULTS / "data" / "memo")
        self.file = self.listing.store(RESULTS / "data" / "listings")
        self.source = Source(self.file, self.listing.content())
        self.photographs = not self.listing.has_thumbnails()
        self.difficulty = self._difficulty()
        self.order_effect = self._order_effect()

    def _size(self, setting: int | str, defaults: tuple[int, int]) -> int:
        return setting if isinstance(setting, int) else defaults[self.photographs]

    def _shelf(self, module: str, *determinants: Any) -> Path:
        return SHELVES / f"{module}-{digest([lock.code(module), *determinants])}"

    def _images(self, setting: int | str) -> Step:
        side = self._size(setting, TRAINING_SIZES)
        # A shelf saves time and changes no result, so it is no part of an identity.
        shelf = Source(self._shelf("own.prepare", side), "")
        return self.plan.step(
            "own.prepare", "data/own_images", "own", listing=self.source, side=side, shelf=shelf
        )

    def _held_out_runs(self, images: Step, ratio: float, rounds: int) -> list[Step]:
        study, count, runs = self.settings.difficulty, models_per_round(ratio), []
        for repeat in range(rounds):
            name = f"ratio{ratio:g}-round{repeat}"
            subsets = self.plan.step(
                "own.subsets", "data/splits", name, data=images, ratio=ratio, repeat=repeat
            )
            rows = {"data": images, "split": subsets}
            runs += [
                self.plan.run(
                    "own",
                    f"{name}-model{model}",
                    seed=repeat * count + model,
                    objective=CLASSES,
                    train=rows | {"part": f"train{model}"},
                    tests={"held_out": rows | {"part": f"held_out{model}"}},
                    **run_fields(self.data, study),
                )
                for model in range(count)
            ]
        return runs

    def _difficulty(self) -> dict[str, Any]:
        study, effort = self.settings.difficulty, self.settings.effort
        images, model = self._images(study.training_size), self.data.pretrained(study.model)
        size = self._size(study.image_size, MODEL_SIZES)
        features = self.plan.step(
            "own.features",
            "data/own_features",
            "own",
            listing=self.source,
            data=images,
            model=model,
            size=size,
            shelf=Source(self._shelf("own.features", model.content, size), ""),
        )
        judged = self.plan.step(
            "own.judge", "data/own_judgements", "own", data=images, features=features
        )
        ratios = {"quick": [], "standard": [0.5], "full": study.ratios}[effort]
        rounds = study.repeats if effort == "full" else study.rounds
        runs = [self._held_out_runs(images, ratio, rounds) for ratio in ratios]
        for ratio, same in zip(ratios, runs, strict=True):
            per_job = study.models_per_job if effort == "full" else 1
            self.plan.train("own", f"ratio{ratio:g}", same, per_job)
        scores = self.plan.step(
            "own.scores",
            "data/own_scores",
            effort,
            effort=effort,
            judged=judged,
            runs=runs,
        )
        about = {"effort": effort, "model": study.model, "image_size": size}
        about |= {"network": study.network.name, "trainings": sum(map(len, runs))}
        inputs = {"listing": self.file, "data": images, "features": features}
        return inputs | {"scores": scores, "about": about}

    def _order_effect(self) -> dict[str, Any]:
        study = self.settings.order_effect
        images = self._images(study.image_size)
        split = self.plan.step(
            "own.split", "data/splits", "own", data=images, test_share=study.test_share
        )
        rows = {"data": images, "split": split, "part": "train"}
        orders: dict[str, Step] = {}
        planned = []
        for kind in ("random", study.better_order):
            folds = {n: order(self.data, "own", kind, n, rows) for n in range(1, study.folds + 1)}
            orders |= {f"{kind}-{fold}": step for fold, step in folds.items()}
            for seed in range(study.seeds):
                runs = {
                    fold: self.plan.run(
                        "own",
                        f"seed{seed}-{step.name}",
                        seed=seed,
                        order=step,
                        objective=CLASSES,
                        train=rows,
                        tests={"test": rows | {"part": "test"}},
                        **run_fields(self.data, study),
                    )
                    for fold, step in folds.items()
                }
                self.plan.train("own", f"{kind}-seed{seed}", list(runs.values()), None)
                planned += [
                    {"keys": {"order": kind, "fold": fold, "seed": seed}, "run": run}
                    for fold, run in runs.items()
                ]
        about = encode(study) | {"image_size": self._size(study.image_size, TRAINING_SIZES)}
        inputs = {"listing": self.file, "data": images, "split": split}
        return inputs | {"orders": orders, "runs": planned, "about": about}
