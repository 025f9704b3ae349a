"""The answers to the questions on predicting an image's difficulty.

`cscore`, `predictors`, `variants` and `overfitting` each read the tables of the study of that name.
Each returns the `Answer` that the report shows: an action that a rule on the numbers picks, its
reason, short tables and caveats.
"""

import pandas as pd

from learnorder.reporting import names
from learnorder.reporting.cells import with_spread
from learnorder.studies.claims import conditions
from learnorder.studies.claims.cscore import HELPS
from learnorder.studies.predictors.table import meaning, needing_true_scores
from learnorder.studies.report import papers
from learnorder.studies.report.answers.answer import TOO_FEW_RUNS, Answer
from learnorder.studies.report.page_tables import PageTable, page_table, with_row_names
from learnorder.studies.report.published import published, with_published
from learnorder.studies.report.published_table import beside_ours
from learnorder.studies.report.study_results import StudyResults

DECIMALS = 3
BUDGETS = {"one minute": 60, "ten minutes": 600}  # In seconds.
# The ending of a predictor's description that is cut off when an action quotes it.
CREDIT = ", a proxy of Jiang et al."
LABELS_HELP = (
    "A score from a training on the images, or from their neighbours, needs those images' labels. "
    "The paper's methods see only pixels, so their task is harder."
)
STRICTER_CLAIMS = (
    "Any significant gain counts here. The verdicts on the paper's claims are stricter: they ask "
    f"for a gain of {HELPS}, and widen the intervals by Bonferroni's correction."
)
# The variants that may be recommended. The study's other two only test for divergence.
VARIANTS = {
    "sigmoid": "a sigmoid head",
    "class_weights": "class weights",
    "pretrained": "pretrained weights",
    "log_bpr": "the logarithm in BPR's loss",
}


def _spreads(means: pd.Series, deviations: pd.Series) -> list[str]:
    pairs = zip(means, deviations, strict=True)
    return [with_spread(mean, deviation, DECIMALS) for mean, deviation in pairs]


def _table1(results: StudyResults) -> list[PageTable]:
    """Return our Table 1 with the paper's values in it, or in a second table if no row matches."""
    rows = with_published(results.table("cscore/summary"))
    ours = rows[["setting", "dataset"]].assign(
        ours=_spreads(rows["value"], rows["std"]),
        paper=_spreads(rows["published"], rows["published_std"]),
        n=rows["n"],
        note=rows["note"],
    )
    ours = ours.replace({"dataset": results.head.datasets})
    ours = with_row_names(ours, ["setting", "dataset"], "Method, test set")
    measure = "Spearman with the true C-scores: the mean ± the standard deviation over n seeds."
    tables = [page_table("cscore-table1", ours, f"Table 1. {measure}")]

    if rows["published"].isna().all():
        rows = published().query("study == 'cscore'")
        theirs = rows[["setting", "dataset"]].assign(
            paper=_spreads(rows["published"], rows["published_std"])
        )
        theirs = with_row_names(theirs, ["setting", "dataset"], "Method, test set")
        tables.append(page_table("cscore-paper", theirs, "The paper's Table 1, on other data."))
    return tables


def _results_in_text(results: StudyResults) -> PageTable:
    """Return the numbers that the paper gives outside its Table 1, beside ours."""
    rows = beside_ours(results).query("metric not in ['spearman', 'spearman_std']")
    rows = rows[["quantity", "dataset", "published", "ours"]].rename(columns={"published": "paper"})
    caption = "The results in the paper's text, which it rounds to one or two digits, and ours."
    return page_table(
        "cscore-text", with_row_names(rows, ["quantity", "dataset"], "Result"), caption
    )


def cscore(results: StudyResults) -> Answer:
    """Name the method with the best Spearman on the data set that it was trained on."""
    summary = results.table("cscore/summary")
    spearman = summary.pivot(index="setting", columns="dataset", values="value")
    on_source = spearman[results.head.first_dataset].dropna()
    if on_source.empty:
        action = "Lower the learning rate: no run gave a ranking."
    else:
        best = on_source.idxmax()
        action = f"Of the losses in Table 1, train with {names.method(best)}."
        if spearman.loc[best].min() < on_source[best]:
            action += " Expect it to rank another data set less well."
    tables = [*_table1(results), _results_in_text(results)]
    return Answer(action, papers.cscore_table1(results), tables, [conditions.ONE_RECIPE])


def best_within(table: pd.DataFrame, seconds: float) -> str | None:
    """Return the predictor with the best mean Spearman of those that take at most `seconds`."""
    usable = table[~table["predictor"].isin(needing_true_scores(table))]
    by_predictor = usable.groupby("predictor", sort=False)
    means = by_predictor["spearman"].mean()
    # A predictor has a row for each test set, and its cost is that on the first.
    affordable = means[by_predictor["seconds"].first() <= seconds].dropna()
    return None if affordable.empty else str(affordable.idxmax())


def _how_to_score(predictor: str, results: StudyResults) -> str:
    """Return the words that follow "score each image by"."""
    if predictor not in results.head.settings["predictors"]["methods"]:
        return f"a network trained with {names.method(predictor)}"
    text = meaning(predictor, results.head).removesuffix(CREDIT).removesuffix(".")
    return text[0].lower() + text[1:]


def _best_spearman(table: pd.DataFrame, predictors: list[str], results: StudyResults) -> str:
    """Return, for example, "0.63 on CIFAR-100 and 0.55 on CIFAR-10"."""
    rows = table[table["predictor"].isin(predictors)].dropna(subset="spearman")
    best = rows.groupby("dataset", sort=False)["spearman"].max()
    titles = results.head.datasets
    return " and ".join(f"{value:.2f} on {titles[str(name)]}" for name, value in best.items())


def _predictors_reason(table: pd.DataFrame, results: StudyResults) -> str:
    """Say how well the paper's methods predict, and how well neighbours' labels do."""
    settings = results.head.settings
    ours = {name: each for name, each in settings["predictors"]["methods"].items() if each}
    families = {
        "The paper's methods reach": settings["cscore"]["methods"],
        "Neighbours' labels reach": [name for name in ours if ours[name]["kind"] == "neighbours"],
    }
    sentences = []
    for opening, members in families.items():
        best = _best_spearman(table, members, results)
        if best:
            sentences.append(f"{opening} {best}.")
    return " ".join(sentences)


def predictors(results: StudyResults) -> Answer:
    """Name the best predictor for each budget of time."""
    table = results.table("cscore/predictors")
    actions = []
    reasons = []
    rows = []
    for budget, seconds in BUDGETS.items():
        predictor = best_within(table, seconds)
        if predictor is None:
            actions.append(f"No predictor takes as little as {budget}.")
            continue
        actions.append(f"With {budget}, score each image by {_how_to_score(predictor, results)}.")
        spearman = _best_spearman(table, [predictor], results)
        reasons.append(f"In {budget}, that reaches a Spearman of {spearman}.")
        predictor_rows = table[table["predictor"] == predictor].set_index("dataset")
        row = {"Budget": budget.capitalize(), "predictor": predictor}
        for dataset, title in results.head.datasets.items():
            row[f"Spearman on {title}"] = predictor_rows["spearman"].get(dataset)
        rows.append(row | {"seconds": round(predictor_rows["seconds"].iloc[0])})

    reasons.append(_predictors_reason(table, results))
    caption = (
        "The best predictor within each budget. Seconds are those of one job, on this study's data "
        "and machine. To get such a score from your own network, record its training with "
        "learnorder.dynamics.Recorder. Its column “confidence” is the mean confidence, “el2n” the "
        "mean error, and “aum” the mean margin."
    )
    tables = [page_table("budgets", pd.DataFrame(rows), caption)] if rows else []
    caveats = [LABELS_HELP, "Seconds depend on the machine and on the data."]
    return Answer(" ".join(actions), " ".join(reasons).strip(), tables, caveats)


def _divergence(table: pd.DataFrame, results: StudyResults) -> str:
    """Say how many runs diverged with each form of the logarithmic loss."""
    forms = {
        "naive_log_bpr": "With the logarithmic loss as the paper prints it",
        "turned_log_bpr": "With the sign that the authors' code has",
    }
    diverged = table.groupby("variant")["diverged"].max()  # Each test set's row has the same count.
    sentences = []
    for variant, form in forms.items():
        if variant in diverged:
            runs = sum(run.keys["variant"] == variant for run in results.runs)
            sentences.append(f"{form}, {diverged[variant]} of {runs} runs diverged.")
    return " ".join(sentences)


def variants(results: StudyResults) -> Answer:
    """Recommend each variant that gains significantly on the data set that it was trained on."""
    table = results.table("variants/gains")
    is_on_source = table["dataset"] == results.head.first_dataset
    rows = table[is_on_source & table["variant"].isin(VARIANTS)]
    helping = [VARIANTS[variant] for variant in rows.query("gain_low > 0")["variant"]]
    harming = [VARIANTS[variant] for variant in rows.query("gain_high < 0")["variant"]]

    actions = []
    if helping:
        actions.append(f"Use {papers.listed(helping)}.")
    if harming:
        actions.append(f"Leave out {papers.listed(harming)}.")
    if rows["gain_low"].isna().all():
        actions.append(TOO_FEW_RUNS)
    action = " ".join(actions) or "Keep the paper's plain methods."

    source = results.head.datasets[results.head.first_dataset]
    reason = (
        f"Of {len(rows)} variants, {len(helping)} gain significantly on {source}, and "
        f"{len(harming)} lose significantly. {_divergence(table, results)}"
    )
    short = with_row_names(rows[["variant", "gain", "gain_low", "gain_high"]], ["variant"])
    caption = f"The gain in Spearman on {source}, with its 95% interval."
    caveats = [STRICTER_CLAIMS]
    if "pretrained" in set(rows["variant"]):
        caveats = [*conditions.short_pretraining(results), *caveats]
    return Answer(action, reason, [page_table("variants", short, caption)], caveats)


def overfitting(results: StudyResults) -> Answer:
    """Say at which lengths of training BPR beats regression significantly."""
    rows = results.table("cscore/overfitting").query("loss == 'bpr'")
    ahead = (rows["ci_low"] > 0).sum()
    behind = (rows["ci_high"] < 0).sum()
    if rows["ci_low"].isna().all():
        action = TOO_FEW_RUNS
    elif ahead == len(rows):
        action = "Prefer BPR to regression, whether you train briefly or until it memorises."
    elif ahead or behind:
        action = "Choose between BPR and regression by the row that is most like your training."
    else:
        action = "Use BPR or regression: neither is shown to lead."
    reason = (
        f"BPR leads significantly in {ahead} of {len(rows)} trainings, "
        f"and trails in {behind or 'none'}."
    )

    columns = ["rows", "epochs", "train_spearman", "lead", "ci_low", "ci_high"]
    short = with_row_names(rows[columns], ["rows", "epochs"], "Training")
    caption = (
        "BPR's Spearman on its training rows, which nears 1 as it memorises them, and its lead "
        "over regression on the test rows, with the 95% interval."
    )
    tables = [page_table("overfitting", short, caption)]
    return Answer(action, reason, tables, [conditions.ONE_RECIPE])
