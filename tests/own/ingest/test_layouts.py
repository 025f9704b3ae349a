"""Every layout gives the images, labels and splits of the plain folder, or says what to do."""

import json
import shutil
import struct
import unicodedata
import zlib
from pathlib import Path

import numpy as np
import pytest
from pictures import own_plan, picture, prepared, put, write_folder
from PIL import Image

from learnorder.core import files
from learnorder.core.memo import Memo
from learnorder.errors import UserError
from learnorder.own.ingest.listing import read_listing
from learnorder.own.ingest.result_folder import ResultFolder
from learnorder.own.ingest.summary import summary
from learnorder.own.ingest.survey import survey

CLASSES = ["cat", "dog"]
ROWS = [(n, CLASSES[n % 2], "val" if n >= 6 else "train") for n in range(8)]
PIXELS = {n: np.asarray(picture(n % 2, n)) for n, _, _ in ROWS}
EXPECTED = sorted((PIXELS[n].tobytes(), label, split) for n, label, split in ROWS)
UNSPLIT = [(pixels, label, "") for pixels, label, _ in EXPECTED]

pytestmark = pytest.mark.usefixtures("workdir")


def place(train, val=None):
    for n, label, split in ROWS:
        pattern = val if val and split == "val" else train
        put(Path("in", pattern.format(n=n, label=label, split=split)), picture(n % 2, n), "PNG")


def write(name, header, row, only=None):
    cells = (
        {"n": n, "label": label, "split": split, "cat": 1 - n % 2, "dog": n % 2}
        for n, label, split in ROWS
        if only in (None, split)
    )
    lines = [header] * bool(header) + [row % each for each in cells]
    (path := Path("in", name)).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def listed(source="in", **columns):
    return survey(Path(source), Memo(Path("memo")), columns)


def content(listing):
    return sorted((listing.read(e.digest).tobytes(), e.label, e.split) for e in listing.images)


def skipped(listing):
    return {entry.path: entry.fault for entry in listing.entries if entry.fault}


def told(listing):
    return "\n".join(summary(listing))


def test_tiny_imagenet_has_no_class_named_images():
    place("train/{label}/images/{n}.JPEG", "val/images/{n}.JPEG")
    write("val/val_annotations.txt", "", "%(n)d.JPEG\t%(label)s\t0\t0\t9\t9", "val")
    write("train/cat/cat_boxes.txt", "", "%(n)d.JPEG\t0\t0\t9\t9")
    put(Path("in/test/images/9.JPEG"), picture(3, 0))
    assert content(found := listed()) == EXPECTED
    assert list(skipped(found)) == ["test/images/9.JPEG", "train/cat/cat_boxes.txt"]
    assert summary(found)[:3] == [
        "Layout: Tiny ImageNet",
        "Classes: cat (4), dog (4)",
        "Splits: train 6, val 2",
    ]
    assert "unlabelled" in told(found)


@pytest.mark.parametrize("given", ["", "ILSVRC", "ILSVRC/Data/CLS-LOC"])
def test_kaggles_imagenet_keeps_its_validation_images(given):
    place("ILSVRC/Data/CLS-LOC/train/{label}/{n}.JPEG", "ILSVRC/Data/CLS-LOC/val/{n}.JPEG")
    boxes = "%(n)d,%(label)s 0 0 9 9 %(label)s 1 1 5 5 "
    write("LOC_val_solution.csv", "ImageId,PredictionString", boxes, "val")
    assert content(listed(Path("in", given))) == EXPECTED


def test_another_data_set_below_kaggles_table_is_not_taken_for_imagenet():
    place("my/own/pets/{split}/{label}/{n}.png")
    write("LOC_val_solution.csv", "ImageId,PredictionString", "other%(n)d,n01 0 0 9 9")
    listing = listed("in/my/own/pets")
    assert listing.layout == "class folders in each split"
    assert content(listing) == EXPECTED
    assert skipped(listing) == {}


@pytest.mark.parametrize("val", ["val/{n}.png", "val/images/{n}.png", "val/val/{n}.png"])
def test_a_split_without_labels_is_named_and_gives_no_class(val):
    place("train/{label}/{n}.png", val)
    assert content(found := listed()) == [row for row in EXPECTED if row[2] == "train"]
    assert "the split val is left out: all 2 are skipped" in told(found)


def test_a_folder_between_a_split_and_its_classes_is_no_class():
    place("train/train/{label}/{n}.png", "val/images/{label}/{n}.png")
    assert content(listed()) == EXPECTED


@pytest.mark.parametrize("names", [("train_images", "test_images"), ("train2017", "val2017")])
def test_splits_of_other_names_are_no_classes(names):
    place(*(f"{name}/{{n}}.png" for name in names))
    write("train.csv", "id,label", "%(n)d,%(label)s")
    with pytest.raises(UserError, match=r"splits, not classes.*give images=in/train\.csv"):
        listed()


def test_classes_may_have_a_splits_word_in_their_names():
    root = write_folder(Path("in"), {"test_tube": 2, "bullet_train": 2, "valley": 2})
    assert len({entry.label for entry in listed(root).images}) == 3


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,label", "%(n)04d,%(label)s"),
        ("image_id,target", "%(n)04d.png,%(label)s"),
        ("id,file,label", "x,C:\\Users\\me\\photos\\%(n)04d.png,%(label)s"),
        ("id,image,choice", "7,/data/upload/1/0a1b2c3d-%(n)04d.png,%(label)s"),
        ("id,image,choice", "7,/data/local-files/?d=my%%20photos/%(n)04d.png,%(label)s"),
        ("image,cat,dog", "%(n)04d,%(cat).1f,%(dog).1f"),
    ],
)
def test_a_table_may_name_its_files_by_their_ids(header, row):
    place("photos/{n:04}.png")
    Path("in/photos/0001.xml").write_text("<boxes/>")
    assert content(listed(write("labels.csv", header, row))) == UNSPLIT


def test_an_id_that_fits_two_files_is_refused_unless_the_table_names_its_split():
    place("train/{n}.png")
    put(Path("in/test/3.jpg"), picture(3, 0))
    with pytest.raises(UserError, match=r"'3' fits both 'test/3\.jpg' and 'train/3\.png'"):
        listed(write("labels.csv", "id,label", "%(n)d,%(label)s"))
    assert content(listed(write("trainLabels.csv", "id,label", "%(n)d,%(label)s"))) == UNSPLIT


def test_a_lost_file_gets_no_stand_in():
    place("{n}.png")
    Path("in/old").mkdir()
    Path("in/3.png").rename("in/old/3.png")
    found = listed(write("a.csv", "path,label", "%(n)d.png,%(label)s"))
    assert skipped(found) == {"3.png": "there is no such file"}


def test_one_hot_rows_with_several_labels_or_none_are_named():
    place("train/{n}.png", "valid/{n}.png")
    for split, folder in (("val", "valid"), ("train", "train")):
        header, row = "filename, cat, dog, Unlabeled", "%(n)d.png, %(cat)d, %(dog)d, 0"
        table = write(f"{folder}/_classes.csv", header, row, split)
    table.write_text(table.read_text() + "both.png, 1, 1, 0\nnone.png, 0, 0, 1\n")
    assert content(found := listed()) == EXPECTED
    assert skipped(found) == {
        "train/both.png": "its row has several labels",
        "train/none.png": "its row has no label",
    }


JSONL = '{"file_name": "%(n)d.png", "label": "%(label)s"}'


def test_metadata_in_each_split():
    place("{split}/{n}.png")
    write("train/metadata.jsonl", "", JSONL, "train")
    write("val/metadata.csv", "file_name,label", "%(n)d.png,%(label)s", "val")
    for name in ("test/0.png", "train/more.png"):
        put(Path("in", name), picture(3, 0))
    write("test/metadata.jsonl", "", '{"file_name": "0.png", "label": -1}')
    assert content(found := listed()) == EXPECTED
    assert skipped(found).keys() == {"test/0.png", "train/more.png"}
    assert "the split test is left out" in told(found)


def test_metadata_at_the_top_or_for_one_split_only():
    place("train/{label}/{n}.png", "val/{n}.png")
    write("val/metadata.jsonl", "", JSONL, "val")
    assert content(listed()) == EXPECTED
    shutil.rmtree("in")
    place("data/{split}/{n}.png")
    write("metadata.csv", "file_name,label", "data/%(split)s/%(n)d.png,%(label)s")
    assert content(listed()) == EXPECTED


@pytest.mark.parametrize(("column", "cell"), [("text", "a pet"), ("label", "%(dog)d")])
def test_class_folders_win_over_metadata_that_adds_nothing(column, cell):
    place("{label}/{n}.png")
    write("metadata.csv", f"file_name,{column}", f"%(label)s/%(n)d.png,{cell}")
    assert content(listed()) == UNSPLIT


def test_metadata_wins_over_folders_that_are_no_classes():
    place("monday/{n}.png", "tuesday/{n}.png")
    write("metadata.jsonl", "", JSONL.replace("%(n)d", "monday/%(n)d"), "train")
    write("tuesday/metadata.jsonl", "", JSONL, "val")
    assert content(listed()) == UNSPLIT
    assert "overrules" not in "".join(summary(listed()))


def test_an_image_whose_folder_the_metadata_overrules_is_named():
    place("{label}/{n}.png")
    table = write("metadata.csv", "file_name,label", "%(label)s/%(n)d.png,%(label)s")
    assert "Warning" not in "".join(summary(listed()))
    Path("in/cat/2.png").rename("in/dog/2.png")
    table.write_text(table.read_text().replace("cat/2.png", "dog/2.png"))
    assert content(listed()) == UNSPLIT
    warning = "Warning: images whose label in metadata.csv overrules their class folder"
    assert f"{warning}: 'dog/2.png'." in summary(listed())


@pytest.mark.parametrize("form", ["GIF", "TIFF", "PNG", "WEBP", "MPO"])
def test_a_file_with_further_frames_is_named(form):
    """MPO is a camera's JPEG file, whose second picture is a preview."""
    place("{label}/{n}.png")
    picture(0, 20).save("in/cat/still.img", form)
    picture(0, 21).save("in/cat/frames.img", form, save_all=True, append_images=[picture(1, 22)])
    warning = "Warning: files of which only the first frame or page is read: 'cat/frames.img'."
    for added in ("8.png", "9.png"):  # The second listing takes the file's facts from the memo.
        put(Path("in/dog", added), picture(1, int(added[0])))
        warnings = [line for line in summary(listed()) if line.startswith("Warning")]
        assert warnings == ([] if form == "MPO" else [warning])


def test_columns_of_other_names():
    place("scans/{n}.png")
    header = "Scan,diagnosis,label,patient,set"
    table = write("visits.csv", header, "%(n)d.png,%(label)s,x,p%(dog)d%(split)s,%(split)s")
    with pytest.raises(UserError, match=r"'Scan', 'diagnosis'.*columns=\{path: A"):
        listed(table)
    with pytest.raises(UserError, match="names 'doctor' as the group, but the header has 'Scan'"):
        listed(table, path="scan", group="doctor")
    columns = {"path": "scan", "label": "diagnosis", "group": "patient"}
    joined, stored = prepared(table, columns=columns)
    assert content(joined.listing) == EXPECTED
    pairs = set(zip(stored["user_groups"][joined.rows], joined.images, strict=True))
    assert len({(number, entry.group) for number, entry in pairs}) == 4
    assert sorted(set(stored["user_groups"])) == [0, 1, 2, 3]


def test_groups_count_towards_identity_only_where_there_are_some():
    place("{n}.png")
    plain = listed(write("a.csv", "path,label", "%(n)d.png,%(label)s"))
    rows = [(files.file_digest(Path(f"in/{n}.png"))[:32], label, "") for n, label, _ in ROWS]
    assert plain.content() == files.digest(sorted(rows))
    table = write("b.csv", "path,label,group", "%(n)d.png,%(label)s,%(split)s pets")
    assert listed(table).content() != plain.content() == listed(table, group="none").content()
    assert "user_groups" not in prepared("in/a.csv")[1]


def test_a_listing_without_groups_and_decisions_opens():
    files.write_json(Path("a.json"), {"root": "in", "entries": [["a", "cat", "", "", "0f", 9]]})
    (entry,) = read_listing(Path("a.json")).images
    assert (entry.digest, entry.side, entry.group, entry.kept) == ("0f", 9, "", False)


def test_split_folders_that_a_table_does_not_state_are_pointed_out():
    place("{split}/{n}.png")
    table = write("a.csv", "path,label", "%(split)s/%(n)d.png,%(label)s")
    assert "folders for train and val, but count as one set" in told(listed(table))


@pytest.mark.parametrize(
    ("names", "images", "labels"),
    [
        (("{}_images", "{}_labels"), lambda x: x, lambda y: y[:, None]),
        (("x_{}", "y_{}"), lambda x: x.transpose(0, 3, 1, 2), lambda y: np.eye(2)[y]),
        (("X_{}", "Y_{}"), lambda x: x.astype(np.uint16) * 4, lambda y: y.astype(float)),
    ],
)
def test_arrays(names, images, labels):
    arrays = {}
    for split in ("train", "val"):
        rows = np.array([n for n, _, part in ROWS if part == split])
        arrays[names[0].format(split)] = images(np.stack([PIXELS[n] for n in rows]))
        arrays[names[1].format(split)] = labels(rows % 2)
    np.savez_compressed("a.npz", **arrays)
    found = listed("a.npz")
    assert content(found) == [(p, str(CLASSES.index(label)), s) for p, label, s in EXPECTED]
    assert found.images[3].path == f"a.npz#{names[0].format('train')}/3"
    np.savez("a.npz", **{key: value[::-1] for key, value in arrays.items()})
    with pytest.raises(UserError, match="changed while"):
        found.read(found.images[0].digest)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": np.zeros(4), "b": np.zeros(4)}, "named a, b. Name them 'images'"),
        ({"x": np.zeros((4, 8, 8), complex), "y": np.arange(4)}, "complex128 of shape"),
        ({"x": np.zeros((4, 8, 8, 8), "u1"), "y": np.arange(4)}, r"shape \(4, 8, 8, 8\)"),
        ({"x": np.zeros((4, 8, 8), "u1"), "y": np.arange(3)}, "there are 4 images"),
        ({"x": np.zeros((2, 8, 8), "u1"), "y": np.array([{}, {}])}, "numbers and text"),
    ],
)
def test_arrays_that_are_no_labelled_images_are_refused(arrays, message):
    np.savez("a.npz", **arrays)
    with pytest.raises(UserError, match=message):
        listed("a.npz")


def test_accents_of_both_kinds_are_one_class_and_one_kind_stays_as_it_is():
    apart = unicodedata.normalize("NFD", "é")
    place("train/é{label}/{n}.png", f"val/{apart}{{label}}/{{n}}.png")
    assert content(listed()) == [(p, f"é{label}", split) for p, label, split in EXPECTED]
    assert {entry.label for entry in listed("in/val").images} == {f"{apart}cat", f"{apart}dog"}
    table = write("a.csv", "path,label", "%(split)s/é%(label)s/%(n)d.png,%(label)s")
    assert content(listed(table)) == UNSPLIT


def write_deep_colour(path, pixels):
    """Pillow cannot write a PNG of 48 bits."""
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    head = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 16, 2, 0, 0, 0)
    chunks = [b"IHDR" + head, b"IDAT" + zlib.compress(rows), b"IEND"]
    whole = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(whole))


@pytest.mark.parametrize("factor", [1, 4, 16, 64, 257])
def test_deep_images_share_one_scale(factor):
    bright = PIXELS[0][..., 0]
    greys = {"a/0.png": bright, "a/dark.tif": bright // 20, "b/1.png": bright // 2}
    for name, grey in greys.items():
        put(Path("in", name), Image.fromarray(grey.astype(np.uint16) * factor))
    put(Path("in/b/plain.png"), picture(1, 1))
    write_deep_colour(Path("in/b/colour.png"), PIXELS[2].astype(np.uint16) * factor)
    expected = {name: np.dstack([grey] * 3) for name, grey in greys.items()}
    expected |= {"b/plain.png": PIXELS[1], "b/colour.png": PIXELS[2]}
    found = listed()
    assert len(found.images) == 5
    for entry in found.images:
        assert np.array_equal(found.read(entry.digest), expected[entry.path]), entry.path
        is_scaled = factor != 257 and entry.path != "b/plain.png"
        assert (entry.digest != files.file_digest(Path("in", entry.path))[:32]) == is_scaled


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pets.zip", "damaged, encrypted or no archive"),
        ("pets.tar.gz", "Decompress it"),
        ("project.json", "In Label Studio, export the project as CSV"),
        ("pets.ods", "Save it as .xlsx"),
    ],
)
def test_a_file_that_is_not_read_gets_advice(name, message):
    Path("in").mkdir()
    Path("in", name).write_text(json.dumps([{"data": {"image": "a.png"}}]))
    for source in (Path("in", name), "in"):
        with pytest.raises(UserError, match=message):
            listed(source)


def test_heic_is_named_and_only_images_are_counted():
    place("{label}/{n}.png")
    Path("in/cat/phone.jpg").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    Path("in/cat/\x1b[2J.txt").write_text("not a picture")
    banner = own_plan(images="in").own.banner()
    assert banner.startswith("in: 8 images in 2 classes.")
    assert r"'cat/\x1b[2J.txt': it is no image" in banner
    assert "'cat/phone.jpg': it is a HEIC photograph; convert it to JPEG" in banner


@pytest.mark.parametrize(
    ("name", "folder"),
    [("pets <old> {1}", "pets (old) (1)"), ("a <3 b", "a <3 b"), ("a\xa0🐈‍⬛", "a\xa0🐈‍⬛")],
)
def test_the_results_folder_keeps_what_it_can_of_a_name(name, folder):
    Path(name).mkdir()
    assert ResultFolder(Path(name), None).folder == Path("results/own", folder)
