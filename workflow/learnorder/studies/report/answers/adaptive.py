"""The answer to whether the adaptive order beats shuffling, and to whether that holds elsewhere."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from learnorder.reporting.text import counted
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.answers.training import rate_caveats
from learnorder.studies.report.page_tables import PageTable, page_table, row_name, with_row_names
from learnorder.studies.report.study_results import StudyResults

CONFIRMATION = "Does the adaptive order also gain with another network, optimiser and data set?"
CASE = ["dataset", "rows", "noise", "steps"]
NEEDED_SHARE = 0.75  # To be recommended, the order must gain in this share of the cases.
UNFINISHED = "Do not rely on AdaptiveSampler yet: some of the study's runs are missing."
ONLY_WITH_WRONG_LABELS = (
    "Use AdaptiveSampler if many of your labels may be wrong. With clean labels, keep shuffling."
)
RANDOM_NOISE = "The wrong labels are random, which makes them easier to find than real mistakes."


class Tally(NamedTuple):
    """In how many cases the adaptive order's 95% interval lies above or below 0."""

    cases: int
    above_shuffling: int
    below_shuffling: int
    above_infobatch: int
    below_infobatch: int

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Tally":
        """Count the adaptive order's rows of gains.csv that have an interval."""
        return cls(
            cases=int(rows["ci_low"].count()),
            above_shuffling=int((rows["ci_low"] > 0).sum()),
            below_shuffling=int((rows["ci_high"] < 0).sum()),
            above_infobatch=int((rows["vs_infobatch_low"] > 0).sum()),
            below_infobatch=int((rows["vs_infobatch_high"] < 0).sum()),
        )

    @property
    def is_recommended(self) -> bool:
        """Whether the order beats shuffling in enough cases, and never loses to it or InfoBatch."""
        loses = self.below_shuffling or self.below_infobatch
        return self.above_shuffling >= NEEDED_SHARE * self.cases and not loses

    @property
    def is_confirmed(self) -> bool:
        """Whether, on other data, the order beats shuffling in some case and never loses to it."""
        return self.above_shuffling > 0 and not self.below_shuffling


class Rule(NamedTuple):
    """A test that was set before the runs, and the action for each of its outcomes."""

    name: str  # It names the answer's tables in the page.
    is_met: Callable[[Tally], bool]
    if_met: str
    if_not: str


ON_CIFAR = Rule(
    name="adaptive",
    is_met=lambda tally: tally.is_recommended,
    if_met="Give your DataLoader an AdaptiveSampler.",
    if_not="Keep shuffling: AdaptiveSampler does not gain reliably.",
)
ON_OTHER_DATA = Rule(
    name="confirmation",
    is_met=lambda tally: tally.is_confirmed,
    if_met="It gains there too, so try it on your own data.",
    if_not="That is not confirmed. Compare it with shuffling before you use it on other data.",
)


def _tables(name: str, rows: pd.DataFrame) -> list[PageTable]:
    gains = rows[[*CASE, "gain", "ci_low", "ci_high"]]
    over_infobatch = rows[[*CASE, "vs_infobatch", "vs_infobatch_low", "vs_infobatch_high"]]
    measure = "in points of test accuracy at equal steps, with its 95% interval."
    return [
        page_table(
            name,
            with_row_names(gains, CASE),
            f"The adaptive order's gain over shuffling, {measure}",
        ),
        page_table(
            f"{name}-infobatch",
            with_row_names(over_infobatch, CASE),
            f"Its gain over InfoBatch, {measure}",
        ),
    ]


def _gaining_at_another_rate(table: pd.DataFrame) -> pd.DataFrame:
    """Return the order's gains over a shuffled arm that was given another learning rate."""
    gaining = table.query("arm == 'adaptive' and ci_low > 0")
    if "lr" not in table:
        return gaining.iloc[:0]
    shuffled = table.query("arm == 'shuffled'").set_index(CASE)["lr"]
    gaining = gaining.join(shuffled.rename("shuffled_lr"), on=CASE)
    return gaining.query("lr != shuffled_lr")


def _other_rate_caveats(doubtful: pd.DataFrame) -> list[str]:
    caveats = []
    for row in doubtful.to_dict("records"):
        case = row_name({key: row[key] for key in CASE})
        caveats.append(
            f"In one case ({case}), the trials gave shuffling the learning rate "
            f"{row['shuffled_lr']:g} and the adaptive order {row['lr']:g}. So that gain may come "
            "from the rate."
        )
    return caveats


def _needs_wrong_labels(rows: pd.DataFrame, doubtful: pd.DataFrame) -> bool:
    """Say whether clean labels were tested, and yet every sure gain is with wrong labels."""
    sure = rows.drop(doubtful.index).query("ci_low > 0")
    was_tested_clean = (rows["noise"] == 0).any()
    return bool(was_tested_clean and len(sure) and sure["noise"].all())


def _answer(results: StudyResults, rule: Rule) -> Answer:
    """Count the order's gains and losses, and apply the rule if no run is missing."""
    table = results.table("adaptive/gains")
    rows = table[table["arm"] == "adaptive"]
    tally = Tally.of(rows)
    if not tally.cases:
        return Answer(TOO_FEW_RUNS, "No case has been tested with two seeds yet.")

    doubtful = _gaining_at_another_rate(table)
    if results.head.partial:
        action = UNFINISHED
    elif not rule.is_met(tally):
        action = rule.if_not
    elif _needs_wrong_labels(rows, doubtful):
        action = ONLY_WITH_WRONG_LABELS
    else:
        action = rule.if_met
    reason = (
        f"At equal steps it beats shuffling in {tally.above_shuffling} of "
        f"{counted(tally.cases, 'case')}, and loses in {tally.below_shuffling or 'none'}. "
        f"It beats InfoBatch in {tally.above_infobatch or 'none'}, and loses in "
        f"{tally.below_infobatch or 'none'}."
    )

    design = results.head.comparison
    assert design
    caveats = _other_rate_caveats(doubtful)
    if rows["noise"].any():
        caveats.append(RANDOM_NOISE)
    caveats += rate_caveats(table, design)
    return Answer(action, reason, _tables(rule.name, rows), caveats)


def adaptive(results: StudyResults) -> Answer:
    """Recommend the adaptive order only if it meets the rule that was set before its runs."""
    return _answer(results, ON_CIFAR)


def confirmation(results: StudyResults) -> Answer:
    """Judge the runs on data that had no part in the order's design, by their own rule."""
    return _answer(results, ON_OTHER_DATA)
