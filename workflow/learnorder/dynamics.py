"""Scores for each example from anyone's own training loop."""

from typing import Any

from torch.utils.data import Dataset, IterableDataset

from learnorder.errors import UserError
from learnorder.training.recorder import Recorder

__all__ = ["Indexed", "Recorder"]


class Indexed(Dataset[tuple[int, Any]]):
    """Gives `(index, dataset[index])`, so that each batch brings its row numbers along."""

    def __init__(self, dataset: Any) -> None:
        if isinstance(dataset, IterableDataset):
            raise UserError("An iterable dataset has no row numbers. Let it yield its own.")
        self.dataset = dataset

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> tuple[int, Any]:
        return index, self.dataset[index]

    def __getitems__(self, indices: list[int]) -> list[tuple[int, Any]]:
        """Keeps the speed of a dataset that fetches a whole batch at once."""
        if fetch := getattr(self.dataset, "__getitems__", None):
            return list(zip(indices, fetch(indices), strict=True))
        return [self[index] for index in indices]
