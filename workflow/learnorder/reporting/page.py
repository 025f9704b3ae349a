"""One self-contained page: our tables beside the papers', the figures, verdicts and provenance."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from learnorder import __version__, files
from learnorder.planning import reference
from learnorder.reporting import provenance
from learnorder.reporting.tables import cell, read_csv, with_intervals

SECTIONS = {
    "cscore": "Can an example's difficulty be predicted?",
    "ordering": "Does the order of the data matter?",
    "predictors": "Do neighbours' labels explain C-scores?",
    "variants": "Do the unreported variants help?",
    "curriculum": "Do predicted scores make useful curricula?",
    "orders": "Why does order matter, and which order is better?",
}
CAPTIONS = {
    "cscore/fig1": "Figure 1. The distribution of C-scores in each data set.",
    "cscore/fig2": "Figure 2. The squared error of regression, beside that of a constant.",
    "cscore/fig3": "Figure 3. Accuracy by number of bins, beside chance and the largest bin.",
    "cscore/fig4": "Figure 4. The share of pairs that BPR puts in the right order.",
    "ordering/fig1": "Figure 1. How the folds shuffle the data.",
    "ordering/fig2": "Figure 2. The grid of networks, rates and batch sizes.",
    "ordering/fig3": "Figure 3. The first network's results over folds, for each seed.",
    "ordering/fig4": "Figure 4. The second network's results over folds, for each seed.",
    "ordering/fig5": "Figure 5. The classes in some batches of two folds, beside chance.",
    "cscore/predictors": "Each predictor's quality against its cost.",
    "curriculum/gains": "What each curriculum gains over plain shuffling.",
    "orders/arms": "Accuracy, and the effect of order, under each control and each order.",
}


def _table(frame: pd.DataFrame, caption: str) -> dict[str, Any]:
    frame = with_intervals(frame.dropna(axis=1, how="all"))
    rows = [list(map(cell, row)) for row in frame.itertuples(index=False)]
    return {"caption": caption, "head": [name.replace("_", " ") for name in frame], "rows": rows}


def _stored(root: Path, stem: str) -> dict[str, Any]:
    caption = (root / f"{stem}.md").read_text(encoding="utf-8").partition("\n")[0]
    return _table(read_csv(root / f"{stem}.csv"), caption)


def _tables(root: Path, name: str, published: pd.DataFrame, scope: str) -> list[dict[str, Any]]:
    if name == "predictors":
        caption = f"Spearman with the true scores, and its 95% bootstrap interval. {scope}"
        bounds = {"ci_low": "spearman_low", "ci_high": "spearman_high"}
        return [_table(read_csv(root / "cscore/predictors.csv").rename(columns=bounds), caption)]
    if name not in reference.PAPERS:
        return [_stored(root, stem) for stem in reference.TABLES[name]]
    ours, theirs = (t[t["study"] == name] for t in (read_csv(root / "table1.csv"), published))
    same = (
        "the paper's" if ours["comparable"].all() else "not the paper's, so do not compare figures"
    )
    scope += f" The data, model and schedule are {same}."
    if name == "cscore":
        columns = ["dataset", "setting", "value", "std", "n", "published", "published_std", "note"]
        beside = ours[columns].rename(columns={"value": "ours", "setting": "method"})
        tables = [_table(beside, f"Table 1. Spearman over n seeds. {scope}")]
        if ours["published"].isna().all():
            tables.append(_table(theirs.drop(columns=["study", "metric"]), "The paper's Table 1."))
        return tables
    paper = theirs.pivot_table("published", "setting", "metric", sort=False).reset_index()
    anova = _stored(root, "ordering/anova")
    anova["caption"] = f"Table 1. {anova['caption']} The data, model and schedule are {same}."
    return [
        anova,
        _table(paper, "The paper's Table 1, on ImageNet."),
        _stored(root, "ordering/variance"),
    ]


def _section(root: Path, name: str, published: pd.DataFrame) -> dict[str, Any]:
    about = files.read_json(root / reference.MEASUREMENTS[name][-1])
    runs = about.get("runs", [])
    figures = [
        {
            "caption": CAPTIONS[stem],
            "data": base64.b64encode((root / f"{stem}.png").read_bytes()).decode(),
        }
        for stem in reference.FIGURES[name]
    ]
    return {
        "name": name,
        "title": SECTIONS[name],
        "tables": _tables(root, name, published, provenance.scope(about)),
        "figures": figures,
        "runs": len(runs),
        "code": sorted({run["code"] for run in runs}),
        "notes": provenance.warnings(runs),
        "machines": _table(pd.DataFrame(about.get("machines", [])), "Where the runs were made."),
        "settings": yaml.safe_dump(about["settings"], sort_keys=False, default_flow_style=None),
    }


def main(products: list[Path], published: str, template: str, output: Path) -> None:
    root, papers = output.parent, read_csv(io.StringIO(published))
    built = [name for name, paths in reference.MEASUREMENTS.items() if root / paths[0] in products]
    page = (
        jinja2.Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            scale=root.name,
            version=__version__,
            claims=_stored(root, "claims") if root / "claims.csv" in products else None,
            sections=[_section(root, name, papers) for name in built],
            left_out={name: title for name, title in SECTIONS.items() if name not in built},
        )
    )
    files.write_text(output, page)
