"""The answers to the questions on training better. Each study compares arms with a plain run."""

from dataclasses import dataclass

import pandas as pd

from learnorder.reporting.provenance import Design
from learnorder.reporting.text import counted
from learnorder.studies.report.answers import worth
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.answers.worth import Worth
from learnorder.studies.report.page_tables import PageTable, page_table, row_name, with_row_names
from learnorder.studies.report.study_results import StudyResults

GAINING = [Worth.REPAYS, Worth.COST_UNTESTED, Worth.BEATEN]
GAINS = (
    "The gain in points of test accuracy, with its 95% interval. The last column judges it after "
    "Bonferroni's correction for all of the study's comparisons."
)


@dataclass(frozen=True)
class Advice:
    """The advice on one way of training: a sentence for each `Worth` that its best arm can have.

    In a sentence, `{arm}` is the name of that arm, and `{case}` the case in which it did best.
    """

    repays: str
    no_gain: str
    cost_untested: str = (
        "Use {arm} if you have its scores already, in a training like ours ({case})."
    )
    beaten: str = "Train for longer: in the same time, that gains more than {arm} does."

    def action(self, judged: pd.DataFrame, design: Design) -> str:
        """Choose the sentence that these rows of `worth.judge` call for."""
        best = worth.best(judged)
        if best is None:
            return TOO_FEW_RUNS
        sentences = {
            Worth.REPAYS: self.repays,
            Worth.COST_UNTESTED: self.cost_untested,
            Worth.BEATEN: self.beaten,
        }
        sentence = sentences.get(best["worth"], self.no_gain)
        arm = row_name(best[list(design.base)].to_dict())
        case = row_name(best[design.cases].to_dict())
        return sentence.format(arm=arm, case=case).replace(" ()", "")


ANY_ARM = Advice(repays="Use {arm} in a training like ours ({case}).", no_gain="Change nothing.")
ORDER = Advice(
    repays="Use the order {arm} in a training like ours ({case}).", no_gain="Keep shuffling."
)
CURRICULUM = Advice(
    repays="Use a curriculum in a training like ours ({case}).",
    no_gain="Do not build a curriculum.",
    beaten="Do not compute scores only to build a curriculum: train for longer instead.",
)
TRANSFER = Advice(
    repays="Order the rows by predicted scores ({arm}) in a training like ours ({case}).",
    no_gain="Do not build a curriculum from predicted scores.",
    cost_untested=(
        "If you have predicted scores already ({arm}), order the rows by them in a training like "
        "ours ({case})."
    ),
    beaten="Do not predict scores only to build a curriculum: train for longer instead.",
)
DROPPING = Advice(
    repays="Drop the lowest-scored rows in a training like ours ({case}).",
    no_gain="Do not drop the lowest-scored rows.",
    cost_untested=(
        "If you have scores already and your training is like ours ({case}), drop the "
        "lowest-scored rows."
    ),
    beaten="Do not compute scores only to drop rows: train for longer instead.",
)
PRUNING = Advice(
    repays="Prune ({arm}) in a training like ours ({case}).",
    no_gain="Do not prune to gain accuracy.",
    beaten="Do not prune to gain accuracy: train for longer instead.",
)
# What each rule of pruning does, in words that can follow "If you must store fewer rows,".
PRUNING_RULES = {
    "random": "remove rows at random",
    "easiest": "remove the easiest rows",
    "hardest": "remove the hardest rows",
    "window": "remove both the easiest and the hardest rows",
    "coverage": "keep some rows of every difficulty",
    "herding": "keep those whose pretrained features best represent their class",
}


def _design(results: StudyResults) -> Design:
    design = results.head.comparison
    assert design, f"{results.name} is no comparison of arms, so it needs an answer of its own."
    return design


def _tally(judged: pd.DataFrame, subject: str) -> str:
    """Count the gains and losses. `subject` starts the sentence."""
    cases = counted(int(judged["gain"].count()), "case")
    gaining = (judged["ci_low"] > 0).sum()
    losing = (judged["ci_high"] < 0).sum()
    corrected = judged["worth"].isin(GAINING).sum()
    return (
        f"{subject} gains significantly in {gaining} of {cases}, and loses in {losing or 'none'}. "
        f"After Bonferroni's correction, it gains in {corrected or 'none'}."
    )


def _gains_table(name: str, judged: pd.DataFrame, design: Design, caption: str) -> list[PageTable]:
    if judged.empty:
        return []
    keys = [*design.base, *design.cases]
    shown = with_row_names(judged[[*keys, "gain", "ci_low", "ci_high"]], keys)
    shown["After correction"] = [each.value for each in judged["worth"]]
    return [page_table(name, shown, caption)]


def rate_caveats(table: pd.DataFrame, design: Design) -> list[str]:
    """Return a caveat if some arms did best at the highest learning rate that was tried."""
    if len(design.lrs) < 2 or "lr" not in table:
        return []
    at_highest = (table["lr"] == max(design.lrs)).sum()
    if not at_highest:
        return []
    return [
        f"{at_highest} of {len(table)} arms did best at the highest learning rate that was tried, "
        "so a higher one might do better."
    ]


def comparison(results: StudyResults, advice: Advice = ANY_ARM, subject: str = "") -> Answer:
    """Say whether any arm of a comparison is worth using in place of its first arm.

    Args:
        results: A study whose table is `<name>/gains.csv`.
        advice: The sentences to choose from.
        subject: What is compared with what, in words that "gains in 3 of 8 cases" can follow.
    """
    design = _design(results)
    table = results.table(f"{results.name}/gains")
    judged = worth.judge(table, design)
    subject = subject or f"Against {row_name(design.base)}, another arm"
    tables = _gains_table(results.name, judged, design, GAINS)
    action = advice.action(judged, design)
    return Answer(action, _tally(judged, subject), tables, rate_caveats(table, design))


def orders(results: StudyResults) -> Answer:
    """Say whether any order is worth using in place of shuffling."""
    answer = comparison(results, ORDER, "Against shuffling, another order")
    caveats = ["We added the correction after seeing this study's results at cpu scale."]
    if any(run.keys["arm"] == "grab" for run in results.runs):
        caveats.append("Our GraB balances only the last layer's gradients, unlike its authors'.")
    return answer._replace(caveats=[*caveats, *answer.caveats])


def curriculum(results: StudyResults) -> Answer:
    """Judge the curriculum and the dropping of suspect rows separately: either may gain alone."""
    design = _design(results)
    table = results.table("curriculum/gains")
    judged = worth.judge(table, design)
    easy_first = judged[judged["arm"] == "easy-first"]
    dropping = judged[judged["arm"] == "drop-suspects"]

    actions = [CURRICULUM.action(easy_first, design), DROPPING.action(dropping, design)]
    harms_clean = (dropping["worth"] == Worth.LOSES) & (dropping["noise"] == 0)
    if harms_clean.any():
        actions.append("Where the labels are right, dropping rows does harm.")
    reasons = [
        _tally(easy_first, "Against shuffling, the curriculum"),
        _tally(dropping, "Dropping rows"),
    ]
    tables = _gains_table("curriculum", pd.concat([easy_first, dropping]), design, GAINS)
    caveats = [
        "The test favours dropping rows: the wrong labels are random, which makes them easy to "
        "find, and by default just as many rows are dropped as have one.",
        "We judge the curriculum and the dropping of rows separately. We decided that after "
        "seeing this study's results at cpu scale.",
        *rate_caveats(table, design),
    ]
    return Answer(" ".join(dict.fromkeys(actions)), " ".join(reasons), tables, caveats)


def _has_true_scores(predictor: str, results: StudyResults) -> bool:
    """Say whether a predictor is the true C-scores, or a blend that contains them."""
    method = results.head.settings["predictors"]["methods"].get(predictor)
    if not method:
        return predictor == "published"
    parts = method.get("of", [])
    return method["kind"] == "published" or any(_has_true_scores(part, results) for part in parts)


def transfer(results: StudyResults) -> Answer:
    """Judge the predicted scores. A user has no true scores, so those only show the ceiling."""
    design = _design(results)
    table = results.table("transfer/gains")
    judged = worth.judge(table, design)
    true_arms = [arm for arm in judged["arm"] if _has_true_scores(arm, results)]
    is_true = judged["arm"].isin(true_arms)
    reasons = [_tally(judged[~is_true], "Against shuffling, a curriculum from predicted scores")]
    if is_true.any():
        reasons.append(_tally(judged[is_true], "One from the true C-scores"))
    return Answer(
        TRANSFER.action(judged[~is_true], design),
        " ".join(reasons),
        _gains_table("transfer", judged, design, GAINS),
        ["All arms share one pace at which the pool grows.", *rate_caveats(table, design)],
    )


def _safest_rule(judged: pd.DataFrame) -> str:
    """Return the rule with the best mean gain, among those that never lose to a random choice.

    The random choice is one of the rules, so there always is such a rule.
    """
    losers = judged.loc[judged["vs_random_high"] < 0, "rule"]
    safe = judged[~judged["rule"].isin(losers)]
    return str(safe.groupby("rule", sort=False)["gain"].mean().idxmax())


def _worse_than_random(judged: pd.DataFrame, rule: str, keys: list[str]) -> list[str]:
    """Return a caveat that names the settings in which a rule loses to a random choice."""
    rows = judged[(judged["rule"] == rule) & (judged["vs_random_high"] < 0)]
    if rows.empty:
        return []
    settings = "; ".join(row_name(setting) for setting in rows[keys].to_dict("records"))
    return [f"The rule “{rule}” does significantly worse than a random choice at: {settings}."]


def _best_rules_table(best: pd.DataFrame, keys: list[str]) -> PageTable:
    shown = with_row_names(best[[*keys, "gain", "ci_low", "ci_high"]], keys, "Setting")
    rules = best[["rule", "score"]].to_dict("records")
    shown.insert(1, "Best rule, and its score", [row_name(rule) for rule in rules])
    shown["After correction"] = [each.value for each in best["worth"]]
    caption = (
        "The best rule in each setting, against keeping all rows. The rules “easiest” and "
        f"“hardest” remove those rows, and “window” removes both. {GAINS}"
    )
    return page_table("pruning", shown, caption)


def pruning(results: StudyResults) -> Answer:
    """Judge pruning against keeping all rows. Beating a random choice of rows is not enough."""
    design = _design(results)
    table = results.table("cscore/pruning")
    judged = worth.judge(table, design).dropna(subset="gain")
    if judged.empty:
        return Answer(TOO_FEW_RUNS, "No rule has been tested yet.")
    keys = ["removed", *design.cases]
    best = judged.loc[judged.groupby(keys, sort=False)["gain"].idxmax()]
    wins = best["rule"].value_counts()
    leader = str(wins.idxmax())
    safest = _safest_rule(judged)
    how = PRUNING_RULES.get(safest, f"use the rule {safest}")
    action = f"{PRUNING.action(judged, design)} If you must store fewer rows, {how}."
    reason = (
        f"{_tally(judged, 'Against keeping all rows, pruning')} "
        f"Of the rules that never lose to a random choice, “{safest}” does best on average. "
        f"The rule “{leader}” is the best in {wins.max()} of {counted(len(best), 'setting')}."
    )
    worst = best.loc[best["gain"].idxmin()]
    if worst["worth"] == Worth.LOSES:
        setting = row_name(worst[keys].to_dict())
        reason += f" At worst ({setting}), even the best rule loses {-worst['gain']:.2f} points."

    caveats = [
        "The best rule is picked by these same results, which flatters it a little.",
        *_worse_than_random(judged, leader, keys),
        *rate_caveats(table, design),
    ]
    return Answer(action, reason, [_best_rules_table(best, keys)], caveats)
