"""Decisions become curated.csv, and our own tables are inputs again."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, run_command
from hypothesis import given
from hypothesis import strategies as st
from pictures import own_plan, picture, put, read_rows, write_folder
from PIL import Image

from learnorder.core.calls import call
from learnorder.errors import UserError
from learnorder.own.curate.table import curated
from learnorder.own.ingest.entries import Entry
from learnorder.own.ingest.rows import write_rows
from learnorder.planning.execute import make
from learnorder.planning.steps import encode

FOLDER = Path("results/own/pets")
ODD = {"'s": 2, "=cat": 2, " dog ": 2, os.fsdecode(b"caf\xe9"): 2}

pytestmark = pytest.mark.usefixtures("workdir")


def decide(*lines, header="path,action,label"):
    Path("decisions.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    return "decisions.csv"


def curate(images, decisions=None, **settings):
    """What the rule does. Only exact copies and groups leak, which needs no model."""
    work = own_plan(images=str(images), decisions=decisions, group_near_copies=False, **settings)
    own = work.own
    own.results.check(own.source.content)
    own.results.claim(own.source.content, own.kept)
    make(work, own.curate["data"])
    outputs = {"table": "curated.csv", "changes": "changes.csv"}
    outputs = {key: own.results.folder / name for key, name in outputs.items()}
    call("own.curate.table", encode(own.curate | outputs))
    return [read_rows(path) for path in outputs.values()]


def entries(images):
    return {entry.path: entry for entry in own_plan(images=str(images)).own.listing.entries}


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
    assert "7 of 9 images: 1 relabelled, 1 kept, 1 dropped, and 1 removed as leaks" in caplog.text
    assert "does not have: 'train/eel/0.png'" in caplog.text
    assert before == {path: path.stat().st_ctime_ns for path in root.rglob("*")}


def test_a_second_round_goes_on_from_the_first():
    root = write_folder(Path("pets"))
    curate(root, decide("cat/0.png,relabel,dog", "dog/0.png,keep", "eel/0.png,drop"))
    first, table = (FOLDER / "curated.csv").read_bytes(), FOLDER / "curated.csv"
    assert [path for path, e in entries(table).items() if e.kept] == ["cat/0.png", "dog/0.png"]
    assert [path for path, e in entries(root).items() if e.kept] == ["dog/0.png"]
    rows, _ = curate(table, decide("dog/0.png,drop", "eel/1.png,keep"))
    assert len(rows) == 16
    assert [path for path, e in entries(table).items() if e.kept] == ["cat/0.png", "eel/1.png"]
    assert [path.read_bytes() for path in (FOLDER / "given").iterdir()] == [first]
    put(root / "eel/1.png", picture(2, 99))
    assert not entries(table)["eel/1.png"].kept


@given(
    st.lists(
        st.tuples(st.sampled_from(["train", "val", "test"]), st.integers(0, 4), st.booleans()),
        max_size=12,
    )
)
def test_no_group_crosses_a_split_and_nothing_else_is_lost(rows):
    images = [Entry(str(n), "cat", split) for n, (split, _, _) in enumerate(rows)]
    chosen = {str(n): ("drop", "") for n, row in enumerate(rows) if row[2]}
    left, changes = curated(images, [group for _, group, _ in rows], chosen)
    later = {"train": ["val", "test"], "val": ["test"], "test": []}
    assert [int(entry.path) for entry in left] == [
        n
        for n, (split, group, dropped) in enumerate(rows)
        if not dropped and not any((other, group, False) in rows for other in later[split])
    ]
    assert len(left) + len(changes) == len(rows)


def test_a_users_group_leaks_and_survives_the_round_trip():
    write_folder(Path("scans"), {"a": 3, "b": 3})
    lines = ["a/0.png,a,train,=p", "a/1.png,a,val,=p", "a/2.png,a,train,", "b/0.png,b,val,"]
    lines += ["b/1.png,b,train,q", "b/2.png,b,train,q"]
    Path("scans/pets.csv").write_text("\n".join(["path,label,split,patient", *lines]))
    curate("scans/pets.csv", columns={"group": "patient"})
    again = entries(FOLDER / "curated.csv").values()
    assert [f"{e.path},{e.label},{e.split},{e.group}" for e in again] == lines[1:]


def test_odd_names_come_back_from_our_own_tables():
    root = write_folder(Path("pets"), ODD)
    first = entries(root)
    write_rows(Path("decisions.csv"), ["path", "action"], [(path, "keep") for path in first])
    assert {row["change"] for row in curate(root, "decisions.csv")[1]} == {"kept"}
    header = ["path", "label", "score", "stderr", "suggested_label"]
    write_rows(FOLDER / "difficulty.csv", header, [(*e[:2], 1.0, "", "") for e in first.values()])
    for name in ("difficulty.csv", "curated.csv"):
        assert own_plan(images=str(FOLDER / name)).own.results.folder == FOLDER
        assert entries(FOLDER / name) == {p: e._replace(kept=True) for p, e in first.items()}
    moved = entries(shutil.copy(FOLDER / "curated.csv", "elsewhere.csv")).values()
    assert sorted(entry.digest for entry in moved) == sorted(e.digest for e in first.values())
    assert {"'s", "=cat"} < {entry.label for entry in moved}
    shutil.rmtree(root)
    with pytest.raises(UserError, match="pets', which is gone"):
        entries(FOLDER / "curated.csv")


def test_decisions_as_they_are_typed():
    root = write_folder(Path("pets"), {"'s": 2, "=cat": 2, "é": 2})
    typed = ["'s/0.png; Drop", "=cat\\0.png ;RELABEL; 's", "./e\u0301/0.png;relabel;=cat", ";;"]
    typed += [f"{root.resolve()}/é/1.png;relabel;eel", "=cat/1.png;;", "''s/1.png;keep;é"]
    own = own_plan(images="pets", decisions=decide(*typed, header="\ufeffPath; Action; Label")).own
    assert own.decisions.chosen == {
        "'s/0.png": ("drop", ""),
        "'s/1.png": ("keep", ""),
        "=cat/0.png": ("relabel", "'s"),
        "é/0.png": ("relabel", "=cat"),
        "é/1.png": ("relabel", "eel"),
    }
    assert "start a new class: 'eel'" in own.banner()
    assert "label is ignored" in own.banner()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["path,label", "cat/0.png,dog"], "must be path,action,label, and it has 'path', 'label'"),
        (["path,action,label", "cat/0.png,delete,"], "Line 2 has the action 'delete'"),
        (["path,action,label", "cat/0.png,,dog"], "Line 2 has the action ''"),
        (["path,action,label", "cat/0.png,relabel,"], "Line 2 has no new label"),
        (["path,action", "cat/0.png,keep", "cat/0.png,drop"], "Line 3 contradicts"),
    ],
)
def test_unclear_decisions_are_refused(lines, message):
    write_folder(Path("pets"), {"cat": 2, "dog": 2})
    with pytest.raises(UserError, match=message):
        own_plan(images="pets", decisions=decide(*lines[1:], header=lines[0]))


@pytest.mark.slow
def test_the_commands_from_a_folder_of_any_name(tiny_model):
    def snakemake(target, *config):
        command = [sys.executable, "-m", "snakemake", target, "-s", ROOT / "Snakefile", "-c1"]
        model = f"difficulty={{model: {tiny_model}, image_size: 32}}"
        return run_command([*command, "--config", model, "effort=quick", *config], Path())

    root = write_folder(Path("pets <old>\xa0🐈"), {"train/cat": 9, "train/dog": 9})
    put(root / "train/cat/wrong.png", picture(1, 50))
    put(root / "val/dog/copy.bmp", picture(1, 0))
    said = snakemake("curate", f"images={root}", f"decisions={decide('train/cat/wrong.png,keep')}")
    assert "1 kept" in said
    folder = Path("results/own/pets (old)\xa0🐈")
    assert "train/dog/0.png" in [row["path"] for row in read_rows(folder / "changes.csv")]
    features = sorted(Path("results/data/shelves").glob("*/*"))
    snakemake("difficulty", f"images={folder}/curated.csv")
    rows = {row["path"]: row for row in read_rows(folder / "difficulty.csv")}
    assert "train/dog/0.png" not in rows
    assert float(rows["train/cat/wrong.png"]["score"]) < 0.2
    assert rows["train/cat/wrong.png"]["suggested_label"] == ""
    assert sorted(Path("results/data/shelves").glob("*/*")) == features
