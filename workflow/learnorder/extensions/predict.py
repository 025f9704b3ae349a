"""Gather a predictor's evidence, and store its prediction."""

import time
from pathlib import Path

import numpy as np

from learnorder import files, plugins
from learnorder.errors import UserError
from learnorder.extensions.evidence import Evidence, Source
from learnorder.training.spec import Strict


class Files(Strict):
    """Where the evidence lies. With `split`, only its training rows exist."""

    data: Path
    split: Path | None = None
    targets: Path | None = None
    features: Path | None = None
    neighbours: Path | None = None
    margins: tuple[Path, ...] = ()
    parts: tuple[Path, ...] = ()

    def gather(self, source: Source | None = None) -> Evidence:
        labels = (
            files.load(self.targets, "targets") if self.targets else files.load(self.data, "labels")
        )
        rows = files.load(self.split, "train") if self.split else np.arange(len(labels))
        found = {}
        if self.features:
            found["features"] = files.load(self.features, "features")[rows].astype(np.float32)
        if self.neighbours:
            found["neighbours"] = files.load(self.neighbours, "neighbours")
        if self.margins:
            found["margins"] = np.array([_margins(run, len(labels))[rows] for run in self.margins])
        if self.parts:
            found["parts"] = np.column_stack([files.load(part, "score") for part in self.parts])
        return Evidence(labels[rows], source=source, **found)


class SourceFiles(Strict):
    evidence: Files
    split: Path
    scores: Path

    def gather(self) -> Source:
        rows = files.load(self.split, "train")
        return Source(self.evidence.gather(), rows, files.load(self.scores, "targets")[rows])


def _margins(run: Path, count: int) -> np.ndarray:
    if files.load_record(run)["diverged"]:
        raise UserError(f"{run.parent.name} diverged. Lower predictors.held_out.recipe.lr.")
    held_out, margins = files.load_all(run, "final/held_out/"), np.full(count, np.nan)
    margins[held_out["rows"]] = held_out["margin"]
    return margins


def main(
    kind: str, task: Files, output: Path, source: SourceFiles | None = None, k: int | None = None
) -> None:
    started = time.monotonic()
    evidence = task.gather(source.gather() if source else None)
    score = plugins.load("predictors", kind).predict(evidence, **({"k": k} if k else {}))
    files.save(output, {"score": score}, {"seconds": time.monotonic() - started})
