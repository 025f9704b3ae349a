"""The paper's own settings. This does not read config.yaml, which a user may edit."""

from itertools import product

from learnorder.settings.studies import Ordering

ORDERING = {
    **{"dataset": "imagenet", "rows": None, "folds": 10, "seeds": 5, "epochs": 1},
    **{"momentum": 0.9, "weight_decay": 0.0001, "augmentation": {"flip": True, "crop": 224}},
}
GRID = {"resnet18": (256, 512), "densenet121": (98, 196)}


def setting_name(model: str, lr: float, batch_size: int) -> str:
    return f"{model}-lr{lr:g}-b{batch_size}"


def comparable_settings(study: Ordering) -> list[str]:
    """The rows of the table whose data, model and schedule are the paper's."""
    ours = study.model_dump(mode="json", exclude_defaults=True)
    if any(ours[key] != value for key, value in ORDERING.items()):
        return []
    return [
        setting_name(model, lr, size)
        for model, sizes in GRID.items()
        for lr, size in product((0.1, 0.01), sizes)
    ]
