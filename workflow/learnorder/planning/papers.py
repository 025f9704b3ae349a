"""Which settings are a paper's own. This does not read config.yaml, which a user may edit."""

from itertools import product

from learnorder.ordering.plan import setting_name
from learnorder.settings.model import CScore, Ordering

CSCORE = {
    "source": "cifar100",
    "unseen": "cifar10",
    "scores": "published",
    "split": {"test_share": 0.2, "seed": 123},
    "evaluate_on": "test",
    "network": {"name": "resnet18"},
    "recipe": {
        **{"optimizer": "sgd", "lr": 0.001, "momentum": 0.9, "weight_decay": 0.0005},
        **{"batch_size": 256, "epochs": 200, "schedule": "steps", "warmup_epochs": 1},
        **{"milestones": [60, 120, 160], "decay": 0.2},
    },
    "augmentation": {"pad": 4, "flip": True, "rotate": 15},
    **dict.fromkeys(["sigmoid", "class_weights", "log_bpr", "pretrained"], False),
}
ORDERING = {
    **{"dataset": "imagenet", "rows": None, "folds": 10, "seeds": 5, "epochs": 1},
    **{"momentum": 0.9, "weight_decay": 0.0001, "augmentation": {"flip": True, "crop": 224}},
}
GRID = {"resnet18": (256, 512), "densenet121": (98, 196)}


def comparable_settings(study: CScore | Ordering) -> list[str]:
    """The rows of the study's table whose data, model and schedule are the paper's."""
    ours = study.model_dump(mode="json", exclude_defaults=True)
    paper = CSCORE if isinstance(study, CScore) else ORDERING
    if any(ours[key] != value for key, value in paper.items()):
        return []
    if isinstance(study, CScore):
        return ["bpr", "regression", "bins-5", "bins-10", "bins-20", "bins-40"]
    return [
        setting_name(model, lr, size)
        for model, sizes in GRID.items()
        for lr, size in product((0.1, 0.01), sizes)
    ]
