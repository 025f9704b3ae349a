import re
import shutil
import sys

import numpy as np
import pytest
import yaml
from browser import view
from helpers import ROOT, TINY, Checkout, run_command
from pages import examples, opening_arguments
from PIL import Image
from publications import compile_latex, program, text_of

from learnorder.reporting import provenance
from learnorder.settings.layers import merge, read_yaml

pytestmark = pytest.mark.slow
FIGURES = 19


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    checkout = Checkout.fresh(tmp_path_factory.mktemp("reference"))
    for table in checkout.path.glob("results/reference/cpu/**/*.md"):
        table.unlink()
        if table.stem != "predictors":  # That one is a measurement.
            table.with_suffix(".csv").write_text("stale")
    checkout.snakemake(*opening_arguments("findings.md"))
    return checkout


def test_the_committed_tables_come_out_byte_for_byte_with_no_data(rebuilt):
    committed = run_command(["git", "ls-files", "results/reference"], ROOT).splitlines()
    assert "results/reference/cpu/claims.csv" in committed
    assert "results/reference/cpu/published.csv" in committed
    for name in committed:
        if name.endswith(".png"):  # Their compression differs between machines.
            ours, theirs = (np.asarray(Image.open(top / name), int) for top in (rebuilt.path, ROOT))
            assert (np.abs(ours - theirs) > 16).mean() < 1e-4, name
        else:
            assert (rebuilt.path / name).read_bytes() == (ROOT / name).read_bytes(), name
    assert len(list(rebuilt.path.glob("results/reference/cpu/*/*.png"))) == FIGURES
    assert not rebuilt.runs()
    assert not (rebuilt.path / "results/downloads").exists()


def test_every_table_and_figure_goes_into_a_paper(rebuilt, tmp_path):
    paths = sorted(rebuilt.path.glob("results/reference/**/*.tex"))
    untagged = [path for path in paths if "tags" not in path.parts]
    assert sum(path.name.endswith(".caption.tex") for path in untagged) == FIGURES
    assert len(untagged) > FIGURES
    assert compile_latex(untagged, tmp_path) == []
    # A tag's tables have the same labels as its scale's, so each tag is a paper of its own.
    for tag in rebuilt.path.glob("results/reference/*/tags/*"):
        assert compile_latex(sorted(tag.glob("**/*.tex")), tmp_path) == []


def test_the_paper_in_the_manual_compiles(rebuilt, tmp_path):
    (tmp_path / "paper.tex").write_text(examples("publishing.md")[0].code)
    (tmp_path / "results").symlink_to(rebuilt.path / "results")
    for _ in range(2):  # References are filled in on the second pass.
        run_command([program("pdflatex"), "-halt-on-error", "paper.tex"], tmp_path)
    assert "SeeTable1andFigure1." in text_of(tmp_path / "paper.pdf")


def test_the_report_opens_with_a_comparison_and_a_tally(rebuilt):
    page = " ".join((rebuilt.path / "results/reference/cpu/report.html").read_text().split())
    table, claims = rebuilt.csv("reference/cpu/table1.csv"), rebuilt.csv("reference/cpu/claims.csv")
    best = table.query("study == 'cscore' and dataset == 'cifar100'")["value"].max()
    assert f"Our best Spearman is {best:.3f} on CIFAR-100" in page
    seeds = rebuilt.csv("reference/cpu/cscore/metrics.csv")["seed"].nunique()
    assert f"epochs, with {seeds} seeds" in page.partition("We ran")[2].partition("Table 1")[0]
    rejected = (table.query("metric == 'acc1_p'")["value"] < 0.05).sum()
    assert f"in {rejected} of 8 of our settings" in page
    tally = claims.groupby("study")["verdict"].value_counts()
    assert all(f"{verdict}: {n}<" in page for (_, verdict), n in tally.items())
    assert all(f'id="{target}"' in page for target in re.findall(r'href="#([\w-]+)"', page))


def test_every_interval_of_the_report_stands_beside_a_figure_that_it_holds(rebuilt):
    page = (rebuilt.path / "results/reference/cpu/report.html").read_text()
    cells = np.array(re.findall(r">([-\d.]+) \[([-\d.]+), ([-\d.]+)\]<", page), float)
    assert len(cells) > 200
    assert [row for row in cells.tolist() if not row[1] <= row[0] <= row[2]] == []


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_is_self_contained_and_fits_the_screen(rebuilt, tmp_path, width):
    page = (rebuilt.path / "results/reference/cpu/report.html").read_text()
    assert all(link.startswith("data:") for link in re.findall(r'src="([^"]*)', page))
    links = set(re.findall(r'href="(?!#|data:|https://arxiv)([^"]*)', page))
    assert all((rebuilt.path / "results/reference/cpu" / link).exists() for link in links)
    assert sum(link.endswith(".pdf") for link in links) == FIGURES
    assert view(page, width, tmp_path) == (True, width, FIGURES)


def test_the_report_needs_no_extension_and_snakemakes_own_works_too(checkout):
    assert not [
        rule for rule in checkout.pending("report") if rule.startswith(("train", "extract"))
    ]
    checkout.snakemake("report")
    page = (checkout.path / "results/demo/report.html").read_text()
    assert page.count("<img") == 9
    assert "No number here reproduces either paper" in page
    assert "0.443" in page
    assert checkout.csv("demo/published.csv")["ours"].isna().all()  # The digits are in no paper.
    checkout.snakemake("--report", "snakemake.html")
    assert "fig5.png" in (checkout.path / "snakemake.html").read_text()


def test_the_report_trains_nothing_and_says_what_it_lacks(checkout):
    next(checkout.path.glob("results/runs/ordering/*/*.npz")).unlink()
    shutil.rmtree(checkout.path / "results/demo/ordering")
    runs = checkout.runs()
    said = checkout.snakemake("report", shown=True)
    page = (checkout.path / "results/demo/report.html").read_text()
    assert checkout.runs() == runs
    assert all("ordering: 5 of its 6 runs stored" in text for text in (said, page))
    assert page.count("<img") == 4
    assert checkout.pending("all", "report")["train_ordering"] == 1

    shutil.rmtree(checkout.path / "results/runs")
    assert checkout.snakemake("report", shown=True).count("cscore: 0 of its 3 runs stored") == 1
    assert not checkout.runs()


def test_a_tag_of_the_reference_is_rebuilt_from_its_measurements_alone(checkout):
    shutil.rmtree(checkout.path / "results/reference")
    (checkout.path / "tag.yaml").write_text(yaml.safe_dump({"ordering": TINY["ordering"]}))
    add = [sys.executable, "-m", "snakemake", "add_reference", "--configfile", "tag.yaml"]
    said = run_command([*add, "--config", "tag=tiny"], checkout.path)
    assert "Added to results/reference/demo/tags/tiny:\n  ordering: 6 runs." in said
    assert ".snakemake" not in said

    expected = (checkout.path / "results/demo/ordering/table1.csv").read_bytes()
    for name in ("runs", "data", "demo"):
        shutil.rmtree(checkout.path / "results" / name)
    checkout.snakemake("reference")
    folder = checkout.path / "results/reference/demo/tags/tiny"
    assert (folder / "ordering/table1.csv").read_bytes() == expected
    assert set(checkout.csv("reference/demo/tags/tiny/table1.csv")["study"]) == {"ordering"}
    assert (folder / "report.html").read_text().count("<img") == 5
    assert not checkout.runs()


def test_runs_from_another_machine_fill_a_reference_bit_by_bit(built, tmp_path):
    home = Checkout.fresh(tmp_path / "home")
    shutil.rmtree(home.path / "results/reference")
    other = shutil.copytree(built.path / "results/runs", tmp_path / "other/runs")
    add = ["add_reference", "--config", f"runs_from={other.parent}"]
    refusal = home.snakemake(*add, fails=True)
    assert re.search(r"runs are refused.*\n.*network.width is 4, not 8", refusal)
    assert not (home.path / "results/reference").exists()

    scale = home.path / "workflow/scales/demo.yaml"
    scale.write_text(yaml.safe_dump(merge(read_yaml(scale), TINY)))
    for run in other.glob("ordering/*seed1*"):
        shutil.rmtree(run)
    home.snakemake(*add)
    home.snakemake("results/reference/demo/table1.csv")
    assert home.csv("reference/demo/table1.csv")["n"].iloc[-1] == 3

    shutil.rmtree(home.path / "results/runs/ordering")
    shutil.rmtree(other / "ordering")
    for run in built.path.glob("results/runs/ordering/*seed1*"):
        shutil.copytree(run, other / "ordering" / run.name)
    home.snakemake(*add)
    assert "left out" in home.snakemake("reference")
    for name in [
        "table1.csv",
        "ordering/metrics.csv",
        "cscore/curves.csv",
    ]:
        ours, theirs = (
            home.path / "results/reference/demo" / name,
            built.path / "results/demo" / name,
        )
        assert ours.read_bytes() == theirs.read_bytes(), name
    ours, theirs = (
        provenance.read(folder / "demo/ordering/provenance.json")[1]
        for folder in (home.path / "results/reference", built.path / "results")
    )
    assert ours == theirs
