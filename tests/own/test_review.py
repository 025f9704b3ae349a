"""The review page, made from given scores and pairs, and used in a real browser."""

import json
import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from browser import chromium
from helpers import plan
from pictures import picture, put, read_rows
from PIL import Image

from learnorder.core import files
from learnorder.own.difficulty import page as review
from learnorder.own.difficulty import selection
from learnorder.own.difficulty.commands import after_review
from learnorder.own.ingest.rows import Joined
from learnorder.planning.execute import make

NAME = "my 'pets' $(x)"
LABELS = FORMULA, MARKUP, QUOTED = "=1+1", "<img src=x onerror=alert(1)><!--<script>", 'ä "b", c'
ODD = '-it\'s, "odd"\n' + "long " * 30 + ".png"
FLAGGED = 45


class Made:
    """The support rises with the number in an image's name. Each tenth image is in `val`."""

    def __init__(self, folder, draw=picture, count=75):
        self.paths = [ODD, *(f"{n}.png" for n in range(1, count))]
        lines = ["path,label,split"]
        for n, path in enumerate(self.paths):
            put(folder / NAME / path, draw(n % 3, n))
            cells = path, LABELS[n % 3], "val" if n % 10 == 9 else "train"
            lines.append(",".join('"' + cell.replace('"', '""') + '"' for cell in cells))
        (folder / NAME / "labels.csv").write_text("\n".join(lines))
        with chdir(folder):
            work = plan(images=f"{NAME}/labels.csv", effort="quick")
            make(work, data := work.own.difficulty["data"])
            joined = Joined(work.own.file, data.path)
            numbers = np.array([self.paths.index(joined.entry(row).path) for row in range(count)])
            support = np.where(numbers < FLAGGED, numbers / 250, numbers / count)
            rival = np.array([joined.names.index(LABELS[(n + 1) % 3]) for n in numbers])
            scores = {"score": support, "support": support, "rival": rival}
            scores["suggested"] = np.where(numbers < FLAGGED, rival, -1)
            scores["nearest"] = numbers.argsort()[(numbers[:, None] + [3, 6]) % count]
            files.save(Path("scores.npz"), scores, {"accuracy": None})
            groups = np.unique(numbers - np.isin(numbers, [9, 51]), return_inverse=True)
            copies = {"pairs": numbers.argsort()[[[8, 9], [50, 51]]], "similarity": [0.9, 0.8]}
            files.save(Path("copies.npz"), copies | {"groups": groups[1]})
            commands = after_review(work.settings, Path("results/own/labels"), "")
            stored = work.own.file, data.path, Path("scores.npz"), Path("copies.npz")
            self.file = folder / "page.html"
            review.main(*stored, work.own.difficulty["about"], NAME, commands, self.file)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return Made(tmp_path_factory.mktemp("review"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, made):
    """The open page. It must raise no error, and ask for nothing but itself."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(120_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: faults.append(request.url))
        tab.goto(made.file.as_uri())
        yield tab
    assert {url for url in faults if not str(url).startswith(("blob:", "data:"))} == {tab.url}


def paths(tab, selector):
    return tab.locator(f"{selector} .path code").all_text_contents()


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def saved(tab):
    with tab.expect_download() as download:
        tab.click("#bar button")
    assert download.value.suggested_filename == "decisions.csv"
    return [tuple(row.values()) for row in read_rows(Path(download.value.path()))]


@pytest.mark.slow
def test_every_flagged_image_and_pair_is_shown_and_the_ranking_goes_on(tab, made):
    assert "1 of 7 val images" in tab.inner_text("h1 + p")
    assert "below 0.2" in tab.inner_text("#wrong + p")
    assert paths(tab, "#flagged-list") == made.paths[:FLAGGED]
    assert paths(tab, "#leaks-list") == ["9.png", "8.png"]
    assert sorted(paths(tab, "#copies-list")) == ["50.png", "51.png"]
    first = tab.locator("#flagged-list .card").first
    assert first.locator("h3").inner_text() == f"Labelled {FORMULA}, perhaps {MARKUP}"
    assert first.locator("img").first.bounding_box()["width"] > 300
    typical = first.locator(".tiles img").evaluate_all("all => all.map(each => each.alt)")
    assert typical == [f"{n}.png" for n in (72, 69, 66, 73, 70, 67)]
    while tab.is_visible("#more"):
        tab.click("#more")
    assert paths(tab, "#beyond-list") == made.paths[FLAGGED:]
    drawn = (
        "all => Promise.all(all.map(i => (i.loading = 'eager', i.decode()))).then(r => r.length)"
    )
    assert tab.locator("img").evaluate_all(drawn) > 75 * 7
    tab.set_viewport_size({"width": 375, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 375
    command = shlex.split(tab.locator(".command code").first.text_content())
    assert command[1:] == [
        "curate",
        "--config",
        f"images={NAME}/labels.csv",
        "decisions=decisions.csv",
    ]


@pytest.mark.slow
def test_decisions_by_key_and_click_survive_a_reload_and_are_saved(tab):
    tab.press("[data-do=start]", "Enter")
    press(tab, "c")
    assert tab.evaluate("navigator.clipboard.readText()") == ODD
    press(tab, "k", "r", "r", "d", "ArrowLeft", "u", "Control+d", "ArrowRight", "Enter")
    assert paths(tab, "#viewer") == ["4.png"]
    assert tab.locator("#viewer .card > img").bounding_box()["height"] > 500
    press(tab, "d", "l")
    tab.select_option("#viewer select", label=MARKUP)
    press(tab, "Enter", "Escape")
    tab.wait_for_selector("#flagged-list .card:nth-child(7):focus")
    for selector in ("keep", "drop", "drop", "relabel"):  # A second click takes a decision back.
        tab.locator(f"#leaks-list [data-do={selector}]").first.click()
    tab.reload()
    assert tab.inner_text("#tally") == "1 kept, 4 relabelled, 1 dropped, 39 flagged to go."
    assert tab.locator("#flagged-list [data-action=relabel]").count() == 4
    assert saved(tab) == [
        (f"'{ODD}", "keep", ""),
        ("1.png", "relabel", QUOTED),
        ("2.png", "relabel", f"'{FORMULA}"),
        ("4.png", "drop", ""),
        ("5.png", "relabel", MARKUP),
        ("9.png", "relabel", QUOTED),
    ]


@pytest.mark.slow
def test_a_small_picture_opens_by_key_and_decisions_need_no_storage(tab):
    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused') }")
    tab.reload()
    tab.locator(".ends .shot").first.press("Enter")
    (path,) = paths(tab, "#viewer")
    assert f"Score {int(path.removesuffix('.png')) / 75:.3f}" in tab.inner_text("#viewer")
    press(tab, "d", "Escape")
    assert "will not remember" in tab.inner_text("#tally")
    assert saved(tab) == [(path, "drop", "")]


def test_a_full_page_keeps_to_its_limit_and_says_what_it_left_out(tmp_path, monkeypatch):
    """Noise is the costliest picture."""

    def noise(kind, number):
        pixels = np.random.default_rng(number).integers(256, size=(128, 128, 3), dtype=np.uint8)
        return Image.fromarray(pixels)

    monkeypatch.setattr(review, "PAGE_BYTES", 300_000)
    text = Made(tmp_path, noise, 60).file.read_text()
    assert len(text.encode()) <= 300_000
    shown = json.loads(re.search('id="data">(.*?)</script>', text)[1])
    assert shown["leaks"] and shown["copies"] and 5 < len(shown["flagged"]) < FLAGGED
    assert f"room for the first {len(shown['flagged'])} of {FLAGGED}" in text


def test_what_was_kept_is_not_shown_again_unless_it_leaks():
    kept = np.array([1, 0, 1, 1, 1, 0, 0], dtype=bool)
    scores = {"support": np.array([1, 15, 30, 90, 80, 0, 40]) / 100}
    scores["suggested"] = np.array([1, 1, -1, -1, -1, -1, -1])
    assert [rows.tolist() for rows in selection.ranking(scores, kept)] == [[1], [6]]
    splits = np.array(["train", "train", "train", "train", "val", "test", "val"])
    copies = {"pairs": np.array([[0, 2], [3, 4], [0, 1]]), "similarity": np.array([1, 0.9, 0.8])}
    copies["groups"] = np.array([0, 0, 0, 1, 1, 2, 2])
    leaked, others = selection.pairs(np.zeros(7, int), splits, copies, kept)
    assert (leaked, others) == ([(4, 3, 0.9), (5, 6, None)], [(1, 0, 0.8)])
