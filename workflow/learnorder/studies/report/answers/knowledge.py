"""The answer to how much of a C-score lies in the image. It reads the study `predictors`."""

import pandas as pd

from learnorder.reporting import names
from learnorder.studies.predictors.knowledge import LEVELS, best_by_knowledge, needs_labels
from learnorder.studies.report.answers.answer import Answer
from learnorder.studies.report.papers import listed
from learnorder.studies.report.study_results import StudyResults

QUESTION = "How much of a C-score lies in the image?"
FIGURE = "cscore/knowledge"
PHRASES = {
    "image": "from the image alone",
    "classes": "once the task's classes are known",
    "label": "with the image's own label",
    "training": "from a training on it",
}
LOWER_BOUNDS = "Each value is that of our best predictor, so a better one could reach more."


def _best(results: StudyResults) -> pd.DataFrame:
    """Return the best predictor for each data set and level, from the least knowledge up."""
    best = best_by_knowledge(results.table("cscore/predictors"))
    best = best.sort_values("spearman", ascending=False).drop_duplicates(["dataset", "knows"])
    return best.sort_values("knows", key=lambda knows: knows.map(LEVELS.index), kind="stable")


def _label_free(best: pd.DataFrame) -> pd.DataFrame:
    return best[~best["knows"].map(needs_labels).astype(bool)]


def can_be_answered(results: StudyResults) -> bool:
    """Say whether any of the measured predictors does without the label of the scored image."""
    return not _label_free(_best(results)).empty


def _named(predictor: str) -> str:
    """Return a predictor's plain name, with the name that settings use if that is another."""
    plain = names.predictor(predictor)
    is_same = plain.lower().replace(" ", "-") == predictor
    return f"“{plain}”" if is_same else f"“{plain}” ({predictor})"


def answer(results: StudyResults) -> Answer:
    """Name the best predictor that needs no label, and say what more knowledge adds to it."""
    best = _best(results)
    choices = []
    reasons = []
    for dataset, title in results.head.datasets.items():
        rows = best[best["dataset"] == dataset]
        label_free = _label_free(rows)
        if label_free.empty:
            continue
        winner = label_free.loc[label_free["spearman"].idxmax()]
        choices.append(f"{winner['spearman']:.2f} on {title}, with {_named(winner['predictor'])}")
        steps = [f"{row.spearman:.2f} {PHRASES[str(row.knows)]}" for row in rows.itertuples()]
        reasons.append(f"On {title}, the best Spearman is {listed(steps)}.")

    action = f"For images that have no labels, expect a Spearman of {', and '.join(choices)}."
    return Answer(action, " ".join(reasons), caveats=[LOWER_BOUNDS])
