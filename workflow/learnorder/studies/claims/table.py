"""The tables of verdicts: claims.csv, evidence.csv and power.csv.

`CLAIMS` lists each claim of both papers, with the study that tests it and a function that applies
its rule to that study. A claim whose study is absent is "not measured".

The rules themselves are in `cscore.py` and `ordering.py`. Each gives a `Finding`: a verdict, and a
check for each case of the claim. The functions here fetch a rule's tables, and add what it was
tested on and its caveats. power.csv says how often the ordering rules reach each verdict in
simulations.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from learnorder.reporting import provenance
from learnorder.reporting.cells import number
from learnorder.reporting.tables import write_csv, write_table
from learnorder.studies.claims import conditions, cscore, ordering
from learnorder.studies.claims.power import CAPTION as POWER_CAPTION
from learnorder.studies.claims.power import VERDICTS, simulate
from learnorder.studies.claims.verdicts import UNMEASURED, Finding
from learnorder.studies.report.study_results import StudyResults, read_studies

EVIDENCE_COLUMNS = [
    *("claim", "quantity", "case", "must_be"),
    *("value", "ci_low", "ci_high", "outcome", "decides"),
]


class Judgement(NamedTuple):
    """A finding, with the conditions under which it was reached."""

    finding: Finding
    tested_on: str = ""  # The data, the network and its size, and the number of runs.
    caveats: Sequence[str] = ()


class Claim(NamedTuple):
    """A claim of a paper, and how we test it."""

    paper: str
    text: str
    study: str  # The study whose measurements decide it.
    judge: Callable[[StudyResults], Judgement]
    origin: str = "The paper's claim"


def _methods(results: StudyResults) -> list[str]:
    return results.head.settings["cscore"]["methods"]


def _bpr_ranks_best(results: StudyResults) -> Judgement:
    datasets = list(results.head.datasets)
    finding = cscore.bpr_ranks_best(results.metrics(), datasets, _methods(results))
    return Judgement(finding, conditions.cscore_runs(results), [conditions.ONE_RECIPE])


def _worse_on_unseen(results: StudyResults) -> Judgement:
    datasets = list(results.head.datasets)
    finding = cscore.worse_on_unseen(results.metrics(), datasets, _methods(results))
    return Judgement(finding, conditions.cscore_runs(results))


def _pixels_predict_poorly(results: StudyResults) -> Judgement:
    baselines = results.table("cscore/baselines")
    source = results.head.first_dataset
    finding = cscore.pixels_predict_poorly(results.metrics(), baselines, source, _methods(results))
    return Judgement(finding, conditions.cscore_runs(results), [conditions.OUR_THRESHOLDS])


def _does_not_help(variant: str, results: StudyResults) -> Judgement:
    finding = cscore.does_not_help(results.metrics(), variant)
    return Judgement(finding, conditions.cscore_runs(results))


def _pretraining_does_not_help(results: StudyResults) -> Judgement:
    finding = cscore.does_not_help(results.metrics(), "pretrained")
    changes = results.head.settings["variants"].get("pretraining")
    tested_on = conditions.cscore_runs(results, changes)
    return Judgement(finding, tested_on, conditions.short_pretraining(results))


def _logarithm_diverges(results: StudyResults) -> Judgement:
    finding = cscore.logarithm_diverges(results.metrics())
    changes = results.head.settings["variants"].get("divergence")
    tested_on = conditions.cscore_runs(results, changes)
    return Judgement(finding, tested_on, [conditions.CHANGED_DIVERGENCE])


def _neighbours_explain(results: StudyResults) -> Judgement:
    neighbours = []
    for name, predictor in results.head.settings["predictors"]["methods"].items():
        if predictor and predictor["kind"] == "neighbours":
            neighbours.append(name)
    table = results.table("cscore/predictors")
    finding = cscore.neighbours_explain(table, neighbours, _methods(results))
    tested_on = f"{results.data}. The paper's methods use {conditions.cscore_training(results)}."
    return Judgement(finding, tested_on, [conditions.NEIGHBOURS_SEE_MORE])


def _on_grid(rule: Callable[[np.ndarray], Finding], results: StudyResults) -> Judgement:
    """Apply one of the rules that read the whole grid of the ordering paper."""
    metrics = results.metrics()
    cube = ordering.as_cube(metrics)  # The accuracies, by network, rate, batch size, seed and fold.
    if cube is None:
        requirement = f"It needs a whole seed with at least {ordering.FEWEST_FOLDS} folds."
        return Judgement(Finding("not measured", f"{UNMEASURED.evidence} {requirement}"))
    caveats = [conditions.CHANGED_RULE, *conditions.low_accuracy(metrics)]
    caveats += conditions.mixed_machines(results)
    caveats += conditions.unfinished_networks(metrics)
    return Judgement(rule(cube), conditions.ordering_runs(results), caveats)


def _balance_removes_it(results: StudyResults) -> Judgement:
    metrics = results.metrics()
    tables = ordering.balance_tables(metrics)
    caveats = conditions.low_accuracy(metrics[metrics["setting"].isin(tables)])
    finding = ordering.balance_removes_it(tables)
    return Judgement(finding, conditions.ordering_runs(results), caveats)


CLAIMS = [
    Claim("cscore", "BPR ranks best.", "cscore", _bpr_ranks_best),
    Claim("cscore", "Every method does worse on the unseen task.", "cscore", _worse_on_unseen),
    Claim("cscore", "Pixels alone predict poorly.", "cscore", _pixels_predict_poorly),
    Claim(
        "cscore", "A sigmoid head does not help.", "variants", partial(_does_not_help, "sigmoid")
    ),
    Claim(
        "cscore", "Class weights do not help.", "variants", partial(_does_not_help, "class_weights")
    ),
    Claim("cscore", "Pretraining does not help.", "variants", _pretraining_does_not_help),
    Claim("cscore", "The logarithmic BPR loss diverges.", "variants", _logarithm_diverges),
    Claim(
        "cscore",
        "Neighbours' labels explain what pixels do not.",
        "predictors",
        _neighbours_explain,
        origin="The paper's conjecture",
    ),
    Claim(
        "ordering",
        "Order changes the result.",
        "more_folds",
        partial(_on_grid, ordering.order_matters),
    ),
    Claim(
        "ordering",
        "A good order stays good across rates, batch sizes and networks.",
        "more_folds",
        partial(_on_grid, ordering.good_order_stays_good),
    ),
    Claim(
        "ordering",
        "The effect is larger at rate 0.1, and at the larger batch.",
        "more_folds",
        partial(_on_grid, ordering.larger_at_high_rate_and_batch),
    ),
    Claim(
        "ordering",
        "Classes missing from batches cause the effect, so balanced batches remove it.",
        "noise",
        _balance_removes_it,
        origin="Our test of the paper's explanation",
    ),
]


def judge_all(studies: dict[str, StudyResults]) -> dict[Claim, Judgement]:
    """Judge every claim, on whichever studies there are."""
    judgements = dict.fromkeys(CLAIMS, Judgement(UNMEASURED))
    for claim in CLAIMS:
        if claim.study not in studies:
            continue
        results = studies[claim.study]
        judgement = claim.judge(results)
        if judgement.finding.verdict == "not measured":
            judgements[claim] = Judgement(judgement.finding)
        else:
            caveats = [*conditions.unfinished(results), *judgement.caveats]
            judgements[claim] = judgement._replace(caveats=caveats)
    return judgements


def claims_table(judgements: dict[Claim, Judgement]) -> pd.DataFrame:
    """Return claims.csv: a row for each claim."""
    rows = [
        {
            "study": claim.paper,
            "claim": claim.text,
            "evidence": judgement.finding.evidence,
            "verdict": judgement.finding.verdict,
            "caveats": " ".join(judgement.caveats),
            "tested_on": judgement.tested_on,
            "rule": judgement.finding.rule,
            "origin": claim.origin,
            "measured_by": claim.study,
        }
        for claim, judgement in judgements.items()
    ]
    return pd.DataFrame(rows)


def evidence_table(judgements: dict[Claim, Judgement]) -> pd.DataFrame:
    """Return evidence.csv: a row for each case of each claim."""
    rows = []
    for claim, judgement in judgements.items():
        for check in judgement.finding.checks:
            subject = [claim.text, check.quantity, check.case, check.must_be]
            rows.append([*subject, *check.interval, check.outcome, check.decides])
    return pd.DataFrame(rows, columns=EVIDENCE_COLUMNS)


def _write_claims(path: Path, table: pd.DataFrame, heads: list[provenance.Head]) -> None:
    caption = (
        f"A verdict on each claim. It speaks only for scale {heads[0].scale}. The 95% intervals "
        f"of a claim are Bonferroni-corrected.{provenance.caveats(*heads)}"
    )
    notes = []
    for row in table.itertuples():
        note = f"{row.claim} {row.evidence}"
        if row.tested_on:
            note += f" Tested on {row.tested_on}"
        notes.append(f"{note} {row.caveats}".strip())
    write_table(path, table, caption, table[["study", "claim", "verdict"]], notes)


def _write_power(path: Path, studies: dict[str, StudyResults]) -> None:
    cube = None
    if "more_folds" in studies:
        cube = ordering.as_cube(studies["more_folds"].metrics())
    tables = {}
    if "noise" in studies:
        tables = ordering.balance_tables(studies["noise"].metrics())
    shares = simulate(cube, tables)

    shown = shares.copy()
    shown[VERDICTS] = shares[VERDICTS].map(number, decimals=3)
    if cube is None:
        note = f"Not simulated: they need a whole seed with at least {ordering.FEWEST_FOLDS} folds."
        reason = pd.DataFrame({"claim": ["The three claims on the grid"], "note": [note]})
        shown = pd.concat([shown, reason]) if len(shares) else reason
    write_table(path, shares, POWER_CAPTION, shown)


def main(measurements: list[Path], table: Path, power: Path, evidence: Path) -> None:
    """Write the three tables, from the measurement files of whichever studies there are."""
    studies = read_studies(measurements)
    judgements = judge_all(studies)
    _write_claims(table, claims_table(judgements), [each.head for each in studies.values()])
    write_csv(evidence, evidence_table(judgements), digits=6)
    _write_power(power, studies)
