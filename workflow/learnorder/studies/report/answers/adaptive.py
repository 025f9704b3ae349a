"""The answer to whether the adaptive order beats shuffling, and to whether that holds elsewhere."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from learnorder.reporting.text import counted
from learnorder.stats.intervals import Interval
from learnorder.studies.adaptive.plan import QUESTION
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.answers.training import rate_caveats
from learnorder.studies.report.page_tables import PageTable, page_table, row_name, with_row_names
from learnorder.studies.report.papers import listed
from learnorder.studies.report.study_results import StudyResults

CASE = ["dataset", "rows", "noise", "steps"]
NEEDED_SHARE = 0.75  # To be recommended, the order must gain in this share of the cases.
LISTED_CASES = 2  # With more cases than this, an answer only counts the gains.
UNFINISHED = "Do not rely on AdaptiveSampler yet: some of the study's runs are missing."
ONLY_WITH_WRONG_LABELS = (
    "Use AdaptiveSampler if many of your labels may be wrong. With clean labels, these runs show "
    "no sure gain."
)
RANDOM_NOISE = "The wrong labels are random, which makes them easier to find than real mistakes."
NO_NOISE = "No case here has wrong labels."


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
        """Whether the order beats shuffling in some case and never loses to it."""
        return self.above_shuffling > 0 and not self.below_shuffling


class Rule(NamedTuple):
    """A test that was set before the runs, and the action for each of its outcomes."""

    name: str  # The study or tag that it judges. It names the answer's tables in the page.
    question: str
    is_met: Callable[[Tally], bool]
    if_met: str
    if_not: str
    if_met_with_wrong_labels_only: str = ONLY_WITH_WRONG_LABELS
    doubts_unequal_rates: bool = True  # Whether a gain gets a caveat if the arms' rates differ.


IN_MOST_CASES = Rule(
    name="adaptive",
    question=QUESTION,
    is_met=lambda tally: tally.is_recommended,
    if_met="Give your DataLoader an AdaptiveSampler.",
    if_not="Keep shuffling as your default: AdaptiveSampler does not gain reliably in these cases.",
)
AT_ONE_RATE = Rule(
    name="same-rate",
    question="At one learning rate, does the adaptive order beat shuffling on clean CIFAR-100?",
    is_met=lambda tally: tally.is_confirmed,
    if_met="It does, so try AdaptiveSampler with clean labels too.",
    if_not="It shows no gain there. Tune the learning rate before you change the order.",
)
AT_HIGHER_RATES = Rule(
    name="higher-rates",
    question="Do the adaptive order's gains with wrong labels remain at higher learning rates?",
    is_met=lambda tally: tally.is_recommended,
    if_met="They remain, but may be smaller. So tune the learning rate for each order.",
    if_not="Not all of them. Try a higher learning rate before you change the order.",
    doubts_unequal_rates=False,  # The study itself has these cases at equal rates.
)
ON_OTHER_DATA = Rule(
    name="fashion-mnist",
    question="Does the adaptive order also gain with another network, optimiser and data set?",
    is_met=lambda tally: tally.is_confirmed,
    if_met="It gains there too, so compare it with shuffling on your own data.",
    if_not="That is not confirmed. Compare it with shuffling before you use it on other data.",
    if_met_with_wrong_labels_only=(
        "It gains there too, but only with wrong labels. Try it if many of yours may be wrong."
    ),
)
FOLLOW_UPS = {rule.name: rule for rule in (AT_ONE_RATE, AT_HIGHER_RATES, ON_OTHER_DATA)}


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


def _listed_gains(rows: pd.DataFrame, tally: Tally) -> str:
    """Give the order's gain over shuffling in each case."""
    gains = []
    for row in rows.dropna(subset="ci_low").to_dict("records"):
        gain = Interval(row["gain"], row["ci_low"], row["ci_high"])
        case = row_name({"dataset": row["dataset"], "noise": row["noise"]})
        gains.append(f"{gain:.2f} points ({case})")
    reason = f"At equal steps, its gain over shuffling is {listed(gains)}."
    if tally.below_infobatch:
        reason += f" It loses to InfoBatch in {counted(tally.below_infobatch, 'case')}."
    return reason


def _counted_gains(tally: Tally) -> str:
    """Say in how many cases the order gains, and in how many it loses."""
    return (
        f"At equal steps it beats shuffling in {tally.above_shuffling} of {tally.cases} cases, "
        f"and loses in {tally.below_shuffling or 'none'}. "
        f"It beats InfoBatch in {tally.above_infobatch or 'none'}, "
        f"and loses in {tally.below_infobatch or 'none'}."
    )


def adaptive(results: StudyResults, rule: Rule = IN_MOST_CASES) -> Answer:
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
        action = rule.if_met_with_wrong_labels_only
    else:
        action = rule.if_met

    reason = _listed_gains(rows, tally) if tally.cases <= LISTED_CASES else _counted_gains(tally)

    design = results.head.comparison
    assert design
    caveats = _other_rate_caveats(doubtful) if rule.doubts_unequal_rates else []
    caveats.append(RANDOM_NOISE if rows["noise"].any() else NO_NOISE)
    caveats += rate_caveats(table, design)
    return Answer(action, reason, _tables(rule.name, rows), caveats)
