"""What curated.csv and changes.csv hold."""

from pathlib import Path

import pytest
from curating import CURATED, FOLDER, banner, changed, curate, decide, entries
from pictures import picture, put, write_folder
from PIL import Image

pytestmark = pytest.mark.usefixtures("workdir")


def test_decisions_are_applied_and_counted_and_no_file_is_touched(caplog, monkeypatch):
    root = write_folder(Path("pets"), {"train/cat": 4, "train/dog": 3, "val/cat": 0})
    for number in (2, 3):
        put(root / f"val/cat/{number}.bmp", picture(0, number))
    before = {path: path.stat().st_ctime_ns for path in root.rglob("*")}
    monkeypatch.setattr("learnorder.core.progress.log.handlers", [caplog.handler])
    rows, changes = curate(
        root,
        decide(
            "train/cat/0.png,relabel,dog",
            "train/dog/0.png,keep,",
            "val/cat/3.bmp,drop,",
            "train/eel/0.png,drop,",
        ),
    )
    assert {str(Path(r["path"]).relative_to(root.resolve())): r["label"] for r in rows} == {
        "train/cat/0.png": "dog",
        "train/cat/1.png": "cat",
        "train/cat/3.png": "cat",
        "val/cat/2.bmp": "cat",
        **{f"train/dog/{number}.png": "dog" for number in range(3)},
    }
    assert all(Image.open(row["path"]).size == (16, 16) for row in rows)
    assert [tuple(row.values()) for row in changes if row["change"] in ("leaked", "unknown")] == [
        ("train/cat/2.png", "leaked", "val/cat/2.bmp"),
        ("train/eel/0.png", "unknown", ""),
    ]
    counts = "1 relabelled, 1 confirmed as they are, 1 dropped, and 1 removed as leaks"
    assert f"7 of 9 images: {counts}" in caplog.text
    assert "does not have: 'train/eel/0.png'" in banner(root, "decisions.csv")
    assert before == {path: path.stat().st_ctime_ns for path in root.rglob("*")}


def test_a_typed_pair_counts_and_blank_images_do_not():
    root = write_folder(Path("pets"), {"train/cat": 3, "train/dog": 3, "val/cat": 2})
    for split in ("train", "val"):
        put(root / split / "cat/black.png", Image.new("RGB", (16, 16)))
    said = decide("val/cat/0.png,same,train/dog/1.png", header="path,action,other")
    assert [tuple(row.values()) for row in curate(root, said)[1]] == [
        ("train/dog/1.png", "leaked", "val/cat/0.png"),
        ("train/dog/1.png", "same", "val/cat/0.png"),
    ]
    undone = decide("train/dog/1.png,undo,val/cat/0.png", header="path,action,other")
    assert changed(CURATED, undone) == {}


def test_a_users_group_leaks_and_survives_the_round_trip():
    write_folder(Path("scans"), {"a": 3, "b": 3})
    lines = ["a/0.png,a,train,=p", "a/1.png,a,val,=p", "a/2.png,a,train,", "b/0.png,b,val,"]
    lines += ["b/1.png,b,train,q", "b/2.png,b,train,q"]
    Path("scans/pets.csv").write_text("\n".join(["path,label,split,patient", *lines]))
    curate("scans/pets.csv", columns={"group": "patient"})
    again = entries(FOLDER / "curated.csv").values()
    assert [f"{e.path},{e.label},{e.split},{e.group}" for e in again] == lines[1:]
    assert changed(CURATED) == {"a/0.png": "leaked"}
