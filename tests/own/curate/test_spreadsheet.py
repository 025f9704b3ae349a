"""An edited table decides only what the user has changed in it."""

import shutil
from pathlib import Path

import pytest
from curating import (
    CURATED,
    FOLDER,
    RECORD,
    banner,
    changed,
    curate,
    decide,
    edit,
    with_label,
    without,
)
from pictures import write_folder

from learnorder.errors import UserError
from learnorder.own.ingest.rows import write_rows

pytestmark = pytest.mark.usefixtures("workdir")


def test_an_edited_table_decides_only_when_it_is_given_as_decisions():
    root = write_folder(Path("pets"), {"train/01": 4, "train/02": 4, "val/01": 2})
    curate(root, decide("train/01/0.png,drop"))
    edit(CURATED, without("train/01/1.png"))
    edit(CURATED, with_label("train/01/2.png", "02"))
    edit(CURATED, lambda row: row | {"label": row["label"].lstrip("0")})  # As a spreadsheet does.
    CURATED.write_bytes(edited := CURATED.read_text().replace(",", ";").encode("utf-16"))

    assert changed(root) == {"train/01/0.png": "dropped"}
    (copy,) = FOLDER.glob("given/*-curated.csv")
    assert copy.read_bytes() == edited
    said = banner(root, copy)
    assert "1 changed label and 1 removed row" in said
    assert "Relabelled: 'train/01/2.png -> 02'" in said and "Dropped: 'train/01/1.png'" in said
    wanted = {f"train/01/{n}.png": c for n, c in enumerate(["dropped", "dropped", "relabelled"])}
    assert changed(root, copy) == changed(root) == wanted


def test_a_table_that_may_be_filtered_or_is_not_ours_drops_nothing():
    root = write_folder(Path("pets"))
    curate(root)
    edit(CURATED, lambda row: row if "/cat/" in row["path"] else None)
    with pytest.raises(UserError, match="6 rows and lacks 12, so it may be filtered"):
        curate(root, CURATED)
    with pytest.raises(UserError, match="no row of a table in"):
        curate(root, decide("x.png,cat,,", header="path,label,split,group"))
    assert not RECORD.exists()


def test_a_table_of_whole_paths_and_an_old_copy_of_ours_change_nothing():
    root = write_folder(Path("in")).resolve()
    write_rows(
        root / "pets.csv", ["path", "label"], [(str(p), p.parent.name) for p in root.glob("*/*")]
    )
    curate(root / "pets.csv", decide("cat/0.png,drop"))
    old = shutil.copy(CURATED, FOLDER / "old.csv")
    rows, changes = curate(CURATED, decide("cat/1.png,relabel,dog"))
    assert len(rows) == 17 and [row["change"] for row in changes] == ["dropped", "relabelled"]
    assert curate(old) == [rows, changes]


def test_an_old_copy_decides_only_what_was_edited_in_it():
    root = write_folder(Path("pets"))
    curate(root, decide("cat/0.png,drop", "cat/1.png,relabel,eel"))
    old = shutil.copy(CURATED, "backup.csv")
    curate(root, decide("cat/0.png,undo", "cat/1.png,undo"))
    for n in range(3):
        shutil.copy(write_folder(Path(f"more{n}"), {"cat": 12}) / f"cat/{9 + n}.png", root / "cat")
        curate(root)
    assert changed(root, old) == {}
    edit(Path(old), without("dog/1.png"))
    assert "drop them on the page or in a typed file: 'cat/0.png'" in banner(root, old)
    assert changed(root, old) == {"dog/1.png": "dropped"}


def test_a_row_that_is_put_back_does_not_make_the_other_missing_ones_drops():
    root = write_folder(Path("pets"))
    whole = curate(root)[0]
    curate(root, decide("cat/0.png,drop", "cat/1.png,drop", "cat/2.png,drop"))
    with CURATED.open("a") as file:
        file.write(",".join(whole[0].values()))
    RECORD.unlink()
    assert changed(root, CURATED) == {}


def test_a_second_row_with_another_label_stops_the_command():
    root = write_folder(Path("pets"))
    curate(root)
    with CURATED.open("a") as file:
        file.write(f"{(root / 'cat/0.png').resolve()},dog,,\n")
    for images, decisions in [(root, CURATED), (CURATED, None)]:
        with pytest.raises(UserError, match=r"cat/0\.png' has several rows with different labels"):
            curate(images, decisions)
    assert not RECORD.exists()


def test_a_path_that_the_input_lists_twice_can_be_relabelled_in_one_row():
    root = write_folder(Path("in"))
    rows = [(str(path.relative_to(root)), path.parent.name) for path in root.glob("*/*")]
    write_rows(table := root / "pets.csv", ["path", "label"], [*rows, ("cat/0.png", "dog")])
    curate(table)

    def second_to_eel(row):
        is_second = row["path"].endswith("cat/0.png") and row["label"] == "dog"
        return row | {"label": "eel"} if is_second else row

    edit(CURATED, second_to_eel)
    curated, _ = curate(table, CURATED)
    assert {row["label"] for row in curated if row["path"].endswith("cat/0.png")} == {"cat", "eel"}


def test_a_class_that_is_spelt_anew_does_not_make_an_old_table_undo_relabels():
    root = write_folder(Path("in"))
    rows = [(str(path.relative_to(root)), path.parent.name.title()) for path in root.glob("*/*")]
    write_rows(table := root / "pets.csv", ["path", "label"], rows)
    curate(table)
    left_open = CURATED.read_text()
    edit(table, lambda row: row | {"label": row["label"].lower()})
    curate(table, decide("cat/0.png,relabel,dog", "cat/1.png,relabel,dog"))
    CURATED.write_text(left_open)
    assert changed(table, CURATED) == {"cat/0.png": "relabelled", "cat/1.png": "relabelled"}


def test_a_row_without_a_path_is_named_by_its_label():
    root = write_folder(Path("pets"))
    curate(root)
    with CURATED.open("a") as file:
        file.write(",,18 in all,\n")
    assert "0 changed labels and 0 removed rows" in banner(root, CURATED)
    edit(CURATED, lambda row: row | {"path": ""} if row["path"].endswith("dog/0.png") else row)
    with pytest.raises(UserError, match="a row with the label 'dog' and no path"):
        curate(root, CURATED)
