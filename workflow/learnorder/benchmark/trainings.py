"""One training's confidence or six trainings' held-out margins: which follows C-scores better?

Both are the `cpu` scale's predictors, judged on CIFAR-100's training rows alone. The winner is the
default of `difficulty.trainings`.
"""

from pathlib import Path

import numpy as np

from learnorder.benchmark import samples
from learnorder.core import files
from learnorder.core.calls import reported
from learnorder.planning.catalogue import Catalogue
from learnorder.planning.execute import make
from learnorder.settings import bundle
from learnorder.stats.ranking import bootstrap_spearman, spearman
from learnorder.studies.cscore import plan as cscore
from learnorder.studies.predictors.plan import prediction

DATASET, BASELINE, RESAMPLES = "cifar100", "held-out", 500


def main() -> None:
    parser = samples.parser(__spec__.name, __doc__)
    parser.add_argument("--data-dir", type=Path, help="as `data_dir`")
    given = {"scale": "cpu", "data_dir": parser.parse_args().data_dir}
    with reported():
        data = Catalogue(bundle.shipped(bundle.root(), given))
        steps = {n: prediction(data, n, DATASET, {}) for n in (BASELINE, "dynamics-confidence")}
        split, scores = data.split(DATASET), cscore.scores(data, DATASET)
        make(data, [split, scores, steps])
        rows = files.load(split.path, "train")
        true = files.load(scores.path, "targets")[rows]
        found = {name: files.load(step.path, "score")[rows] for name, step in steps.items()}
        resampled = {name: bootstrap_spearman(found[name], true, RESAMPLES) for name in found}
        table = []
        for name, predicted in found.items():
            low, high = np.quantile(resampled[name] - resampled[BASELINE], [0.025, 0.975])
            value = spearman(predicted, true)
            gain = value - spearman(found[BASELINE], true)
            table.append(
                {"predictor": name, "rows": len(rows), "spearman": value}
                | {"gain": gain, "gain_low": low, "gain_high": high}
            )
        samples.report("trainings", table)


if __name__ == "__main__":
    main()
