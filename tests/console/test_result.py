"""What a command ends with."""

from pathlib import Path

import pandas as pd

from learnorder.console import result
from learnorder.reporting.tables import write_table


def test_a_comparison_is_shown_and_its_sides_only_by_their_paths(workdir):
    folder = Path("results/demo/tags/a")
    write_table(folder / "all.csv", pd.DataFrame({"row": range(3)}), "A side.")
    frame = pd.DataFrame({"setting": ["a|b"], "difference": [0.25], "note": [""]})
    write_table(folder / "comparison.csv", frame, "Tagged less plain.")
    assert result.closing(folder.iterdir(), folder).splitlines() == [
        "Tagged less plain.",
        "| Setting | Difference |",
        "| ------- | ---------: |",
        r"| a\|b    |      0.250 |",
        "",
        "Results:",
        "  results/demo/tags/a/",
        "    all.{csv,md,tex} comparison.{csv,md,tex}",
    ]


def test_own_images_end_with_their_counts_and_leaks(workdir):
    (folder := Path("results/own/pets")).mkdir(parents=True)
    contents = {
        "difficulty.csv": 'path,label,suggested_label\n"a\nb",cat,dog\nc,dog,\nd,dog,\n',
        "near_duplicates.csv": "same_label,same_split,kind\ntrue,false,copy\ntrue,true,similar\n",
        "difficulty.html": "",
    }
    for name, text in contents.items():
        (folder / name).write_text(text)
    text = result.closing(folder.iterdir(), Path("results/demo"))
    assert "3 images in 2 classes, 1 with another label suggested" in text
    assert "2, of which 1 only look alike, 1 lie across splits and 0 differ in label" in text
    assert text.endswith("Open results/own/pets/difficulty.html first.")


def test_of_several_pages_only_the_topmost_is_to_be_opened_first(workdir):
    pages = [Path("results/reference/cpu/a/report.html"), Path("results/reference/cpu/report.html")]
    for page in pages:
        page.parent.mkdir(parents=True, exist_ok=True)
        page.touch()
    text = result.closing(pages, Path("results/demo"))
    assert text.count("Open ") == 1
    assert text.endswith("Open results/reference/cpu/report.html first.")
