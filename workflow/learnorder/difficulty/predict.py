"""Gather a predictor's evidence, and store its prediction.

A predictor is a plug-in, `predict(evidence)`, that gives each example a score; high is easy. The
planning has made only the files that it asks for, and `Files` reads those into an `Evidence`.

A file's array "targets" holds whatever a network can train on: labels in `Files.targets`, but
C-scores in `Files.truth` and `SourceFiles.scores`.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np

from learnorder.core import files, plugins
from learnorder.difficulty import held_out
from learnorder.difficulty.evidence import Evidence, Source
from learnorder.errors import UserError
from learnorder.settings.spec import Strict

HELD_OUT_SECTION = "predictors.held_out"  # Where the settings have the classifiers' recipe.


class TrainedFile(Strict):
    """A run that learnt C-scores, and the name of its test set that holds all rows to score."""

    run: Path
    test: str

    def scores(self) -> np.ndarray:
        held_out.check_finished(self.run, "cscore")
        outputs = files.load_all(self.run, f"final/{self.test}/")
        # A loss that classifies scores into bins stores `expected` instead of `score`.
        return outputs["score"] if "score" in outputs else outputs["expected"]


class Files(Strict):
    """The file behind each field of `Evidence`. With `split`, only its training rows are scored."""

    data: Path
    split: Path | None = None
    targets: Path | None = None  # Labels to use instead of the data set's.
    features: Path | None = None
    neighbours: Path | None = None
    support: Path | None = None
    margins: tuple[Path, ...] = ()
    dynamics: Path | None = None
    trained: TrainedFile | None = None
    truth: Path | None = None  # The data set's true C-scores.
    parts: tuple[Path, ...] = ()  # The scores of other predictors, which this one combines.

    def gather(self, source: Source | None = None) -> Evidence:
        if self.targets:
            labels = files.load(self.targets, "targets")
        else:
            labels = files.load(self.data, "labels")
        rows = files.load(self.split, "train") if self.split else np.arange(len(labels))

        found: dict[str, Any] = {}
        # These files cover the whole data set.
        if self.features:
            found["features"] = files.load(self.features, "features")[rows].astype(np.float32)
        if self.margins:
            margins = held_out.matrix(self.margins, "margin", len(labels), HELD_OUT_SECTION)
            found["margins"] = margins[:, rows]
        if self.dynamics:
            recorded = held_out.dynamics(self.dynamics, HELD_OUT_SECTION)
            found["dynamics"] = {name: values[rows] for name, values in recorded.items()}
        if self.trained:
            found["trained"] = self.trained.scores()[rows]
        if self.truth:
            found["truth"] = files.load(self.truth, "targets")[rows]
        # These were made for the scored rows alone.
        if self.neighbours:
            found["neighbours"] = files.load(self.neighbours, "neighbours")
        if self.support:
            found["support"] = files.load(self.support, "support")
        if self.parts:
            found["parts"] = np.column_stack([files.load(path, "score") for path in self.parts])
        return Evidence(labels[rows], rows=rows, source=source, **found)


class SourceFiles(Strict):
    """The files of the source task: the data set on whose known C-scores a predictor is fitted."""

    evidence: Files
    split: Path
    scores: Path
    part: str = "train"  # The name in `split` of the rows whose C-scores the predictor may see.

    def gather(self) -> Source:
        rows = files.load(self.split, self.part)
        return Source(self.evidence.gather(), rows, files.load(self.scores, "targets")[rows])


def main(
    kind: str,
    task: Files,
    output: Path,
    source: SourceFiles | None = None,
    k: int | None = None,
    measure: str | None = None,
    options: dict[str, Any] | None = None,
) -> None:
    """Store the scores that the predictor `kind` gives to the data set in `task`.

    `k` is a number of neighbours, and `measure` names one of a `Recorder`'s scores. The predictor
    gets them only if it has parameters of those names.
    """
    started = time.monotonic()
    evidence = task.gather(source.gather() if source else None)
    predict = plugins.function("predictors", kind)
    offered = {name: value for name, value in {"k": k, "measure": measure}.items() if value}
    arguments = plugins.asked(predict, **offered) | (options or {})
    score = np.asarray(predict(evidence, **arguments))
    if score.shape != evidence.labels.shape or not np.isfinite(score).all():
        raise UserError(
            f"The predictor {kind} must give one finite number for each of the "
            f"{len(evidence.rows):,} examples in evidence.rows. Its result has the shape "
            f"{score.shape}."
        )
    files.save(output, {"score": score}, {"seconds": time.monotonic() - started})
