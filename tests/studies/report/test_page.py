"""The report on our committed results, as a reader meets it in a browser."""

import base64
import contextlib
import io
import re
from itertools import chain

import pandas as pd
import pytest
from browser import chromium
from PIL import Image
from publications import MEASURED

from learnorder.studies import reference
from learnorder.studies.report import page

PHONE = {"width": 400, "height": 700}
DESKTOP = {"width": 1280, "height": 800}
PRIVATE = re.compile(r"\bbpr\b|bins-\d|cifar\d|-lr\d|dinov2|resnet|\w_\w|acc1|the constant|\bnan\b")
# The rows that cannot be seen whole, at whatever place the page is scrolled to.
HIDDEN_ROWS = """() => [...document.querySelectorAll("tbody tr")].filter((row) => {
    const boxes = [...row.cells].filter((cell) => cell.textContent).map((cell) => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return text.getBoundingClientRect();
    });
    const isCut = boxes.some((box) => box.width == 0 || box.left < 0 || box.right > innerWidth);
    return isCut || row.offsetHeight > innerHeight;
}).map((row) => row.textContent)"""
TABLES = """() => [...document.querySelectorAll(".table")].map((table) => ({
    name: table.id,
    rows: [...table.querySelectorAll("tbody tr")].map(
        (row) => [...row.cells].map((cell) => cell.textContent)),
    downloads: [...table.querySelectorAll("a[download]")].map((link) => link.href),
}))"""


@pytest.fixture(scope="module")
def report(committed):
    """The page's address. Blank pictures stand for the figures, which are slow to draw."""
    for study in MEASURED.values():
        for stem in study.figures:
            Image.new("L", (1300, 900)).save(committed / f"{stem}.png")
    with contextlib.chdir(committed.parents[2]):
        root = reference.OURS
        page.main(MEASURED, "cpu", root / "report.html", {}, root / "claims.csv")
    return (committed / "report.html").as_uri()


@pytest.fixture(scope="module")
def tab(report):
    """The page on a phone, with everything unfolded."""
    with chromium() as browser:
        tab = browser.new_page(viewport=PHONE)
        tab.goto(report)
        tab.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        yield tab


def text_of(data_url):
    return base64.b64decode(data_url.partition("base64,")[2]).decode()


def test_on_a_phone_every_row_shows_its_name_beside_all_its_values(tab):
    assert tab.locator("tbody tr").count() > 300
    assert tab.evaluate(HIDDEN_ROWS) == []
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_on_a_desktop_no_table_of_an_answer_is_cut(tab):
    tab.set_viewport_size(DESKTOP)
    tables = tab.locator("section > .table .scroll")
    hidden = tables.evaluate_all("(all) => all.map((each) => each.scrollWidth - each.clientWidth)")
    tab.set_viewport_size(PHONE)
    assert set(hidden) == {0}


def test_a_narrow_setting_names_the_papers_setting_beside_it(tab):
    row = tab.locator("#table-ordering-table1 tbody tr", has_text="ResNet, rate 0.1, batch 128")
    assert "(paper: ResNet-18, rate 0.1, batch 512)" in row.inner_text()
    assert row.locator('[data-heading="Accuracy@1 p-value, paper"]').inner_text() == "0.0013"


def test_an_action_has_its_caveats_beside_it_at_the_top(tab):
    entry = tab.locator("#advice ~ .entries > li", has_text="pretrained weights")
    assert "favours pretraining" in entry.first.inner_text()


def test_a_method_is_in_one_row_with_its_published_value(tab):
    assert re.search(
        r"BPR, CIFAR-100\s.*\s0\.443 ± 0\.007", tab.inner_text("#table-cscore-table1 tbody tr")
    )


@pytest.mark.parametrize("close", ["#enlarged button", "#enlarged img"])
def test_shrinking_an_enlarged_figure_leaves_the_page_where_it_was(tab, close):
    picture = tab.locator("#ordering figure img").nth(2)
    picture.scroll_into_view_if_needed()
    before = picture.bounding_box()
    picture.click()
    assert tab.locator("#enlarged img").bounding_box()["width"] > 2 * before["width"]
    tab.mouse.wheel(300, 2000)
    tab.click(close)
    assert not tab.is_visible("#enlarged")
    assert picture.bounding_box() == before


def test_each_download_has_the_rows_and_numbers_of_its_table(tab):
    for table in tab.evaluate(TABLES):
        csv, latex = map(text_of, table["downloads"])
        stored = pd.read_csv(io.StringIO(csv))
        assert list(stored.iloc[:, 0]) == [row[0] for row in table["rows"]], table["name"]
        for row, (_, values) in zip(table["rows"], stored.iterrows(), strict=True):
            for shown in re.findall(r"\|(\d+\.\d+)(?=\|| \[)", "|".join([*row, ""])):
                decimals = len(shown.partition(".")[2])
                numbers = pd.to_numeric(values, errors="coerce")
                assert (numbers - float(shown)).abs().min() < 10**-decimals, (table["name"], row)
                assert shown in latex


def test_a_download_is_saved_under_its_tables_name(tab):
    with tab.expect_download() as started:
        tab.click("#table-budgets a[download]")
    assert started.value.suggested_filename == "budgets.csv"
    assert list(pd.read_csv(started.value.path())["Budget"]) == ["One minute", "Ten minutes"]


def test_each_column_has_even_digits(tab):
    for table in tab.evaluate(TABLES):
        if table["name"].endswith("-machines"):  # Its columns are versions.
            continue
        for column in list(zip(*table["rows"], strict=True))[1:]:
            numbers = " ".join(text for text in column if re.match(r"[-<]?\d+\.\d", text))
            assert len(set(map(len, re.findall(r"\.(\d+)", numbers)))) <= 1, table["name"]


def test_the_prose_and_the_tables_use_no_private_name(tab):
    parts = "#advice ~ .entries, dl, section > :is(h2, .action, .caveats), .table:not(.origin *)"
    assert PRIVATE.findall(" ".join(tab.locator(parts).all_inner_texts())) == []


def test_no_two_figures_share_a_caption(tab):
    captions = tab.eval_on_selector_all("figure img", "(all) => all.map((each) => each.alt)")
    assert len(set(captions)) == len(captions) > 0


def test_every_claim_has_its_data_its_network_its_rule_and_one_deciding_case(tab):
    claims = tab.locator("#claims ~ .entries > li").all_inner_texts()
    assert len(claims) == 12
    for text in claims:
        assert re.search(r"Tested on\s+CIFAR-10.*[\d,]+ parameters", text), text
        assert re.search(r"Rule\s+\S", text), text
        assert text.count("(deciding case)") == 1, text


@pytest.mark.parametrize(
    ("claim", "caveat"),
    [
        ("Order changes the result.", "We changed this rule"),
        ("Order changes the result.", "11% to 16% accuracy"),
        ("Pretraining does not help.", "favours pretraining"),
    ],
)
def test_a_caveat_stands_beside_its_verdict(tab, claim, caveat):
    entry = tab.locator("#claims ~ .entries > li", has_text=claim)
    assert caveat in entry.locator("> .caveats").inner_text()


def test_every_question_has_its_action_at_the_top(tab):
    links = tab.locator("#advice ~ .entries > li:has(.action) a")
    targets = links.evaluate_all("(all) => all.map((each) => each.hash.slice(1))")
    assert set(targets) == {*MEASURED, "knowledge", *chain(*reference.FOLLOW_UPS.values())}
