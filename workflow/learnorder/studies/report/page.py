"""report.html: one self-contained page with all results of a scale, or of a tag.

It opens with what was reproduced and what to do. Then come the verdicts on the papers' claims, a
section for each study, and the provenance. page.html.j2 lays it out, with page.css and page.js.
"""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from learnorder.reporting import names, page, provenance
from learnorder.reporting.tables import read_csv
from learnorder.studies import reference
from learnorder.studies.claims import conditions
from learnorder.studies.claims.verdicts import DECIMALS
from learnorder.studies.experiment import Study
from learnorder.studies.report import networks, papers
from learnorder.studies.report.answers import adaptive, by_study, knowledge, tiny_imagenet
from learnorder.studies.report.answers.answer import Answer
from learnorder.studies.report.full_tables import full_tables
from learnorder.studies.report.page_tables import PageTable, page_table
from learnorder.studies.report.study_results import StudyResults, read_results

SWAPPED_ROWS = (
    "100 of the 50,000 rows of our CIFAR-100 may be swapped within their class, and so have "
    "another image's C-score."
)
# The tables behind each of the papers' figures. Other figures are drawn from `Study.tables`.
FIGURE_DATA = {
    "cscore/fig1": ["cscore/histograms"],
    "cscore/fig2": ["cscore/curves", "cscore/metrics", "cscore/baselines"],
    "cscore/fig3": ["cscore/metrics", "cscore/baselines"],
    "cscore/fig4": ["cscore/curves", "cscore/metrics", "cscore/baselines"],
    "ordering/fig1": ["ordering/folds"],
    "ordering/fig2": ["ordering/metrics"],
    "ordering/fig3": ["ordering/metrics"],
    "ordering/fig4": ["ordering/metrics"],
    "ordering/fig5": ["ordering/batches"],
}


class Figure(NamedTuple):
    stem: str
    caption: str
    picture: str  # A data URL.
    data: list[str]  # The CSV files that it is drawn from.


class Origin(NamedTuple):
    """A study's provenance, as the page shows it."""

    runs: int
    warnings: list[str]
    machines: PageTable | None
    code: list[str]
    settings: str  # As YAML.


class Section(NamedTuple):
    """One question, with its answer and all that was measured for it."""

    name: str  # Its anchor in the page.
    question: str
    answer: Answer
    data_caveat: str  # A flaw of the data, which several sections share.
    setup: str  # The data, the networks and what the arms mean.
    full_tables: list[PageTable]
    figures: list[Figure]
    files: list[str]  # Further results, by their paths from the page.
    origin: Origin | None  # None if the section before it has the same.


class Verdict(NamedTuple):
    """A row of claims.csv, with its rows of evidence.csv."""

    anchor: str
    study: str
    claim: str
    evidence: str
    verdict: str
    caveats: str
    tested_on: str
    rule: str
    origin: str
    measured_by: str
    cases: PageTable | None


def _figures(results: StudyResults, study: Study) -> list[Figure]:
    figures = []
    for stem, caption in study.figures.items():
        if results.name in reference.PAPERS:
            caption = f"After the paper's {caption}"
        picture = page.embedded((results.root / f"{stem}.png").read_bytes(), "png")
        data = [f"{table}.csv" for table in FIGURE_DATA.get(stem, study.tables)]
        figures.append(Figure(stem, caption, picture, data))
    return figures


def _origin(results: StudyResults) -> Origin:
    machines = None
    if results.runs:
        used = pd.DataFrame(provenance.machines(results.runs))
        machines = page_table(f"{results.name}-machines", used, "Where the runs were made.")
    return Origin(
        runs=len(results.runs),
        warnings=provenance.warnings(results.runs),
        machines=machines,
        code=sorted({run.code for run in results.runs}),
        settings=yaml.safe_dump(results.head.settings, sort_keys=False, default_flow_style=None),
    )


def _setup(results: StudyResults, study: Study) -> str:
    """Say what a study ran on and, for a comparison, what its arms mean."""
    text = provenance.scope(results.head) + provenance.divergence(results.runs)
    trained = networks.trained(results)
    if trained:
        text += f" Networks: {papers.listed(trained)}."
    design = results.head.comparison
    if design:
        question_and_legend = design.opening.rpartition(" Trained: ")[0]
        text += question_and_legend.removeprefix(study.question)
    return text


def _section(results: StudyResults, study: Study) -> Section:
    answer = by_study.answer(results)
    caveats = [*conditions.unfinished(results), *answer.caveats]
    has_our_cscores = results.root == reference.OURS and "cscore" in results.head.settings
    tables = [f"{stem}.csv" for stem in study.tables]
    return Section(
        name=results.name,
        question=study.question,
        answer=answer._replace(caveats=caveats),
        data_caveat=SWAPPED_ROWS if has_our_cscores else "",
        setup=_setup(results, study),
        full_tables=full_tables(results, list(study.tables)),
        figures=_figures(results, study),
        files=list(dict.fromkeys([*tables, *study.measurements])),
        origin=_origin(results),
    )


def _follow_up(tag: Path, original: StudyResults, study: Study) -> Section:
    """Return the section on the committed runs that repeat a study under a tag."""
    repeated = read_results(tag / study.measurements[-1])
    if original.name == "ordering":
        question = tiny_imagenet.QUESTION
        answer = tiny_imagenet.answer(repeated, original)
        trained = papers.listed(networks.trained(repeated))
        setup = f"Networks: {trained}, at the paper's batch sizes."
        tables = ["table1.csv", "published.csv"]
    else:
        rule = adaptive.FOLLOW_UPS[tag.name]
        question = rule.question
        answer = adaptive.adaptive(repeated, rule)
        setup = _setup(repeated, study)
        tables = ["adaptive/gains.csv"]

    folder = tag.relative_to(original.root)
    return Section(
        name=tag.name,
        question=question,
        answer=answer._replace(caveats=[*conditions.unfinished(repeated), *answer.caveats]),
        data_caveat="",
        setup=setup,
        full_tables=[],
        figures=[],
        files=[f"{folder}/{file}" for file in ["report.html", *tables]],
        origin=_origin(repeated),
    )


def _with_knowledge(predictors: Section, results: StudyResults) -> list[Section]:
    """Split the section of the study `predictors` in two, since it answers a second question."""
    its_figures = [each for each in predictors.figures if each.stem == knowledge.FIGURE]
    other_figures = [each for each in predictors.figures if each not in its_figures]
    second = predictors._replace(
        name="knowledge",
        question=knowledge.QUESTION,
        answer=knowledge.answer(results),
        full_tables=[],
        figures=its_figures,
        origin=None,
    )
    return [predictors._replace(figures=other_figures), second]


def _sections(results: StudyResults, study: Study) -> list[Section]:
    """Return a study's own section, and those of the further questions that follow from it."""
    section = _section(results, study)
    if results.name == "predictors" and knowledge.can_be_answered(results):
        return _with_knowledge(section, results)
    tags = reference.follow_ups(results.root, results.name)
    return [section, *(_follow_up(tag, results, study) for tag in tags)]


def _cases(number: int, evidence: pd.DataFrame) -> PageTable | None:
    """Return one claim's rows of evidence.csv as a table."""
    if evidence.empty:
        return None
    quantities = evidence["quantity"].unique()
    if len(quantities) == 1:
        caption = f"{quantities[0]}, in each case."
        cases = evidence["case"]
    else:
        caption = "Both quantities, in each case."
        cases = evidence["quantity"] + ": " + evidence["case"]
    shown = evidence[["value", "ci_low", "ci_high", "must_be"]].copy()
    shown.insert(0, "Case", cases)
    shown["outcome"] = evidence["outcome"]
    shown.loc[evidence["decides"], "outcome"] += " (deciding case)"
    return page_table(f"claim-{number}", shown, caption, DECIMALS)


def _verdicts(claims: Path) -> list[Verdict]:
    evidence = read_csv(claims.with_name("evidence.csv"))
    verdicts = []
    for number, row in enumerate(read_csv(claims).fillna("").to_dict("records"), start=1):
        cases = _cases(number, evidence[evidence["claim"] == row["claim"]])
        verdicts.append(Verdict(f"claim-{number}", **row, cases=cases))
    return verdicts


def main(
    studies: dict[str, Study],
    place: str,
    output: Path,
    lacking: dict[str, str],
    claims: Path | None = None,
) -> None:
    """Write the page.

    Args:
        studies: The studies to show. Their tables and figures lie in the page's folder.
        place: The scale, or a tag of one, such as `cpu/tags/hinge`.
        output: The page's file.
        lacking: For each study that is absent, the reason.
        claims: claims.csv, if any claim was measured.
    """
    root = output.parent
    results = {name: read_results(root / study.measurements[-1]) for name, study in studies.items()}
    sections = []
    for name, study in studies.items():
        sections += _sections(results[name], study)
    built_papers = [name for name in reference.PAPERS if name in results]
    overviews = {name: papers.overview(results[name]) for name in built_papers}

    scale, _, tag = place.partition("/tags/")
    page.render(
        "studies/report/page.html.j2",
        output,
        scale=scale,
        tag=tag,
        overviews=overviews,
        has_published=f"{root}/published.csv" in reference.contents(str(root), studies),
        verdicts=_verdicts(claims) if claims else [],
        data_caveat=SWAPPED_ROWS if root == reference.OURS else "",
        sections=sections,
        lacking=lacking,
        study_name=names.study,
    )
