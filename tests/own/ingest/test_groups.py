"""Only real groups tie images together."""

import hashlib
from collections import defaultdict

import numpy as np
import pytest
from packing import CLASSES, ITEMS, listed, pack, png, told, write

pytestmark = pytest.mark.usefixtures("workdir")

FILES = {f"{label}/{n}.png": png(n) for n, label, _ in ITEMS}


def groups_in_table(cells):
    write(FILES)
    rows = [
        f"{path},{path.split('/')[0]},{cell}\n" for path, cell in zip(FILES, cells, strict=False)
    ]
    write({"a.csv": "".join(["path,label,group\n", *rows]).encode()})
    return {entry.group for entry in listed("in/a.csv").images} - {""}


@pytest.mark.parametrize(
    "blank", ["NA", "n/a", "#N/A", "<NA>", "nan", "NULL", "None", "Unknown", "?", "-", ".", "-1.0"]
)
def test_na_and_its_like_are_no_group(blank):
    assert groups_in_table(["ann", blank, "7", blank]) == {"ann", "7"}
    assert f"Values that stand for no group: '{blank}'." in told("in/a.csv")


def test_names_that_resemble_na_stay_groups():
    names = ["Nancy", "NA12878", "0", "-1", "-2", "none-3"]
    assert groups_in_table(names) == set(names)


def roboflow_files(pattern):
    """Three versions each of two photographs in each class, and the same names in both classes."""
    files = {}
    for n, label, split in ITEMS:
        name = f"img{n % 4 // 2}_jpg.rf.{hashlib.md5(bytes(n)).hexdigest()}.png"
        files[pattern.format(split=split, label=label, name=name)] = png(n)
    return files


def tied(source="in", **columns):
    """The sets of image numbers that share a group."""
    numbers = {hashlib.sha256(png(n)).hexdigest()[:32]: n for n, *_ in ITEMS}
    groups = defaultdict(list)
    for entry in listed(source, **columns).images:
        if entry.group:
            groups[entry.group].append(numbers[entry.digest])
    return sorted(map(sorted, groups.values()))


VERSIONS = [[0, 4, 8], [1, 5, 9], [2, 6, 10], [3, 7, 11]]


def test_roboflows_versions_of_one_photograph_are_one_group():
    files = roboflow_files("{split}/{label}/{name}")
    write(files)
    assert tied() == tied(pack("a.zip", files)) == VERSIONS
    assert tied(group="none") == []
    assert "not used" not in told(group="none")


def test_roboflows_versions_in_a_table_follow_the_users_own_groups():
    files = roboflow_files("{name}")
    groups = ["ann", "ann", *["NA"] * 10]
    rows = [f"{path},{CLASSES[n % 2]},{groups[n]}\n" for n, path in enumerate(files)]
    write(files | {"a.csv": "".join(["path,label,group\n", *rows]).encode()})
    assert tied("in/a.csv") == [[0, 1, 4, 5, 8, 9], *VERSIONS[2:]]


def test_an_export_with_one_version_of_each_photograph_has_no_groups():
    write({f"{label}/{n}_jpg.rf.{n:032x}.png": png(n) for n, label, _ in ITEMS})
    assert tied() == []


@pytest.mark.parametrize("source", ["a.npz", "in"])
def test_group_none_clears_the_groups_of_arrays_and_of_lists(source):
    groups = ["ann", "bob"] * 6
    np.savez("a.npz", images=np.zeros((12, 8, 8), np.uint8), labels=[0, 1] * 6, groups=groups)
    rows = [f"{path},{CLASSES[n % 2]},{groups[n]}\n" for n, path in enumerate(FILES)]
    write(FILES | {"train.csv": "".join(["path,label,group\n", *rows]).encode()})
    assert {entry.group for entry in listed(source).images} == {"ann", "bob"}
    assert {entry.group for entry in listed(source, group="none").images} == {""}
