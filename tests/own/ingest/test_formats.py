"""Containers, and tables as people save them, give what a plain folder gives."""

import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from packing import CLASSES, ITEMS, found, listed, pack, png, shard, write
from pictures import own_plan, picture, put, seen
from pyarrow import parquet

from learnorder.core import files
from learnorder.errors import UserError
from learnorder.own.curate.decisions import read_decisions
from learnorder.own.ingest import containers
from learnorder.own.ingest.class_names import class_names
from learnorder.planning.execute import make, missing

pytestmark = pytest.mark.usefixtures("workdir")


def flat():
    for n, *_ in ITEMS:
        put(Path(f"in/images/my {n}.png"), picture(n % 2, n))
    return [(f"images/my {n}.png", label, split) for n, label, split in ITEMS]


@pytest.mark.parametrize("kind", ["zip", "tar"])
@pytest.mark.parametrize("wrapper", ["", "pets/v2/", "./", "/", "../"])
def test_an_archive_is_read_in_place_as_if_it_were_unpacked(kind, wrapper):
    members = {f"{wrapper}{split}/{label}/{n}.png": png(n) for n, label, split in ITEMS}
    members["__MACOSX/train/._0.png"] = b"clutter"
    archive = pack(f"in/pets.{kind}", members)
    before = set(Path().rglob("*.png"))
    assert found(archive) == found("in") == ITEMS
    assert set(Path().rglob("*.png")) == before == set()


def test_an_archive_for_each_split_or_class():
    for part in ("train", "test"):
        pack(f"in/{part}.zip", {f"{s}/{c}/{n}.png": png(n) for n, c, s in ITEMS if s == part})
    for label in CLASSES:
        pack(f"by_class/{label}.tar", {f"{n}.png": png(n) for n, c, _ in ITEMS if c == label})
    assert found() == ITEMS
    assert found("by_class") == [(n, label, "") for n, label, _ in ITEMS]


def test_archives_of_several_data_sets_do_not_become_classes():
    for name in ("pets", "drinks"):
        pack(f"in/{name}.zip", {f"{label}/{n}.png": png(n) for n, label, _ in ITEMS})
    with pytest.raises(UserError, match="a class or a data set"):
        listed()


@pytest.mark.parametrize("name", ["a.npz", "a.zip", "data/train-0.parquet", "train/cat/0.png"])
def test_a_pointer_of_git_lfs_is_named(name):
    files.write_text(Path("in", name), "version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    for source in ("in", f"in/{name}"):
        with pytest.raises(UserError, match="git lfs pull"):
            listed(source)


def test_a_huge_or_damaged_member_is_skipped(monkeypatch):
    members = {f"{label}/{n}.png": png(n) for n, label, _ in ITEMS}
    monkeypatch.setattr(containers, "LARGEST", 10_000)
    archive = pack("a.zip", members | {"öse/bomb.png": png(0) + bytes(10**6), "öse/no.png": b"no"})
    rows, skipped = seen(archive)
    assert len(rows) == 12 and set(skipped) == {"a.zip#öse/bomb.png", "a.zip#öse/no.png"}


@pytest.mark.parametrize("form", ["train/0.tar", "pets-train-0000.tar", "json", "unpacked"])
def test_webdataset(form):
    for part in ("train", "test"):
        members = {}
        for n, label, _ in (item for item in ITEMS if item[2] == part):
            members[f"{n:06}.png"] = png(n)
            members[f"{n:06}.json"] = json.dumps(
                {"label": label if form == "json" else "no"}
            ).encode()
            members |= {} if form == "json" else {f"{n:06}.cls": f"{label}\n".encode()}
        if form == "unpacked":
            Path("in", part).mkdir(parents=True)
            for name, content in members.items():
                Path("in", part, name).write_bytes(content)
        else:
            pack("in/" + (form if "." in form else "train/0.tar").replace("train", part), members)
    assert found() == ITEMS


def write_with_json(folder, record='{{"label": "{label}"}}'):
    """Write each image with a .json file beside it. Both arguments are patterns."""
    for n, label, split in ITEMS:
        fields = {"n": n, "label": label, "split": split, "code": n % 2, "shard": n // 4}
        stem = f"{folder.format(**fields)}/{n}"
        write({f"{stem}.png": png(n), f"{stem}.json": record.format(**fields).encode()})


@pytest.mark.parametrize("folder", ["{split}", "{split}/images", "pets-{split}-{shard}"])
def test_unpacked_samples_with_labels_in_json(folder):
    write_with_json(folder)
    assert found() == ITEMS


def test_json_labels_in_folders_that_could_be_classes_need_a_choice():
    write_with_json("{split}/{shard}")
    with pytest.raises(UserError, match=r"class_folder=outer.*columns=\{label: json\}"):
        listed()
    assert found(label="json") == ITEMS
    assert own_plan(images="in", class_folder="outer").own.listing.labels == {"0", "1", "2"}


@pytest.mark.parametrize(
    "record",
    ['{{"width": 16}}', "no JSON", '{{"cls": {code}}}', '{{"class": "photo"}}', '{{"label": {n}}}'],
)
def test_class_folders_with_json_files_stay_class_folders(record):
    write_with_json("{split}/{label}", record)
    Path("in/train", CLASSES[0], "gone.json").symlink_to("nowhere")
    assert found() == ITEMS


def test_shards_with_captions_do_not_become_classes():
    for number in range(2):
        pack(f"in/0000{number}.tar", {"0.png": png(number), "0.txt": b"a caption"})
    with pytest.raises(UserError, match="Captions are no classes"):
        listed()


@pytest.mark.parametrize("place", ["data/{}-0000{}-of-00002.parquet", "default/{}/000{}.parquet"])
def test_hugging_faces_shards(place):
    for name, items in {
        ("train", 0): ITEMS[:4],
        ("train", 1): ITEMS[4:8],
        ("test", 0): ITEMS[8:10],
        ("test", 1): ITEMS[10:],
    }.items():
        shard(f"in/{place.format(*name)}", items, "species")
    put(Path("in/banner.png"), picture(0, 99))
    assert found() == ITEMS
    shard("in/other/train-0.parquet", ITEMS)
    with pytest.raises(UserError, match="perhaps of two data sets"):
        listed()


def test_parquet_without_image_files_is_not_told_to_add_a_header():
    parquet.write_table(pa.table({"pixels": [[0, 1], [2, 3]], "label": [0, 1]}), "a.parquet")
    with pytest.raises(UserError, match="holds image files: 'pixels', 'label'"):
        listed("a.parquet")


@pytest.mark.parametrize("about", ['{"info": null}', '{"info": {"features": null}}'])
def test_parquet_whose_metadata_declares_nothing(about):
    columns = {"img": [png(n) for n, *_ in ITEMS], "label": [label for _, label, _ in ITEMS]}
    parquet.write_table(pa.table(columns, metadata={"huggingface": about}), "a.parquet")
    assert found("a.parquet") == [(n, label, "") for n, label, _ in ITEMS]


def test_a_parquet_file_that_cannot_be_opened_is_not_called_damaged():
    shard("in/train.parquet", ITEMS)
    Path("in/test.parquet").symlink_to("gone")
    with pytest.raises(UserError, match=r"'test\.parquet' cannot be read \(No such file"):
        listed()


def test_metadata_parquet():
    rows = [{"file_name": path, "label": label, "split": split} for path, label, split in flat()]
    parquet.write_table(pa.Table.from_pylist(rows), "in/metadata.parquet")
    assert found() == found("in/metadata.parquet") == ITEMS


def save(name, rows, encoding="utf-8", separator=","):
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        book.active.append(["Notes"])
        sheet = book.create_sheet("Labels")
        for row in rows:
            sheet.append(row)
        book.save(name)
    else:
        Path(name).write_bytes(
            "".join(separator.join(row) + "\r\n" for row in rows).encode(encoding)
        )
    return Path(name)


SAVED = [
    ("a.csv", "cp1252", ";"),
    ("a.txt", "utf-16", "\t"),
    ("a.csv", "utf-8-sig", ","),
    ("a.xlsx",),
]


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("head", [[("My labels",), (), ("Path", "Label", "Split")], []])
def test_tables_and_decisions_as_excel_saves_them(how, head):
    table = save(f"in/{how[0]}", [*head, *flat()], *how[1:])
    assert found(table) == ITEMS
    rows = [("path", "action", "label"), ("images/my 0.png", "relabel", "öse")]
    (decision,) = read_decisions(save(how[0], rows, *how[1:]), listed(table))
    assert decision[:3] == rows[1]


def test_a_list_with_no_header_keeps_its_first_row_whatever_columns_says():
    rows = [(path, "x", label) for path, label, _ in flat()]
    assert len(found(save("in/a.csv", rows), label="column3")) == 12
    ids = [(Path(path).stem, label) for path, _, label in rows]
    with pytest.raises(UserError, match="seems to have no header"):
        listed(save("in/b.csv", ids), path="my 0", label="barré")


def test_lists_with_spaces_for_each_split():
    for part in ("train", "test"):
        save(f"in/{part}.txt", [row[:2] for row in flat() if row[2] == part], separator=" ")
    assert found() == ITEMS
    assert len(found("in/train.txt")) == 8


def test_further_columns_of_a_list_with_spaces_are_no_part_of_the_label():
    rows = flat()
    assert found(save("in/a.txt", rows, separator=" ")) == ITEMS
    spaced = save("in/b.txt", [(path, f"{label} cat") for path, label, _ in rows], separator=" ")
    assert found(spaced) == [(n, f"{label} cat", "") for n, label, _ in ITEMS]
    numbers = save("in/c.txt", [(*row[:2], str(n)) for n, row in enumerate(rows)], separator=" ")
    with pytest.raises(UserError, match="which column is the label"):
        listed(numbers)
    assert found(numbers, label="column2") == [(n, label, "") for n, label, _ in ITEMS]


@pytest.mark.parametrize(
    ("name", "split"), [("dev", "val"), ("eval", "test"), ("Evaluation", "test")]
)
def test_hugging_faces_names_of_splits(name, split):
    for n, label, part in ITEMS:
        put(Path("in", part.replace("test", name), label, f"{n}.png"), picture(n % 2, n))
    assert found() == [(n, label, part.replace("test", split)) for n, label, part in ITEMS]


def test_eval_beside_test_stays_apart_from_it():
    for n, part in enumerate(["train", "eval", "test"] * 2):
        put(Path("in", part, "ab"[n % 2], f"{n}.png"), picture(n % 2, n))
    assert [split for *_, split in found()] == ["train", "val", "test"] * 2


@pytest.mark.parametrize(
    ("pattern", "others", "message"),
    [
        ("{split}/images/{n}.png", ["train/labels/0.txt"], "detection set, in YOLO's"),
        ("images/{label}/{n}.png", ["images.txt", "image_class_labels.txt"], "CUB-200"),
        ("JPEGImages/{n}.png", ["Annotations/0.xml"], "Pascal VOC"),
        ("{split}/{label}.{n}.png", [], "labels may be in the file names"),
    ],
)
def test_a_layout_that_is_not_read_is_named(pattern, others, message):
    for n, label, split in ITEMS:
        put(Path("in", pattern.format(n=n, label=label, split=split)), picture(n % 2, n))
    for name in others:
        files.write_text(Path("in", name), "0")
    with pytest.raises(UserError, match=message):
        listed()


@pytest.mark.parametrize(
    "text",
    [
        "n01 tench, fish\nn02 shark\n",
        'Name,Id\n"tench, fish",n01\nshark,n02',
        "0;n01;tench, fish;\n1;n02;shark;",
        "id;Class name;note\nn01;tench, fish;seen\nn02;shark;",
    ],
)
def test_names_for_classes(text):
    files.write_text(file := Path("names.txt"), text)
    assert class_names(file, {"n01", "n02", "n03"}) == {"n01": "tench, fish", "n02": "shark"}
    with pytest.raises(UserError, match="names none of the classes"):
        class_names(file, {"cat"})


def test_shards_and_mapped_pixels_give_the_same_scores_as_one_job(tiny_model, monkeypatch):
    from pictures import own_plan, small, write_folder

    def scores(**resources):
        work = own_plan(small(tiny_model), images="in", own_resources=resources)
        steps = missing(step := work.own.difficulty["scores"])
        make(work, step)
        return (
            step.path,
            files.load(step.path, "score"),
            [s for s in steps if "shard" in s.arguments],
        )

    write_folder(Path("in/train"))
    write_folder(Path("in/test"), {"cat": 1, "dog": 2})
    path, whole, none = scores()
    Path("results").rename("earlier")
    monkeypatch.setattr(files, "MAPPED_FROM", 1)
    same_path, sharded, shards = scores(images_per_job=8)
    assert (same_path, len(none), len(shards)) == (path, 0, 9)
    assert sharded.tolist() == whole.tolist()
    assert len(list(Path().glob("results/data/shelves/own.features-*/*.npz"))) == 3
